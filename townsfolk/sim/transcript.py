"""A run held in memory, with its events and actions as the objects that they were."""

from dataclasses import dataclass, field
from functools import cached_property

from townsfolk.sim.records import AskRecord, Telling, TickRecord
from townsfolk.sim.scripts import Cue, Cues


@dataclass
class Transcript:
    """Implements `Store`."""

    events: list[Telling] = field(default_factory=list)
    ticks: int = 0
    _records: list[AskRecord] = field(default_factory=list)

    def add(self, record: TickRecord) -> None:
        self.events += record.events
        self._records += record.asks
        self.ticks = record.tick + 1

    @cached_property
    def asks(self) -> dict[Cue, AskRecord]:
        """Once the run is over."""
        cues = Cues()
        return {cues.next(each.seat, each.ask): each for each in self._records}
