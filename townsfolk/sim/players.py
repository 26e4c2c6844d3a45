"""What fills a seat, and what it is given."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random

from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Told
from townsfolk.sim.records import Journal
from townsfolk.sim.streams import stream


class NoAnswer(Exception):
    """Raised by a player that has given up on an ask, whose fallback then applies."""


@dataclass(slots=True)
class Turn:
    """One ask, as its player gets it: the `seat`, the `tick` and the `ask`."""

    seat: str
    number: int
    tick: int
    ask: Ask[Action]
    seed: int
    """The seat's own seed, not the run's, from which the judge's draws could be worked out."""
    problem: str | None = None
    """Why the last answer was not legal, when the ask is put again."""
    journal: Journal = field(default_factory=Journal)
    calls: "count[int]" = field(default_factory=count)
    """Numbers this ask's outside answers."""

    @property
    def due(self) -> int:
        return self.tick + self.ask.ticks

    def rng(self, purpose: str, tick: int | None = None) -> Random:
        """A seeded `random.Random` for this seat and a `purpose`, which is any label.

        Give a fixed `tick` for a draw that must come out the same from ask to ask.
        """
        return stream(self.seed, purpose, self.tick if tick is None else tick)


class Player:
    """Fills a seat. It is called for one ask at a time, in the order in which they were put."""

    needs_io = False
    """Whether `act` waits for anything. If not, it is run on the engine's thread, even if it is `async`."""

    show: Callable[[Told], None] | None = None
    """For a person, who watches the game between turns: called with each event as it is told."""

    def observe(self, events: Sequence[Told], journal: Journal) -> None:
        """Take in the `events` that the seat was told since the last call. Called before each ask, and at the end.

        `journal` is where the built-in agent records its memories. Other players can ignore it.
        """

    def leave_seat(self) -> None:
        """Called when the run is over, after the last `observe`."""

    def act(self, turn: Turn) -> Action | Awaitable[Action]:
        """Return an instance of `turn.ask.action` that keeps to `turn.ask.options`. It may be `async`."""
        raise NotImplementedError(f"{type(self).__name__} must define act(turn)")
