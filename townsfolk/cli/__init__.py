"""The command line: thin commands over the Python interface."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from townsfolk.cli import (
    checking,
    coding,
    experiments,
    people,
    playing,
    reading,
    running,
    scenarios,
    serving,
    studying,
    watching,
)
from townsfolk.cli.output import handled
from townsfolk.sim.garbage import collecting_rarely
from townsfolk.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

app.command("list")(handled(scenarios.list_scenarios))
app.command("new")(handled(scenarios.new))
app.command("preview")(handled(scenarios.preview))
app.command("run")(handled(running.run))
app.command("check")(handled(checking.check))
app.command("resume")(handled(running.resume))
app.command("fork")(handled(running.fork))
app.command("verify")(handled(running.verify))
app.command("view")(handled(watching.view))
app.command("trace")(handled(reading.trace))
app.command("ask")(handled(reading.ask))
app.command("survey")(handled(experiments.survey))
app.command("effect")(handled(experiments.effect))
app.command("code")(handled(coding.code))
app.command("battery")(handled(experiments.battery))
app.command("blind")(handled(experiments.blind))
app.command("rate")(handled(experiments.rate))
app.command("export")(handled(reading.export))
app.command("report")(handled(reading.report))
app.command("study")(handled(studying.study))
app.command("tournament")(handled(studying.tournament))
app.command("compare")(handled(people.compare))
app.command("validate")(handled(people.validate))
app.command("play")(handled(playing.play))
app.command("serve")(handled(serving.serve))
app.command("audit")(handled(checking.audit))
app.command("import")(handled(running.import_recording))


@app.callback(invoke_without_command=True)
def _about(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Societies of generative agents, as experiments that repeat exactly. Start with: townsfolk run town"""
    if version:
        print(f"townsfolk {__version__}")
        raise typer.Exit


@collecting_rarely()
def main() -> None:
    atexit.register(gc.freeze)  # Or else a large run would be searched for garbage once more on the way out.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # What is piped is data, and is UTF-8 on every system.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    app(prog_name="townsfolk")
