"""What is told in a forum. Items have numbers of the forum's own only in what is told to nobody."""

from typing import Literal

from townsfolk.agents.speech import speech_text
from townsfolk.sim.events import Event
from townsfolk.text.words import listed, quoted

Nudge = Literal["up", "none", "down"]
Why = Literal["feed", "reply", "search"]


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
        return f"That is item {self.id}." if self.parent is None else f"That is item {self.id}, under {self.parent}."


class Counted(Event):
    voter: str
    votes: tuple[tuple[int, int], ...]
    """Each item's id, and its new score."""

    def describe(self) -> str:
        return f"{self.voter} votes on {listed([f'item {number}' for number, _ in self.votes])}."


class Shown(Event):
    """An item in one agent's feed."""

    actor: str
    item: int
    community: str
    depth: int
    score: int
    why: Why
    words: str

    def describe(self) -> str:
        what = {"feed": "A comment" if self.depth else "A post", "reply": "An answer", "search": "Found by a search"}
        where = f"in {self.community}, with a score of {self.score}"
        return f"Item {self.item}. {what[self.why]}, by {self.actor} {where}: {quoted(self.words)}"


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
