"""Who an agent is, and the people and places in its picture of the world."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from townsfolk.sim.records import Memory
from townsfolk.text.times import EVERY_DAY, WEEKDAYS, hhmm, spoken_date, spoken_time
from townsfolk.text.words import listed

_USUAL_LENGTH = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class Habit:
    """Something that one does on the same days of every week."""

    activity: str
    start: int
    """In minutes from midnight."""
    minutes: int = 0
    place: str | None = None
    days: tuple[int, ...] = EVERY_DAY
    """Monday is 0."""

    def describe(self) -> str:
        """`working at The Mill from 22:00 to 06:00 on Mondays and Fridays`."""
        where = f" at {self.place}" if self.place else ""
        days = "" if self.days == EVERY_DAY else f" on {listed([f'{WEEKDAYS[day]}s' for day in self.days])}"
        hours = f"from {hhmm(self.start)} to {hhmm(self.start + self.minutes)}"
        return f"{self.activity}{where} {hours if self.minutes else f'at {hhmm(self.start)}'}{days}"


@dataclass(frozen=True, slots=True)
class Gathering:
    """Something to attend, at one place and time."""

    title: str
    place: str
    room: str | None
    start: datetime
    end: datetime | None
    host: str | None

    @property
    def until(self) -> datetime:
        return self.end or self.start + _USUAL_LENGTH

    @property
    def key(self) -> tuple[str, datetime]:
        return self.place, self.start

    @property
    def hours(self) -> str:
        """`from 6 pm to 8 pm`, or `at 6 pm`."""
        return (
            f"from {spoken_time(self.start)} to {spoken_time(self.end)}"
            if self.end
            else f"at {spoken_time(self.start)}"
        )

    def describe(self) -> str:
        where = f"in the {self.room} at {self.place}" if self.room else f"at {self.place}"
        what = f"{self.host} is hosting the {self.title}" if self.host else f"The {self.title} is"
        return f"{what} {where} on {spoken_date(self.start.date())}, {self.hours}."


@dataclass(frozen=True, slots=True)
class Persona:
    """Both minds read all of it. Where the free text and the typed habits or gatherings differ, the typed hold."""

    name: str
    age: int | None = None
    traits: str = ""
    about: str = ""
    currently: str = ""
    routine: str = ""
    home: str = ""
    """The place where the agent lives."""
    bedroom: str = ""
    language: str = ""
    as_of: datetime | None = None
    """When `currently` was written, for an agent that revises it."""
    habits: tuple[Habit, ...] = ()
    gatherings: tuple[Gathering, ...] = ()
    """Those that the agent knows of from the start."""
    about_as_of: date | None = None
    """The day to which a "today" or "tonight" in `about` refers."""

    def says(self, statement: str) -> bool:
        texts = self.about, self.currently, self.routine, *(each.describe() for each in self.gatherings)
        return any(statement in text for text in texts)


@dataclass(frozen=True, slots=True)
class Pinned:
    """Something that an agent was told, which stands at the top of its every prompt."""

    tick: int
    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Acquaintance:
    name: str
    notes: tuple[str, ...]
    """What the agent knew of them from the start, and has most lately concluded."""
    last_talk: int | None
    last_seen: Memory | None


@dataclass(frozen=True, slots=True)
class KnownRoom:
    name: str
    things: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class KnownPlace:
    """A place, with those of its rooms that the agent knows and may use."""

    name: str
    rooms: tuple[KnownRoom, ...]
    residence: bool = False
    household: tuple[str, ...] = ()

    @property
    def spots(self) -> tuple[str, ...]:
        """`kitchen: stove` for each thing, and `hall` for a room with none."""
        return tuple(
            spot for room in self.rooms for spot in [f"{room.name}: {each}" for each in room.things] or [room.name]
        )
