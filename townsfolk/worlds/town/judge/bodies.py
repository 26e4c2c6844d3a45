"""A resident's body, and the zone that it is in."""

from collections import deque
from dataclasses import dataclass, field

import mesa

from townsfolk.sim.processes import Signal, Task
from townsfolk.text.words import listed
from townsfolk.worlds.town.actions import Step
from townsfolk.worlds.town.maps.layout import Place, Room, Tile


@dataclass(eq=False, slots=True)
class Zone:
    """Where people see each other: a room, or with no room a square of open ground."""

    place: Place | None = None
    room: Room | None = None
    address: str = ""
    occupants: dict["Body", None] = field(default_factory=dict)
    """In the order of their arrival."""
    states: dict[str, str] = field(default_factory=dict)
    """The state of each thing that has one, such as "on fire"."""
    left_by_residents: set[str] = field(default_factory=set)
    """The things whose state is in a resident's words."""


@dataclass(frozen=True, slots=True)
class Walk:
    start: int
    path: tuple[Tile, ...]


@dataclass(eq=False, slots=True)
class TimedStep:
    """A step, with the ticks at which it starts and is over."""

    step: Step
    start: int
    end: int


class Body(mesa.Agent):
    """Where a resident is, what they are doing, and what they have been shown."""

    def __init__(self, model: mesa.Model, name: str, home: str, tile: Tile, zone: Zone) -> None:
        super().__init__(model)
        self.name = name
        self.home = home
        self.tile = tile
        self.zone = zone
        self.walk: Walk | None = None
        self.activity = "sleeping"
        self.asleep = True
        self.using: str | None = None
        self.company: tuple[str, ...] = ()
        """Those with whom the resident is talking."""

        self.agenda: deque[TimedStep] = deque()
        self.detour: TimedStep | None = None
        self.arrived_for: TimedStep | None = None
        """The latest step whose place the resident has reached, if only its door."""
        self.task: Task | None = None
        """The one process that moves the body."""
        self.holds = 0
        """How many times the resident is being kept from the agenda."""

        self.known: dict[str, Zone] = {}
        """The rooms that the resident can find, by address."""
        self.addresses: tuple[str, ...] = ()
        """The places, rooms and things that the resident knows, and so can name in a step."""
        self.last_seen: dict[str, int] = {}
        self.looks_seen: dict[str, str] = {}
        self.last_turned_away: dict[str, int] = {}
        """When each closed door was last cause to react."""
        self.states_seen: dict[tuple[str, str], str] = {}
        self.interruptions = 0
        self.interruptions_answered = 0
        """How many of them the resident has finished reacting to."""

        self.planned = Signal()
        self.arrived = Signal()
        self.woken = Signal()
        self.interrupted = Signal()
        self.reacted = Signal()
        self.saw_change = Signal()
        """Fired when the resident is interrupted, or anyone in sight begins an activity."""

    @property
    def place(self) -> str | None:
        """None in the street."""
        return self.zone.place.name if self.zone.place else None

    @property
    def room(self) -> str | None:
        return self.zone.room.name if self.zone.room else None

    @property
    def walking(self) -> bool:
        return self.walk is not None

    @property
    def needs_reaction(self) -> bool:
        return self.interruptions > self.interruptions_answered

    @property
    def looks(self) -> str:
        """What an onlooker sees the resident doing."""
        if self.company:
            return f"talking with {listed(self.company)}"
        return "walking" if self.walk else self.activity

    def position(self, now: int) -> Tile:
        return self.walk.path[min(now - self.walk.start, len(self.walk.path) - 1)] if self.walk else self.tile

    def current_step(self, now: int) -> TimedStep | None:
        """What the resident means to be doing. Steps whose time has passed are dropped."""
        while self.agenda and self.agenda[0].end <= now:
            self.agenda.popleft()
        if self.detour and self.detour.end > now:
            return self.detour
        return self.agenda[0] if self.agenda else None

    def interrupt(self) -> None:
        self.interruptions += 1
        self.interrupted.fire()
        self.saw_change.fire()
