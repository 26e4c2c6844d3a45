"""A run from one point of view. A seat's timeline holds nothing that the seat was not told."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from townsfolk.analysis.events import E, read_event
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow

T = TypeVar("T")
U = TypeVar("U")


class Timeline:
    def __init__(self, replay: RunFile, seat: str | None) -> None:
        self.replay = replay
        self.seat = seat
        self.clock = replay.clock
        self.seats = replay.header.seats
        self.numbers = {name: number for number, name in enumerate(self.seats)}
        self.events: list[EventRow] = []
        """Renumbered from 0. In a seat's timeline, each audience is cut down to that seat."""
        self._last: EventRow | None = None

    @property
    def end(self) -> int:
        return self.replay.progress.ticks

    def is_continued_by(self, replay: RunFile) -> bool:
        """Whether a later opening of the file holds the same run, and not another that has taken its place."""
        last = self._last
        unchanged = last is None or next(replay.events(after=last.id - 1), None) == last
        return unchanged and replay.header == self.replay.header and replay.progress.ticks >= self.end

    def read_new_events(self, replay: RunFile) -> list[EventRow]:
        """Append the events that have been written since the last call, and return them."""
        self.replay, known = replay, len(self.events)
        for row in replay.events(seat=self.seat, after=self._last.id if self._last else -1):
            self._last = row
            self.events.append(row._replace(id=len(self.events), audience=(self.seat,) if self.seat else row.audience))
        return self.events[known:]

    def shows_secrets_of(self, name: str) -> bool:
        """Whether this point of view may see that seat's memories, plans and private state."""
        return self.seat in (None, name)

    def read(self, row: EventRow, kind: type[E]) -> E:
        return read_event(self.replay, row, kind)


class Dated(NamedTuple, Generic[T]):
    tick: int
    value: T


class Track(Generic[T]):
    """Values in order of their ticks, in which any moment can be looked up."""

    def __init__(self, entries: Iterable[tuple[int, T]] = ()) -> None:
        self.ticks: list[int] = []
        self.values: list[T] = []
        for entry in entries:
            self.add(*entry)

    def add(self, tick: int, value: T) -> None:
        """Note that `value` holds from this `tick`, which is no earlier than the last."""
        self.ticks.append(tick)
        self.values.append(value)

    def count(self, now: float) -> int:
        return bisect_right(self.ticks, now)

    def latest(self, now: float) -> Dated[T] | None:
        at = self.count(now) - 1
        return Dated(self.ticks[at], self.values[at]) if at >= 0 else None

    def value(self, now: float, otherwise: U) -> T | U:
        """The latest value at the tick `now`, or `otherwise` if there is none yet."""
        return self.values[at - 1] if (at := self.count(now)) else otherwise

    def until(self, now: float) -> tuple[T, ...]:
        """All the values up to and including the tick `now`."""
        return tuple(self.values[: self.count(now)])

    def between(self, since: float, now: float) -> list[Dated[T]]:
        """The entries after `since`, up to and including `now`."""
        return [Dated(self.ticks[at], self.values[at]) for at in range(self.count(since), self.count(now))]

    def next_tick(self, now: float) -> int | None:
        return self.ticks[at] if (at := self.count(now)) < len(self.ticks) else None

    def last_tick(self, before: float) -> int | None:
        return self.ticks[at - 1] if (at := self.count(before - 1e-6)) else None
