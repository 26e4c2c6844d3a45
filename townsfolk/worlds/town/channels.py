"""A channel: how a scenario sets it, the messages in it, and what its members are asked."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from townsfolk.files.validation import Settings
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Event
from townsfolk.sim.values import Line, Value
from townsfolk.text.times import spoken_moment
from townsfolk.text.words import listed, quoted
from townsfolk.worlds.town.groups import ALL, Group

Medium = Literal["group", "board", "direct", "call"]
ONE_TO_ONE = ("direct", "call")


class Channel(Settings):
    name: Annotated[Line, Field(min_length=1, max_length=100)]
    type: Medium
    members: Group = ALL
    place: str | None = None
    """Where a board hangs."""
    every_minutes: int = Field(default=180, ge=1)
    """How often a member who can use it is asked whether they do."""
    replies: int = Field(default=3, ge=0)
    """How many more times in those minutes they are asked, after being written to."""

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if (self.type == "board") != (self.place is not None):
            raise ValueError("a board needs a place, and no other type of channel has one")
        return self


class MessageSent(Event):
    """Told to the writer, and to those who read it at once. In a group or on a board, it is `to` nobody special."""

    actor: str
    to: tuple[str, ...]
    words: str
    channel: str
    medium: Medium

    def describe(self) -> str:
        return f"{self._act()}: {quoted(self.words)}"

    def _act(self) -> str:
        return {
            "group": f"{self.actor} wrote in the group chat {quoted(self.channel)}",
            "board": f"{self.actor} wrote on the noticeboard {quoted(self.channel)}",
            "direct": f"{self.actor} wrote privately to {listed(self.to)}",
            "call": f"{self.actor} said on the phone to {listed(self.to)}",
        }[self.medium]


class MessageRead(MessageSent):
    """Told to one who reads a message later than it was written."""

    reader: str
    written: datetime

    def describe(self) -> str:
        return f"{self.reader} reads what {self._act()} on {spoken_moment(self.written)}: {quoted(self.words)}"


def is_call_line(event: Event) -> bool:
    return isinstance(event, MessageSent) and event.medium == "call"


class CallMissed(Event):
    actor: str
    callee: str

    def describe(self) -> str:
        return f"{self.actor} tries to phone {self.callee}, but does not get through."


class HasPhone(Event):
    pinned = True

    actor: str
    to_all: bool = False
    contacts: tuple[str, ...] = ()
    """Those who can be reached, if they are few and not all."""

    def describe(self) -> str:
        whom = "anyone in town" if self.to_all else listed(self.contacts) or "some people in town"
        return f"{self.actor} can phone {whom}."


class CallEnded(Event):
    actor: str
    other: str

    def describe(self) -> str:
        return f"{self.actor}'s call with {self.other} is over."


class Message(Action):
    """With no words, nothing is sent, and nobody is phoned."""

    to: str | None = Field(default=None, description="To whom?")
    words: Annotated[Line, Field(max_length=1000)] = Field(default="", description="Your words, or none.")


class ChannelTurn(Value):
    """A resident can use a channel now."""

    channel: str
    medium: Medium
    place: str | None
    """Where they are; None in the street."""
    members: tuple[str, ...] = ()
    """A group's other members, if they are few."""

    def describe(self) -> str:
        others = f", which you share with {listed(self.members)}" if self.members else ""
        return {
            "group": f"You can write in the group chat {quoted(self.channel)}{others}.",
            "board": f"You can pin up a notice on the noticeboard {quoted(self.channel)}.",
            "direct": f"You can write privately to someone, through {quoted(self.channel)}.",
            "call": "You can phone someone.",
        }[self.medium]
