"""Who has heard something, since when and from whom."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from townsfolk.analysis.claims import Claim
from townsfolk.replays.reader import Replay
from townsfolk.replays.rows import EventRow
from townsfolk.sim.clock import Clock
from townsfolk.text.names import Roster

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, slots=True)
class Knower:
    name: str
    tick: int
    time: datetime
    source: str | None
    """Who told or showed them; None for someone who knew it from the start, or found it out alone."""


@dataclass(frozen=True, slots=True)
class Trace:
    text: str
    knowers: tuple[Knower, ...]
    """In the order in which they heard, so a source always comes before those it told."""
    population: int
    start: datetime
    end: datetime
    minds: str

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [(knower.name, knower.time, knower.source) for knower in self.knowers]
        return pd.DataFrame(rows, columns=["name", "time", "from"])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """How many have heard, over time."""
        from matplotlib import pyplot
        from matplotlib.ticker import MaxNLocator

        ax = ax or pyplot.subplots(layout="constrained")[1]
        moments = [self.start, *(knower.time for knower in self.knowers), self.end]
        hours = [(moment - self.start).total_seconds() / 3600 for moment in moments]
        ax.step(hours, [*range(len(self.knowers) + 1), len(self.knowers)], where="post")
        ax.set_title(f'Who has heard "{self.text}"\nplayed by {self.minds}', parse_math=False)
        ax.set(xlabel="hours since the start", ylabel=f"people, of {self.population}", ylim=(0, self.population))
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
        return ax


def trace(replay: Replay, text: str, until: int) -> Trace:
    seats, clock = replay.header.seats, replay.clock
    knowers = follow(text, replay.events(until=until), seats, clock)
    return Trace(text, knowers, len(seats), clock.start, clock.when(until), replay.header.minds)


def follow(text: str, events: Iterable[EventRow], seats: Sequence[str], clock: Clock) -> tuple[Knower, ...]:
    """Follow a claim through the events, which are all that anyone can know."""
    claim = Claim(text, Roster(seats))
    knowers: dict[str, Knower] = {}
    for event in events:
        if any(name not in knowers for name in event.audience) and _carries(event, claim):
            when = clock.when(event.tick)
            source = event.actor if event.actor in seats else None
            if source:
                knowers.setdefault(source, Knower(source, event.tick, when, None))
            for name in event.audience:
                knowers.setdefault(name, Knower(name, event.tick, when, source))
    return tuple(knowers.values())


def _carries(event: EventRow, claim: Claim) -> bool:
    if event.actor is None:
        thinker = event.audience[0] if len(event.audience) == 1 else None
        return claim.made_in(event.text, thinker, thinker)
    words = json.loads(event.data).get("words") if '"words"' in event.data else None
    return claim.made_in(event.text) if words is None else claim.made_in(words, event.actor)
