"""The commands that look into a run."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import CHECK_FAILED, say, say_json, say_table, warn


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def trace(
    run: o.RunFile,
    text: Annotated[str, typer.Argument(help="A few words of the news, or a whole claim.")],
    at: o.At = None,
    json: o.Json = False,
) -> None:
    """Who has heard this, since when and from whom."""
    from townsfolk.analysis.trace import trace as follow
    from townsfolk.replays.reader import Replay

    replay = Replay(run)
    tick = replay.tick(at)
    found = follow(replay, text, tick)
    if json:
        say_json({"knowers": [{"name": k.name, "time": k.time.isoformat(), "from": k.source} for k in found.knowers]})
        return
    say(f'{len(found.knowers)} of {found.population} have heard "{text}" by {replay.clock.label(tick)}.')
    say_table(
        [(replay.clock.label(k.tick), k.name, f"from {k.source}" if k.source else "a source") for k in found.knowers]
    )
    say(f"Played by: {found.minds}.")


def ask(
    context: typer.Context,
    run: o.RunFile,
    name: Annotated[str, typer.Argument(help="Whom to ask.")],
    question: str,
    at: o.At = None,
    settings: o.Set = None,
    model: o.Model = None,
    base_url: o.BaseUrl = None,
    allow: o.Allow = None,
    max_calls: o.MaxCalls = None,
    max_tokens: o.MaxTokens = None,
    max_cost: o.MaxCost = None,
    json: o.Json = False,
) -> None:
    """Interview an agent. The answer is stored, and never enters its memory."""
    from townsfolk.replays.reader import Replay
    from townsfolk.runs import api

    answer = api.load(run).ask(name, question, at=at, **o.run_options(context))
    if json:
        replay = Replay(run)
        time = replay.clock.when(replay.tick(at)).isoformat()
        say_json({"name": replay.seat(name), "time": time, "question": question, "answer": answer})
    elif answer is not None:
        say(answer)
    if answer is None:
        warn(f"townsfolk: the model gave no usable answer; see why with: townsfolk export {run} fallbacks")
        raise typer.Exit(CHECK_FAILED)


def export(
    run: o.RunFile,
    table: Annotated[str, typer.Argument(help="events, memories, calls, fallbacks, interviews, or a world's own.")],
    seat: o.As = None,
    at: o.At = None,
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.JSONL,
) -> None:
    """Write a table to standard output."""
    from townsfolk.replays.reader import Replay
    from townsfolk.runs.api import find_table

    replay = Replay(run)
    found, view = find_table(replay, table, seat, at)
    (found.write_csv if format is Format.CSV else found.write_jsonl)(replay, view, sys.stdout)
