"""A run as one page, which needs no other file and runs no script."""

import base64
import io
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import jinja2

from townsfolk.analysis.degeneracy import Flag
from townsfolk.analysis.figures import Axes
from townsfolk.analysis.speech import channel_of, hearers_of, words_in
from townsfolk.errors import BadInput
from townsfolk.replays import schema
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow, Usage, rules_have_a_seat
from townsfolk.text.words import as_json, escaped, listed, printable

_MOST_LINES = 30_000
_LONGEST_SETTING = 200_000
_LINES_OPEN = 300
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SAMPLING = ("temperature", "top_p", "seed", "reasoning_effort", "max_tokens")


class Figure(NamedTuple):
    draw: Callable[[], Axes]
    caption: str
    wide: bool = False


class Listing(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True, slots=True)
class Contents:
    headline: str
    figures: Sequence[Figure]
    listings: Sequence[Listing]
    routine: Collection[str]
    """The kinds of event that the transcript leaves out."""
    flags: Sequence[Flag]


class _Line(NamedTuple):
    day: str
    time: str
    speaker: str
    text: str
    note: str


def report(replay: RunFile, contents: Contents) -> str:
    lines = list(islice(_lines(replay, contents.routine), _MOST_LINES + 1))
    scenario, usage = replay.scenario, replay.usage()
    tables = {"main": scenario.get("llm", {}), **scenario.get("players", {})}
    return render(
        "report",
        header=replay.header,
        progress=replay.progress,
        clock=replay.clock,
        scenario=scenario,
        contents=contents,
        figures=[(drawn, each) for each in contents.figures if (drawn := picture(each))],
        days=[(day, list(own)) for day, own in groupby(lines[:_MOST_LINES], lambda line: line.day)],
        cut=len(lines) > _MOST_LINES,
        open=len(lines) <= _LINES_OPEN,
        usage=[*usage, Usage.total("in all", usage)] if usage else [],
        models={
            name: (table, {key: table[key] for key in _SAMPLING if table.get(key) is not None})
            for name, table in tables.items()
            if table.get("model") or any(each.calls for each in usage)
        },
        answered_by=sorted(
            {call.model for call in replay.pages(schema.calls, schema.IS_REQUEST, ~schema.IS_UNANSWERED)} - {""}
        ),
        changes=replay.changes(),
        settings=[(key, as_json(value)[:_LONGEST_SETTING]) for key, value in scenario.items()],
    )


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = _number
    environment.tests["on_rules"] = rules_have_a_seat
    return printable(environment.get_template(f"{template}.html").render(values))


def _number(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.2f}" if abs(value) >= 100 else f"{round(value, 6):g}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def picture(figure: Figure) -> str | None:
    """As an image, in which nothing can run. Its text is left for the browser to set, which has more fonts."""
    import matplotlib

    with warnings.catch_warnings(action="ignore"), matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        try:
            drawn = figure.draw().get_figure(root=True)
        except BadInput:
            return None  # This run has nothing of the kind.
        from matplotlib import pyplot

        assert drawn is not None
        drawn.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
        pyplot.close(drawn)
    return base64.b64encode(file.getvalue()).decode()


def _lines(replay: RunFile, routine: Collection[str]) -> Iterator[_Line]:
    seats = len(replay.header.seats)
    for event in replay.events():
        if event.kind not in routine:
            day, _, time = replay.clock.label(event.tick).rpartition(" ")
            words, hearers = words_in(event) if event.actor else None, hearers_of(event)
            if words and hearers:
                note = f"to {listed(hearers)}"
            elif channel_of(event) and event.audience == (event.actor,):
                note = ""  # Its writer's own copy. The channel says where it went.
            else:
                note = "" if len(event.audience) == seats else f"told to {listed(event.audience[:6]) or 'nobody'}"
            note = ", ".join(filter(None, [channel_of(event), note]))
            yield _Line(day, time, str(event.actor) if words else "", words or _with_lines(event), note)


def _with_lines(event: EventRow) -> str:
    """An event's text, in which a field that it quotes as JSON has its line breaks back."""
    text = event.text
    for field in map(json.loads, _JSON_STRING.findall(event.data) if "\\n" in text else ()):
        text = text.replace(escaped(as_json(field)), f'"{field}"')
    return text
