"""What a resident is asked for. `where` is an address that the resident knows."""

from typing import Annotated

from pydantic import Field

from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value


class Step(Value):
    """Go somewhere and do something. The walk counts towards its minutes."""

    where: str = Field(description="Where do you go?")
    """The address of a place, a room or a thing."""
    activity: Annotated[Line, Field(min_length=1, max_length=300)] = Field(
        default="waiting", description="What are you doing there?"
    )
    """What others see the resident doing."""
    minutes: int = Field(default=60, ge=1, le=2 * 24 * 60, description="For how many minutes?")
    """How long it lasts."""
    asleep: bool = Field(default=False, description="Do you sleep?")
    """Whether the resident sleeps there."""
    leaves_it: Annotated[Line, Field(max_length=200)] | None = None
    """The state in which the thing is left at the end."""
    meeting: tuple[Line, ...] = Field(default=(), max_length=12)
    """Those whom the resident looks for there, waits for, and talks with. The activity is then only their purpose."""
    by_phone: bool = False
    """Whether they are phoned instead, from wherever the resident is."""

    @property
    def is_call(self) -> bool:
        return self.by_phone and bool(self.meeting)


class Agenda(Action):
    """What you do next, one step after another."""

    steps: tuple[Step, ...] = Field(min_length=1, max_length=100)


class Upcoming(Value):
    """An agenda is wanted from this tick on, when the last one ends."""

    start: int
    place: str | None = None
    """Where the resident is now."""


class Reaction(Action):
    """With neither field, the resident carries on."""

    talk_to: str | None = Field(default=None, description="Whom do you talk to?")
    instead: Step | None = Field(default=None, description="You can drop what you are doing, for something else.")
    replan: bool = False
    """Whether the rest of the agenda is dropped. A new one is asked for at once, or when the step `instead` is over."""


class Present(Value):
    name: str
    activity: str
    """As it looks to an onlooker."""


class Situation(Value):
    """Where a resident is, what they are doing, and who else is there."""

    place: str | None
    room: str | None
    activity: str
    present: tuple[Present, ...]


class Noticed(Value):
    """A moment to react in. What has happened has been told as events."""

    situation: Situation
    company: tuple[str, ...] = ()
    """Those who can be talked to."""
    new: tuple[str, ...] = ()
    """Those of them whom the resident has not noticed lately."""
    talking_with: tuple[str, ...] = ()
    after_talk: bool = False
    """True if the resident has just come out of a conversation or a call, and nothing else calls for a reaction."""

    @property
    def cue(self) -> object:
        return self.company, self.new, self.after_talk


class Speech(Action):
    """With no words, the speaker leaves in silence."""

    words: Annotated[Line, Field(max_length=2000)] = Field(default="", description="What do you say?")
    leaving: bool = Field(default=False, description="Do you leave with that?")


class Floor(Value):
    """It is the resident's turn in a conversation that they have been in since a tick."""

    company: tuple[str, ...]
    since: int
    turns_left: int
    situation: Situation
    purpose: str = ""
    """The activity of the step in which the resident set out to meet someone here."""
    in_earshot: tuple[str, ...] = ()
    """Those who can overhear the line. It reaches nobody but them and the company."""
    by_phone: bool = False

    @property
    def cue(self) -> object:
        return self.company, self.since, self.turns_left
