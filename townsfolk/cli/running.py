"""The commands that execute a run."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import INTERRUPTED, STOPPED, say, say_json

if TYPE_CHECKING:
    from townsfolk.runs.commands import Invocation, Outcome


@o.with_run_options()
def run(
    context: typer.Context,
    scenario: o.ScenarioName,
    seed: Annotated[int, typer.Option(metavar="N", help="One seed gives one run.")] = 0,
    out: o.Out = None,
    estimate: o.Estimate = False,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Run a scenario."""
    from townsfolk.cli.summary import say_estimate
    from townsfolk.experiments import estimates
    from townsfolk.runs import commands

    if estimate:
        say_estimate(estimates.estimate(scenario, seed, o.invocation(context).options, progress=True), as_json=json)
    else:
        run_and_summarise(context, lambda invocation: commands.start(scenario, seed, out, invocation))


@o.with_run_options()
def resume(context: typer.Context, run: o.RunFile, json: o.Json = False) -> None:
    """Go on with a stopped run. With --set days=N, extend a finished one."""
    from townsfolk.runs import commands

    run_and_summarise(context, lambda invocation: commands.resume(run, invocation))


@o.with_run_options()
def fork(
    context: typer.Context,
    run: o.RunFile,
    at: Annotated[str, typer.Option(metavar="TIME", help='When to branch, such as "day 1 12:00".')],
    out: o.Out = None,
    tell: Annotated[list[str] | None, typer.Option(metavar="NAME=TEXT", help="Whisper a thought.")] = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Branch from a run, with a change. The past costs nothing, and the parent is untouched."""
    from townsfolk.runs import commands

    thoughts: dict[str, str] = {}
    for name, thought in o.pairs("--tell", tell):
        thoughts[name] = f"{thoughts.get(name, '')} {thought}"
    run_and_summarise(context, lambda invocation: commands.fork(run, at, out, thoughts, invocation))


def import_recording(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="An AIWolf game log, or a Generative Agents compressed_storage folder.")],
    out: o.Out = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Turn another tool's recording into a run."""
    from townsfolk.api import importing

    run_and_summarise(context, lambda invocation: importing.import_recording(path, out, invocation))


def verify(run: o.RunFile, allow: o.Allow = None, json: o.Json = False) -> None:
    """Execute a run again offline, and compare."""
    from townsfolk.api import running

    verified = running.verify(run, progress=True, allow=allow or ())
    if json:
        say_json(verified.summary())
    else:
        say(f"{run} is what its scenario, seed, changes and stored answers lead to.\nDigest: {verified.digest}")


def run_and_summarise(context: typer.Context, execute: Callable[["Invocation"], "Outcome"]) -> None:
    """Execute a run, print its summary, and exit with the status that says how it ended."""
    from townsfolk.api import runs
    from townsfolk.cli.summary import say_summary
    from townsfolk.runs import commands
    from townsfolk.runs.spec import UnsureReading

    warnings.simplefilter("ignore", UnsureReading)  # The summary says the same.
    try:
        path, stop, _ = execute(o.invocation(context))
        reason, status = (str(stop), STOPPED) if stop else (None, 0)
    except commands.Interrupted as interrupt:
        path, reason, status = interrupt.path, "it was interrupted", INTERRUPTED
    say_summary(runs.Run(path, reason), as_json=context.params.get("json", False))
    raise typer.Exit(status)
