"""The commands that look into a run."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import CHECK_FAILED, say, say_json, say_table, warn
from townsfolk.errors import BadInput

if TYPE_CHECKING:
    from townsfolk.analysis.trace import Knower


@o.with_run_options(without=["seat", "allow"])
def trace(
    context: typer.Context,
    run: o.RunFile,
    text: Annotated[str, typer.Argument(help="A claim as a sentence, or a bare topic. Put ' | ' between wordings.")],
    at: o.At = None,
    by: o.By = None,
    json: o.Json = False,
) -> None:
    """Who has heard this, since when and from whom. With --model, that language model reads what was said."""
    from townsfolk.api import runs
    from townsfolk.replays.reader import RunFile

    replay, found = RunFile(run), runs.load(run).trace(text, at=at, by=by, **o.run_options(context))
    label = replay.clock.label
    if json:
        groups = {"knowers": found.knowers} | ({"denials": found.denials} if found.denials else {})
        heard = {
            key: [{"name": k.name, "time": k.time.isoformat(), "from": k.source, "text": k.text} for k in group]
            for key, group in groups.items()
        }
        say_json({**heard, "reader": found.reader, "unread": found.unread})
        return
    say(f'{len(found.knowers)} of {found.population} have heard "{text}" by {label(replay.tick(at))}.')
    _say_hearers(found.knowers, label)
    if found.denials:
        say(f"{len(found.denials)} of {found.population} have heard it denied or taken back.")
        _say_hearers(found.denials, label)
    say(f"Played by: {found.minds}; {found.method}.")


def _say_hearers(hearers: "Sequence[Knower]", label: Callable[[int], str]) -> None:
    lines = [
        "(the same line)" if at and hearers[at - 1].text == each.text else each.text for at, each in enumerate(hearers)
    ]
    say_table([(label(each.tick), each.name, each.origin, line) for each, line in zip(hearers, lines, strict=True)])


def report(
    run: o.RunOrStudy,
    out: Annotated[
        Path | None, typer.Option(metavar="HTML", help="Unless given, beside the run or in the study.")
    ] = None,
    trace: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Show how this spread.")] = None,
    parent: Annotated[
        Path | None, typer.Option(metavar="RUN", help="For a fork, its parent, to show beside it.")
    ] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="For a study: show only this; once for each.")
    ] = None,
    by: o.By = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A language model to read for --trace.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="That model's endpoint.")] = None,
    force: o.Force = False,
    allow: o.Allow = None,
) -> None:
    """Write one self-contained page. It has plots, the transcript and the methods."""
    from townsfolk.api import runs
    from townsfolk.api.options import ReaderOptions
    from townsfolk.files.sources import load_allowed

    os.environ["MPLBACKEND"] = "Agg"
    load_allowed(allow or ())
    if parent if run.is_dir() else outcome:
        raise BadInput("--parent is for a run, and --outcome for a study; leave it out")
    reading: ReaderOptions = {"by": by, "model": model, "base_url": base_url}
    if run.is_dir():
        from townsfolk.api.study import opened

        path = opened(run).report(out, outcomes=outcome or (), trace=trace or (), force=force, **reading)
    else:
        path = runs.load(run).report(out, trace=trace or (), parent=parent, force=force, **reading)
    say(f"Saved in {path}.")


@o.with_run_options(without=["seat", "concurrency"])
def ask(
    context: typer.Context,
    run: o.RunFile,
    name: Annotated[str, typer.Argument(help="Whom to ask.")],
    question: str,
    at: o.At = None,
    json: o.Json = False,
) -> None:
    """Interview an agent. The answer is stored, and never enters its memory."""
    from townsfolk.api import runs
    from townsfolk.replays.reader import RunFile

    answer = runs.load(run).ask(name, question, at=at, **o.run_options(context))
    if json:
        replay = RunFile(run)
        time = replay.clock.when(replay.tick(at)).isoformat()
        say_json({"name": replay.seat(name), "time": time, "question": question, "answer": answer})
    elif answer is not None:
        say(answer)
    if answer is None:
        warn(f"townsfolk: the model gave no usable answer; see why with: townsfolk export {run} fallbacks")
        raise typer.Exit(CHECK_FAILED)


def export(
    run: o.RunOrStudy,
    table: Annotated[
        str, typer.Argument(help="events, memories, calls, a world's own; or a study's results, summary or effects.")
    ],
    seat: o.As = None,
    at: o.At = None,
    format: Annotated[
        o.Format | None, typer.Option(case_sensitive=False, help="Unless given, as the name of --out ends, or jsonl.")
    ] = None,
    arguments: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME=TEXT", help="An argument of the table.")
    ] = None,
    out: o.Out = None,
    force: o.Force = False,
) -> None:
    """Write a table to standard output, or to a file. The table `files` is written to a folder."""
    from townsfolk.analysis import sheets
    from townsfolk.experiments.reading import FILES, export_files, read_table
    from townsfolk.files.io import check_writable
    from townsfolk.replays.reader import RunFile

    if out and table == FILES and not (format or run.is_dir()):
        export_files(RunFile(run), out, seat, at, force=force)
        say(f"Saved in {out}.")
        return
    if out:
        check_writable(out, force=force)
    given = dict(o.pairs("--with", arguments))
    if run.is_dir():
        from townsfolk.experiments.studies import reading

        found = reading.read_table(reading.results_in(run), table, seat, at, given)
    else:
        found = read_table(RunFile(run), table, seat, at, given)
    if out:
        sheets.export(out, *found, format)
        say(f"Saved in {out}.")
    else:
        (format or o.Format.JSONL).write(*found)
