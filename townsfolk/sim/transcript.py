"""A run held in memory, with its events and actions as the objects that they were."""

from dataclasses import dataclass, field
from typing import NamedTuple

from townsfolk.sim.events import Event
from townsfolk.sim.records import AskRecord, TickRecord
from townsfolk.sim.scripts import Cue, Cues


class Telling(NamedTuple):
    tick: int
    event: Event
    audience: tuple[str, ...]


@dataclass(slots=True)
class Transcript:
    """Implements `Store`."""

    events: list[Telling] = field(default_factory=list)
    asks: dict[Cue, AskRecord] = field(default_factory=dict)
    ticks: int = 0
    _cues: Cues = field(default_factory=Cues)

    def add(self, record: TickRecord) -> None:
        self.events += (Telling(each.tick, each.event, each.audience) for each in record.events)
        for each in record.asks:
            self.asks[self._cues.next(each.seat, each.ask)] = each
        self.ticks = record.tick + 1
