"""What a resident is asked for. `where` is an address that the resident knows."""

from typing import Annotated

from pydantic import Field

from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value


class Step(Value):
    """Go somewhere and do something. The walk counts towards its minutes."""

    where: str = Field(description="Where do you go?")
    activity: Annotated[Line, Field(min_length=1, max_length=300)] = Field(
        default="waiting", description="What are you doing there?"
    )
    minutes: int = Field(default=60, ge=1, le=2 * 24 * 60, description="For how many minutes?")
    asleep: bool = Field(default=False, description="Do you sleep?")
    leaves_it: Annotated[Line, Field(max_length=200)] | None = None
    """The state in which the thing is left at the end."""


class Agenda(Action):
    """What you do next, one step after another."""

    steps: tuple[Step, ...] = Field(min_length=1, max_length=100)


class Upcoming(Value):
    """An agenda is wanted from this tick on, when the last one ends."""

    start: int


class Reaction(Action):
    """With neither field, the resident carries on."""

    talk_to: str | None = Field(default=None, description="Whom do you talk to?")
    instead: Step | None = Field(default=None, description="You can drop what you are doing, for something else.")


class Noticed(Value):
    """Who is near and new. What else is new has been told as events."""

    company: tuple[str, ...]


class Speech(Action):
    """With no words, the speaker leaves in silence."""

    words: Annotated[Line, Field(max_length=2000)] = Field(default="", description="What do you say?")
    leaving: bool = Field(default=False, description="Do you leave with that?")


class Floor(Value):
    """It is the resident's turn in a conversation that they have been in since a tick."""

    company: tuple[str, ...]
    since: int
    turns_left: int
