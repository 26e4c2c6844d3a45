"""What a resident is asked for. `where` is an address that the resident knows."""

from typing import Annotated

from pydantic import Field

from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value


class Step(Value):
    """Go somewhere and do something. The walk counts towards its minutes."""

    where: str
    activity: Annotated[Line, Field(min_length=1, max_length=300)] = "waiting"
    minutes: int = Field(default=60, ge=1, le=2 * 24 * 60)
    asleep: bool = False
    leaves_it: Annotated[Line, Field(max_length=200)] | None = None
    """The state in which the thing is left at the end."""


class Agenda(Action):
    steps: tuple[Step, ...] = Field(min_length=1, max_length=100)


class Upcoming(Value):
    """An agenda is wanted from this tick on, when the last one ends."""

    start: int


class Reaction(Action):
    """With neither field, the resident carries on."""

    talk_to: str | None = None
    instead: Step | None = None


class Noticed(Value):
    """Who is near and new. What else is new has been told as events."""

    company: tuple[str, ...]


class Speech(Action):
    """With no words, the speaker leaves in silence."""

    words: Annotated[Line, Field(max_length=2000)] = ""
    leaving: bool = False


class Floor(Value):
    """It is the resident's turn in a conversation that they have been in since a tick."""

    company: tuple[str, ...]
    since: int
    turns_left: int
