"""Events, and the audiences that they are told to."""

from collections.abc import Iterable
from enum import Enum
from typing import ClassVar, NamedTuple

from pydantic import Field, NaiveDatetime

from townsfolk.sim.values import Line, Value


class Event(Value):
    """A typed fact.

    Readers rely on two field names: `actor` is the seat that did it, and `words` are the actor's own words.
    """

    pinned: ClassVar[bool] = False
    """Whether an agent keeps it at the top of every prompt, as it does all that it is told at the start."""

    def describe(self) -> str:
        """The fact as a sentence, which must say no more than the fields do."""
        raise NotImplementedError(f"{type(self).__name__} must describe itself")


class Whispered(Event):
    """A thought put into a seat's head from outside the world."""

    thought: Line

    def describe(self) -> str:
        return self.thought


class Recalled(Event):
    """A memory that a seat brings from before the run. The fields are those of a `Memory`, whose kind is `sort`."""

    time: NaiveDatetime
    sort: Line
    text: Line
    importance: int = Field(ge=1, le=10)
    source: Line | None = None
    to: tuple[Line, ...] = ()
    words: Line | None = None
    cites: tuple[int, ...] = ()
    detail: str | None = None
    """What a part of the agent had noted beside the memory, as JSON."""

    def describe(self) -> str:
        return self.text if self.sort == "background" else f"[{self.time:%Y-%m-%d %H:%M}] {self.text}"


class Assigned(Event):
    """Who is to get a treatment. It is told to nobody."""

    treatment: str
    tick: int
    message: str
    trace: str | None
    treated: tuple[str, ...]
    units: tuple[tuple[str, ...], ...]
    """Every seat, among those with whom it was assigned."""

    def describe(self) -> str:
        return f"{len(self.treated)} of {sum(map(len, self.units))} are assigned to {self.treatment}."


class _Everyone(Enum):
    EVERYONE = "everyone"


EVERYONE = _Everyone.EVERYONE
"""As the audience of an event: all the seats of the cast."""
NOBODY: tuple[str, ...] = ()
"""As the audience of an event: no seat. The event is still recorded, for the viewer and the analysis."""

Audience = _Everyone | str | Iterable[str]
"""`EVERYONE`, `NOBODY`, one seat or several."""


class Told(NamedTuple):
    """An `event` as one seat gets it, with its `tick`. `number` counts that seat's events alone."""

    number: int
    tick: int
    event: Event
