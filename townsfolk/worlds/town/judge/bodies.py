"""A resident's body: where it is, what it is doing, and what it has been shown."""

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import mesa

from townsfolk.sim.processes import Signal, Task
from townsfolk.worlds.town.actions import Step
from townsfolk.worlds.town.maps.layout import Tile

if TYPE_CHECKING:
    from townsfolk.worlds.town.judge.premises import Zone


@dataclass(frozen=True, slots=True)
class Walk:
    start: int
    path: tuple[Tile, ...]


@dataclass(frozen=True, slots=True)
class Slot:
    """A step, and the tick at which it is over."""

    step: Step
    end: int


@dataclass(eq=False, slots=True)
class Conversation:
    members: dict["Body", int] = field(default_factory=dict)
    """Each with the tick of joining, in the order in which they get the floor."""
    turns: int = 0


@dataclass(slots=True)
class Allowance:
    """Lets something be done once in so many ticks, and a few such turns be saved up."""

    whole_at: int = 0
    """The tick at which all the turns that were used have come back."""

    def has_turn(self, now: int, every: int, burst: int) -> bool:
        return self.whole_at - now <= every * (burst - 1)

    def use(self, now: int, every: int) -> None:
        self.whole_at = max(self.whole_at, now) + every


class Body(mesa.Agent):
    def __init__(self, model: mesa.Model, name: str, tile: Tile, zone: "Zone") -> None:
        super().__init__(model)
        self.name = name
        self.tile = tile
        self.zone = zone
        self.walk: Walk | None = None
        self.activity = "sleeping"
        self.asleep = True
        self.using: str | None = None
        self.conversation: Conversation | None = None

        self.agenda: deque[Slot] = deque()
        self.detour: Slot | None = None
        self.task: Task | None = None
        """The one process that moves the body."""

        self.known: dict[str, Zone] = {}
        """The rooms that the resident can find, by address."""
        self.addresses: tuple[str, ...] = ()
        """All that a step may name."""
        self.last_seen: dict[str, int] = {}
        self.last_noticed: dict[str, int] = {}
        """When each person, or each closed door, was last cause to react."""
        self.states_seen: dict[tuple[str, str], str] = {}
        self.reactions, self.talks = Allowance(), Allowance()
        self.alarmed = False
        """Whether something other than a person awaits a reaction."""

        self.planned = Signal()
        self.woken = Signal()
        self.stirred = Signal()
        self.startled = Signal()

    @property
    def place(self) -> str | None:
        return self.zone.place_name

    def position(self, now: int) -> Tile:
        return self.walk.path[min(now - self.walk.start, len(self.walk.path) - 1)] if self.walk else self.tile

    def slot(self, now: int) -> Slot | None:
        """What the resident means to be doing. Steps whose time has passed are missed."""
        while self.agenda and self.agenda[0].end <= now:
            self.agenda.popleft()
        if self.detour and self.detour.end > now:
            return self.detour
        return self.agenda[0] if self.agenda else None

    def alarm(self) -> None:
        self.alarmed = True
        self.startled.fire()
        self.stirred.fire()
