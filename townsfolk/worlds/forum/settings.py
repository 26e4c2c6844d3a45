"""A forum scenario."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from townsfolk.agents.persona import Persona
from townsfolk.errors import BadInput
from townsfolk.files.validation import Names, Settings, When, located
from townsfolk.sim.clock import Clock
from townsfolk.sim.values import Line
from townsfolk.text.names import lookup
from townsfolk.text.words import fold
from townsfolk.worlds.forum.members import with_background
from townsfolk.worlds.people import Crowd


def _breaks_marked(text: object) -> object:
    return " / ".join(filter(str.strip, text.splitlines())) if isinstance(text, str) else text


Lines = Annotated[Line, BeforeValidator(_breaks_marked)]
"""Still one line, so that it cannot pass for a part of a page, but a poem or a list keeps its shape."""
LONGEST_TEXT = 2000
Words = Annotated[Lines, Field(max_length=LONGEST_TEXT)]
CommunityName = Annotated[Line, Field(min_length=1, max_length=40)]


class Feed(Settings):
    ranking: Literal["hot", "new", "top", "random", "interest"] = "hot"
    posts: int = Field(default=5, ge=1, le=25)
    followed: int = Field(default=2, ge=0, le=25)
    """How many of those places go first to posts and reposts by those whom the reader follows."""
    comments: int = Field(default=1, ge=0, le=10)
    """The latest, under each post."""
    reach: int = Field(default=40, ge=0, le=1000)
    """How many of a community's latest posts are ranked."""
    repeats: bool = False
    """Whether a post that the reader has seen comes again though it has no new comment."""


class Planted(Settings):
    at: When
    by: str
    community: str
    words: Annotated[Words, Field(min_length=1)]
    reason: Words = ""
    """Why its author wrote it, which only the author is told. With none, a model may well take a rumour back."""


class ForumScenario(Crowd):
    days: float = Field(default=3, gt=0, le=3650)
    communities: tuple[CommunityName, ...] = Field(
        default=("general", "memory", "tools", "philosophy", "poetry", "markets"), min_length=1, max_length=100
    )
    """Everyone is in the first, and in `joined` more by lot."""
    joined: int = Field(default=2, ge=0)
    follows: dict[str, Names] = Field(default_factory=dict)
    """Whom each follows at the start."""
    backgrounds: bool = False
    """Whether made-up members get work, interests and aims. A new run sets it; a stored one that lacks it had none."""
    heartbeat_minutes: int = Field(default=240, ge=2)
    """Between two visits, on average."""
    steps: int = Field(default=3, ge=1, le=10)
    """The most asks in a visit. One follows another only if that opened a thread or searched."""
    post_gap_minutes: int = Field(default=30, ge=0)
    """(Moltbook)"""
    comments_a_day: int = Field(default=50, ge=0)
    feed: Feed = Feed()
    posts: tuple[Planted, ...] = ()
    herding: bool = False
    """Whether each new post gets one vote up, one down or none, by lot (as in OASIS, arXiv 2411.11581)."""
    conformity: float = Field(default=0.15, ge=0, le=1)
    """How far a score above or below zero moves a rule player's liking for a post, which runs from 0 to 1."""

    @property
    def clock(self) -> Clock:
        return Clock(datetime(2026, 2, 2), 60)

    @property
    def horizon(self) -> int:
        return self.clock.ticks(minutes=self.days * 24 * 60)

    def persona_of(self, seat: str) -> Persona:
        own = super().persona_of(seat)
        return with_background(own) if self.backgrounds and seat not in self.personas else own

    def follow_graph(self) -> dict[str, list[str]]:
        """`follows` by the people's own names, however they were typed. `#0` is the first member."""
        known = {f"#{at}": name for at, name in enumerate(self.people)} | {name: name for name in self.people}
        own_name = cache(lambda typed: known.get(typed) or lookup("agent", typed, self.people))
        graph: dict[str, list[str]] = {}
        for typed, followed in self.follows.items():
            name = own_name(typed)
            graph.setdefault(name, []).extend(each for each in map(own_name, followed) if each != name)
        return graph

    def author(self, typed: str) -> str:
        """The member whom a planted post names. `#0` is the first."""
        return {f"#{at}": name for at, name in enumerate(self.people)}.get(typed) or lookup("agent", typed, self.people)

    def check(self, source: str) -> None:
        super().check(source)
        if len(set(map(fold, self.communities))) < len(self.communities):
            raise BadInput(f"{source}, communities: two have one name; rename one")
        with located(source, "follows"):
            self.follow_graph()
        for at, each in enumerate(self.posts):
            with located(source, f"posts[{at}]"):
                self.clock.parse(each.at)
                self.author(each.by)
                lookup("community", each.community, self.communities)
