"""What is told in a forum. Items have numbers of the forum's own only in what is told to nobody."""

from typing import Literal

from townsfolk.agents.speech import speech_text
from townsfolk.sim.events import Event
from townsfolk.text.words import listed, quoted

Nudge = Literal["up", "none", "down"]


class Joined(Event):
    name: str
    communities: tuple[str, ...]

    def describe(self) -> str:
        return f"{self.name} is in the communities {listed(self.communities)}."


class Wrote(Event):
    """A post or a comment, told to its author."""

    actor: str
    community: str
    words: str
    answers: str | None = None

    def describe(self) -> str:
        what = f"answers {self.answers}" if self.answers else "posts"
        return f"{self.actor} {what} in {self.community}: {quoted(self.words)}"


class Filed(Event):
    """Where the last thing written has gone."""

    id: int
    parent: int | None
    nudge: Nudge | None

    def describe(self) -> str:
        return f"That is item {self.id}{f', under {self.parent}' * (self.parent is not None)}."


class Counted(Event):
    voter: str
    votes: tuple[tuple[int, int], ...]
    """Each item's id, and its new score."""

    def describe(self) -> str:
        return f"{self.voter} votes on {len(self.votes)} items."


class Shown(Event):
    """An item in one agent's feed."""

    actor: str
    item: int
    community: str
    depth: int
    score: int
    why: Literal["feed", "reply", "search"]
    words: str

    def describe(self) -> str:
        return speech_text(self.actor, (), self.words)


class Messaged(Event):
    actor: str
    to: str
    words: str

    def describe(self) -> str:
        return speech_text(self.actor, [self.to], self.words)


class Followed(Event):
    actor: str
    whom: str

    def describe(self) -> str:
        return f"{self.actor} follows {self.whom}."


class Limited(Event):
    name: str
    what: str

    def describe(self) -> str:
        return f"{self.name} must wait before another {self.what}."
