"""A run's tables as tidy rows, for data frames and for export."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from townsfolk.analysis.casts import CastColumns
from townsfolk.analysis.events import E, read_event
from townsfolk.analysis.sheets import Row, Sheet
from townsfolk.errors import BadInput, unknown
from townsfolk.replays import schema
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow
from townsfolk.sim.clock import Time

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
Rows = Iterator[tuple[object, ...]]


@dataclass(frozen=True, slots=True)
class View:
    """A filter on a run: only what `seat` was told, and only up to the tick `until`. None is no filter."""

    seat: str | None = None
    until: int | None = None

    @classmethod
    def of(cls, replay: RunFile, seat: str | None, at: Time | None) -> "View":
        """From a name and a time as a user typed them."""
        return cls(None if seat is None else replay.seat(seat), None if at is None else replay.tick(at))

    def events(self, replay: RunFile, *kinds: str) -> Iterator[EventRow]:
        return replay.events(until=self.until, seat=self.seat, kinds=kinds)

    def read(self, replay: RunFile, *kinds: type[E]) -> Iterator[tuple[int, E]]:
        """The tick and the typed event, for each event of these kinds."""
        by_name = {each.kind: each for each in kinds}
        return ((row.tick, read_event(replay, row, by_name[row.kind])) for row in self.events(replay, *by_name))

    def shows(self, seat: str, tick: int) -> bool:
        return self.seat in (None, seat) and (self.until is None or tick <= self.until)


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[str, ...]
    rows: Callable[..., Rows]
    """Takes the replay and the view, and any arguments of its own by name."""
    hidden: tuple[str, ...] = ()
    """Columns that a seat's view leaves out, because others' secrets could be counted from them."""
    more_columns: Callable[[RunFile], Sequence[str]] = lambda _: ()
    """Those that follow `columns`, and depend on the run."""

    def given(self, arguments: Mapping[str, object]) -> "Table":
        return replace(self, rows=with_arguments(self.rows, arguments))

    def read(self, replay: RunFile, view: View) -> tuple[list[str], Iterator[Row]]:
        columns = (*self.columns, *self.more_columns(replay))
        if view.seat is None:
            return CastColumns.of(replay).joined(columns, self.rows(replay, view))
        shown = [at for at, name in enumerate(columns) if name not in self.hidden]
        return [columns[at] for at in shown], ([row[at] for at in shown] for row in self.rows(replay, view))

    def frame(self, replay: RunFile, view: View) -> "pd.DataFrame":
        columns, rows = self.read(replay, view)
        return Sheet(columns, list(rows)).frame()


def with_arguments(function: Callable[..., T], arguments: Mapping[str, object]) -> Callable[..., T]:
    """A table's or a plot's function, with the arguments that it takes by name."""
    taken = [name for name, each in inspect.signature(function).parameters.items() if each.kind == each.KEYWORD_ONLY]
    if extra := arguments.keys() - set(taken):
        raise BadInput(unknown("argument", min(extra), taken))
    return partial(function, **arguments)


def _events(replay: RunFile, view: View) -> Rows:
    for event in view.events(replay):
        when = replay.clock.when(event.tick)
        yield (event.tick, when, event.kind, event.actor, list(event.audience), event.text, json.loads(event.data))


def _memories(replay: RunFile, view: View) -> Rows:
    when = replay.clock.when
    for seat in [view.seat] if view.seat else replay.header.seats:
        retrieved = (each for each in replay.retrieved(seat) if view.shows(seat, each[1]))
        accessed = {number: tick for _, tick, numbers in retrieved for number in numbers}
        for m in replay.memories(seat):
            if view.shows(seat, m.tick):
                last = when(accessed.get(m.number, m.tick))
                what, said = (m.kind, m.text, m.importance(view.until)), (list(m.to), m.words)
                yield seat, m.number, m.tick, when(m.tick), *what, last, m.event, m.source, list(m.cites), *said


def _states(replay: RunFile, view: View) -> Rows:
    for seat in [view.seat] if view.seat else replay.header.seats:
        for row in replay.states(seat):
            if view.shows(seat, row.tick):
                yield seat, row.tick, replay.clock.when(row.tick), row.part, row.field, json.loads(row.value)


_CALL_COLUMNS: tuple[str, ...] = ("ask", "call", "attempt", "purpose", "origin", "outcome", "model")
_CALL_COLUMNS += ("input_tokens", "output_tokens", "estimated", "cost", "seconds", "reply")


def _calls(replay: RunFile, view: View) -> Rows:
    for call in replay.pages(schema.calls, schema.calls.c.origin != "spare"):
        if view.shows(call.seat, call.tick):
            values = (getattr(call, name) for name in _CALL_COLUMNS)
            yield (call.seat, call.tick, replay.clock.when(call.tick), *values, json.loads(call.request or "null"))


def _fallbacks(replay: RunFile, view: View) -> Rows:
    for row in replay.pages(schema.fallbacks):
        if view.shows(row.seat, row.tick):
            yield row.seat, row.tick, replay.clock.when(row.tick), row.ask, row.purpose, row.reason


def _interviews(replay: RunFile, view: View) -> Rows:
    for row in replay.interviews():
        if row.item is None and view.shows(row.seat, row.tick):
            yield row.seat, row.tick, replay.clock.when(row.tick), row.mind, row.question, row.answer


def _actions(replay: RunFile, view: View) -> Rows:
    for seat in [view.seat] if view.seat else replay.header.seats:
        for ask in replay.asks(seat):
            if view.shows(seat, ask.due):
                yield seat, ask.number, ask.due, replay.clock.when(ask.due), ask.kind, json.loads(ask.action)


def _usage(replay: RunFile, view: View) -> Rows:
    if view != View():
        raise BadInput("usage is for a whole run; for a seat or a time, sum the table calls")
    return ((each.purpose, each.calls, each.tokens, each.cost, each.fallbacks) for each in replay.usage())


TABLES = {
    "events": Table(("tick", "time", "kind", "actor", "audience", "text", "data"), _events, ("audience",)),
    "memories": Table(
        (
            "name",
            "number",
            "tick",
            "time",
            "kind",
            "text",
            "importance",
            "accessed",
            "event",
            "source",
            "cites",
            "to",
            "words",
        ),
        _memories,
        ("event",),
    ),
    "states": Table(("name", "tick", "time", "part", "field", "value"), _states),
    "calls": Table(("name", "tick", "time", *_CALL_COLUMNS, "request"), _calls),
    "actions": Table(("name", "ask", "tick", "time", "kind", "action"), _actions),
    "usage": Table(("purpose", "calls", "tokens", "cost", "fallbacks"), _usage),
    "fallbacks": Table(("name", "tick", "time", "ask", "purpose", "reason"), _fallbacks),
    "interviews": Table(("name", "tick", "time", "mind", "question", "answer"), _interviews),
}
