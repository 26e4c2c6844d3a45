"""What is told in a town."""

from datetime import datetime

from townsfolk.agents.speech import message_text, speech_text
from townsfolk.sim.events import Assigned, Event, Recalled, Whispered
from townsfolk.sim.values import Value
from townsfolk.text.times import spoken_moment
from townsfolk.text.words import listed, quoted
from townsfolk.worlds.town.channels import CallEnded, CallMissed, HasPhone, MessageRead, MessageSent
from townsfolk.worlds.town.maps.layout import Tile
from townsfolk.worlds.town.polls import BallotCast, PollCalled, PollClosed

_STOCK_ACTIVITIES = (
    "sleeping",
    "getting up",
    "walking",
    "pausing",
    "waiting",
    "waiting at the door",
    "using the phone",
)
"""The judge's own words. Any other activity may be a player's, and so is quoted."""


def _at(place: str | None) -> str:
    return f"at {place}" if place else "in the street"


def begins_with_ing(activity: str) -> bool:
    return activity.partition(" ")[0].rstrip(",.:;").endswith("ing")


class Briefed(Event):
    """Something that a resident knows from the start."""

    statement: str

    def describe(self) -> str:
        return self.statement


class RoomView(Value):
    name: str
    things: tuple[str, ...]


class Learned(Event):
    """All that a resident now knows of a place."""

    place: str
    residence: bool
    rooms: tuple[RoomView, ...]
    household: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"You know the way to {self.place}."


class Walked(Event):
    """Told to the walker alone. The path is a letter of the compass for each tick."""

    actor: str
    start: Tile
    path: str
    to: str

    def describe(self) -> str:
        return f"{self.actor} sets off for {self.to}."


class Halted(Event):
    """A walk ends early; or, at the start, where a resident stands."""

    actor: str
    tile: Tile

    def describe(self) -> str:
        return f"{self.actor} stands still."


class Doing(Event):
    actor: str
    activity: str
    place: str | None
    room: str | None
    thing: str | None
    tile: Tile

    def describe(self) -> str:
        return self._sentence(self.activity if self.activity in _STOCK_ACTIVITIES else quoted(self.activity))

    def describe_to_actor(self) -> str:
        """Without quotation marks, for the one whose words they are."""
        return self._sentence(self.activity)

    def _sentence(self, activity: str) -> str:
        """An activity that cannot follow "is", such as one in another language, is given as a caption."""
        if begins_with_ing(self.activity):
            return f"{self.actor} is {activity} {_at(self.place)}."
        return f"{self.actor}, {_at(self.place)}: {activity}."


class Began(Doing):
    """Someone takes up an activity."""


class Seen(Doing):
    """Someone comes into sight."""


class Refused(Event):
    """An attempt came to nothing."""

    actor: str
    attempt: str
    reason: str

    def describe(self) -> str:
        return f"{self.actor} cannot {self.attempt}: {self.reason}."


class TurnedAway(Refused):
    """A refusal at a door, or after a long wait for a thing, which calls for a reaction."""


class Missed(Refused):
    """A resident has set out to talk with someone, and so far in vain. It calls for a reaction."""


class Changed(Event):
    """A thing is in a state in which those who are told have not seen it."""

    actor: str | None
    place: str
    room: str
    thing: str
    state: str

    @property
    def address(self) -> str:
        return f"{self.place}: {self.room}: {self.thing}"

    @property
    def shown_state(self) -> str:
        return self.state

    def describe(self) -> str:
        return f"The {self.thing} at {self.place} is {self.shown_state}."


class Left(Changed):
    """A thing is as a resident left it, and the state is in that resident's words."""

    kind = "changed"

    @property
    def shown_state(self) -> str:
        return quoted(self.state)


class Happened(Event):
    place: str
    room: str
    text: str

    def describe(self) -> str:
        return self.text


class Received(Event):
    """A message from outside the town."""

    source: str
    words: str

    def describe(self) -> str:
        return message_text(self.source, self.words)


class Joined(Event):
    actor: str
    others: tuple[str, ...]
    place: str | None

    def describe(self) -> str:
        return f"{self.actor} is talking with {listed(self.others)} {_at(self.place)}."


class Said(Event):
    """Whoever is told this and is not among `to` has overheard it."""

    actor: str
    to: tuple[str, ...]
    words: str

    def describe(self) -> str:
        return speech_text(self.actor, self.to, self.words)


class Parted(Event):
    actor: str

    def describe(self) -> str:
        return f"{self.actor} leaves the conversation."


class Arrived(Event):
    actor: str

    def describe(self) -> str:
        return f"{self.actor} arrives in town."


class DueToLeave(Event):
    pinned = True

    actor: str
    time: datetime

    def describe(self) -> str:
        return f"{self.actor} is to leave town on {spoken_moment(self.time)}."


class Departed(Event):
    actor: str

    def describe(self) -> str:
        return f"{self.actor} leaves town."


ROUTINE = (Briefed, Learned, Walked, Halted, Began, Seen, Parted, Refused, Recalled, HasPhone, CallEnded)
"""The events that a transcript leaves out."""
BY_KIND: dict[str, type[Event]] = {
    each.kind: each
    for each in (*ROUTINE, TurnedAway, Missed, Changed, Happened, Received, Joined, Said, Whispered, Assigned)
}
"""The viewer and the tables read an event of one of these kinds as this class, so a mechanic cannot reuse its name."""
BY_KIND |= {each.kind: each for each in (Arrived, DueToLeave, Departed, PollCalled, BallotCast, PollClosed)}
BY_KIND |= {each.kind: each for each in (MessageSent, MessageRead, CallMissed)}
