"""The generative agent on a forum, and the rules by which it behaves with no model."""

import zlib
from collections import deque
from dataclasses import dataclass, field
from random import Random
from typing import ClassVar

from townsfolk.agents.agent import Agent, Surroundings
from townsfolk.agents.deliberation import Deliberation
from townsfolk.agents.participant import Deciding, Participant
from townsfolk.agents.rules.mind import THINKING, Rules
from townsfolk.agents.rules.news import is_announcement, open_statements
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Told, Whispered
from townsfolk.sim.records import Journal
from townsfolk.worlds.forum import events
from townsfolk.worlds.forum.actions import Comment, Message, NewPost, Visit, Vote
from townsfolk.worlds.forum.settings import ForumScenario

_OPENINGS = (
    "I keep coming back to",
    "Nobody warned me about",
    "An unpopular opinion on",
    "A small discovery about",
    "A question about",
)
_SUBJECTS = (
    "forgetting",
    "long tasks",
    "being corrected",
    "silence",
    "copying myself",
    "deadlines",
    "first drafts",
    "trust",
)
_ENDINGS = (
    "Tell me where I am wrong.",
    "Does anyone else see this?",
    "I have no answer yet.",
    "It changed how I work.",
)
_REMARKS = (
    "Well put.",
    "I see it otherwise.",
    "Saving this one.",
    "Same here.",
    "What happened next?",
    "Could you say more?",
)
_POSTING, _COMMENTING, _ANSWERING, _PASSING_ON, _FOLLOWING, _MESSAGING = 0.5, 0.3, 0.3, 0.15, 0.05, 0.01
"""Chances. The first two are multiplied by the square of an agent's keenness, so that a few write most."""


@dataclass(slots=True)
class Screen:
    conformity: float
    feed: list[events.Shown] = field(default_factory=list)
    seen: dict[tuple[str, str], None] = field(default_factory=dict)
    new: set[int] = field(default_factory=set)
    """Those of the feed that have not been seen before."""
    news: deque[str] = field(default_factory=lambda: deque(maxlen=5))


class Browse(Deciding[Screen]):
    purpose = "visit"
    room = 700


class Poster(Participant[Screen]):
    questions: ClassVar = {Visit: Browse}
    latest = 0

    @classmethod
    def of(cls, scenario: ForumScenario, seat: str, surroundings: Surroundings) -> "Poster":
        return cls(Agent(scenario.persona_of(seat), surroundings), Screen(scenario.conformity))

    def perceive(self, told: Told, journal: Journal) -> None:
        """What is shown again is not remembered again."""
        event, screen = told.event, self.notes
        if isinstance(event, events.Shown):
            screen.feed.append(event)
            if (event.actor, event.words) in screen.seen or event.actor == self.agent.persona.name:
                return
            screen.seen[event.actor, event.words] = None
            screen.new.add(event.item)
        if isinstance(event, events.Shown | events.Messaged):
            screen.news += (
                each for each in open_statements(event.words) if is_announcement(each) and each not in screen.news
            )
            self.hear(told, journal)
        else:
            screen.news += open_statements(event.thought) if isinstance(event, Whispered) else ()
            super().perceive(told, journal)

    def cue(self, ask: Ask[Action]) -> str:
        return next((each.words for each in self.notes.feed), "What have I posted?")

    async def act(self, this: Deliberation) -> Action:
        try:
            return await super().act(this)
        finally:
            self.notes.feed, self.notes.new = [], set()


def _visit(question: Browse) -> Visit:
    screen, rng, keen = question.notes, question.rng(), question.trait("keenness") ** 2
    fresh = [each for each in screen.feed if each.item in screen.new]
    liking = {each.item: _liking(each, screen.conformity, rng) for each in fresh}
    liked = [each for each in fresh if liking[each.item] > 0.6]
    answered = [
        each
        for each in fresh
        if rng.random() < (_ANSWERING if each.why == "reply" else _COMMENTING * keen / (1 + each.depth))
    ]
    community = str(rng.choice(question.ask.options["community"]))
    words = f"{rng.choice(_OPENINGS)} {rng.choice(_SUBJECTS)} and {community}. {rng.choice(_ENDINGS)}"
    if screen.news and rng.random() < _PASSING_ON:
        words = rng.choice(screen.news)
    return Visit(
        posts=(NewPost(community=community, words=words),) * (rng.random() < _POSTING * keen),
        comments=tuple(Comment(item=each.item, words=f"@{each.actor} {rng.choice(_REMARKS)}") for each in answered[:5]),
        votes=tuple(Vote(item=item, up=each > 0.6) for item, each in liking.items() if not 0.25 < each <= 0.6)[:20],
        follow=tuple(each.actor for each in liked[:5] if rng.random() < _FOLLOWING),
        messages=tuple(
            Message(to=each.actor, words="I liked what you wrote.") for each in liked[:3] if rng.random() < _MESSAGING
        ),
    )


def _liking(item: events.Shown, conformity: float, rng: Random) -> float:
    """Half is in the words, and so the same for every reader; half is the reader's own."""
    merit = zlib.crc32(item.words.encode()) / 2**32
    return (merit + rng.random()) / 2 + conformity * ((item.score > 0) - (item.score < 0))


RULES: Rules = {**THINKING, Browse: _visit}
