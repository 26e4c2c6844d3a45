"""Reading an agent's past out of a run file: as it was after some ask, or at some time."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from pydantic import ValidationError

from townsfolk.agents.agent import AgentPast
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow, MemoryRow, StateRow
from townsfolk.sim.events import Event, Told
from townsfolk.sim.records import Memory
from townsfolk.sim.values import subclasses


def past_before_ask(
    run_file: RunFile, seat: str, events: Sequence[Told], event_ids: Sequence[int], told_by_ask: Sequence[int]
) -> AgentPast:
    """For an agent that goes on, after the asks for which `told_by_ask` gives the number of events that it had.

    `event_ids` are the ids in the file of the seat's `events`.
    """
    asks = len(told_by_ask)
    rows = [row for row in run_file.memories(seat) if row.ask is not None and row.ask < asks]
    ticks = {ask.tick for ask in run_file.asks(seat)[:asks]}
    return AgentPast(
        events,
        [_memory(row, event_ids, told_by_ask[row.ask or 0]) for row in rows],
        [(row.number, row.rating) for row in rows if row.rating and row.rated in ticks],
        [(numbers, tick) for ask, tick, numbers in run_file.retrieved(seat) if ask < asks],
        _latest(row for row in run_file.states(seat) if row.ask < asks),
    )


def pasts_at(run_file: RunFile, seats: Collection[str], tick: int) -> Callable[[str], AgentPast]:
    """For interviews, with no judge: a function that reads the past of any of these seats' agents up to a tick."""
    kinds: defaultdict[str, list[type[Event]]] = defaultdict(list)
    for each in subclasses(Event):
        if not each.__module__.startswith("townsfolk.worlds.") or f".{run_file.header.world}." in each.__module__:
            kinds[each.kind].append(each)
    events, ids = {seat: list[Told]() for seat in seats}, {seat: array("q") for seat in seats}
    for row in run_file.events(until=tick):
        if audience := events.keys() & row.audience:
            event = _event(row, kinds[row.kind])
            for seat in audience:
                events[seat].append(Told(len(ids[seat]), row.tick, event))
                ids[seat].append(row.id)
    return lambda seat: _past_at(run_file, seat, events[seat], ids[seat], tick)


class _Unknown(Event):
    """A stored event whose class is not loaded, or no longer fits it."""

    text: str

    def describe(self) -> str:
        return self.text


def _event(row: EventRow, classes: Sequence[type[Event]]) -> Event:
    """Several classes may share a kind. The right one gives the same data back, and then the same words."""
    fitting = []
    for each in classes:
        with suppress(ValidationError):
            event = each.model_validate_json(row.data)
            if len(classes) == 1 or event.model_dump_json() == row.data:
                fitting.append(event)
    return max(fitting, key=lambda event: event.describe() == row.text, default=_Unknown(text=row.text))


def _past_at(run_file: RunFile, seat: str, events: Sequence[Told], event_ids: Sequence[int], tick: int) -> AgentPast:
    """Thoughts that are dated later may be among its memories, but are out of reach."""
    rows = run_file.memories(seat)
    while rows and rows[-1].tick > tick:
        rows.pop()
    ticks = [told.tick for told in events]
    return AgentPast(
        events,
        [_memory(row, event_ids, bisect_left(ticks, max(row.tick, 1))) for row in rows],
        [(row.number, row.importance(tick)) for row in rows],
        [(numbers, when) for _, when, numbers in run_file.retrieved(seat) if when <= tick],
        _latest(row for row in run_file.states(seat) if row.tick <= tick),
    )


def _memory(row: MemoryRow, event_ids: Sequence[int], events_seen: int) -> tuple[Memory, int]:
    """`events_seen` is for a thought. A memory of an event was made as that event was observed."""
    event = None if row.event is None else bisect_left(event_ids, row.event)
    memory = Memory(
        row.number, row.tick, row.kind, row.text, row.provisional, event, row.source, row.cites, row.to, row.words
    )
    return memory, events_seen if event is None else event + 1


def _latest(rows: Iterable[StateRow]) -> dict[str, dict[str, str]]:
    states: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        states[row.part][row.field] = row.value
    return states
