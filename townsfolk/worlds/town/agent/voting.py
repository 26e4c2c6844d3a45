"""A resident as a voter: keeping a poll in mind, going to it, and choosing."""

from collections import Counter
from typing import Any

from townsfolk.agents.agent import Agent
from townsfolk.agents.answering import Deciding
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Question, Reasoned
from townsfolk.agents.rules.character import Tie, tie_to
from townsfolk.agents.rules.mind import Rules
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.text.words import quoted, sentences, terms
from townsfolk.worlds.town.agent.planning import Planning
from townsfolk.worlds.town.agent.plans import NamingPeople
from townsfolk.worlds.town.agent.senses import TELLING
from townsfolk.worlds.town.polls import Ballot, BallotCast, PollCalled, PollClosed, PollVisit

_LONGEST_REMINDER = 2000
_NO_ACTIVITY = "Voters are asked about their vote separately. So never write voting as an activity or a commitment."
"""For questions that plan. A step that was called voting would be remembered as a vote."""
_HEARD = ("background", "whisper", "conversation")
_LOYALTY: dict[Tie, int] = {"family": 4, "close": 3, "known": 1, "stranger": 0, "hostile": -4}
_AGAINST = frozenset(terms("not never no nobody against oppose dislike hate distrust bad worse waste wrong lied liar"))


class Vote(Ballot, Reasoned):
    replan: bool = False
    """Whether the plan or the diary still has the resident vote later."""


class ChooseVisit(Deciding[None]):
    """When do you go to the polling place?"""

    purpose = "poll_visit"
    max_tokens = 250


class ChooseBallot(Deciding[None]):
    """What do you vote for?"""

    purpose = "ballot"
    max_tokens = 300

    def form(self) -> AnswerSchema[Any]:
        return AnswerSchema(Vote, self.ask.options)


class Voting(Part):
    def begin(self, agent: Agent) -> None:
        self._reminders: dict[str, str] = {}
        """For each poll that has not closed, its notice, and then what the resident did in it."""

    def observe(self, told: Told, agent: Agent) -> None:
        match event := told.event:
            case PollCalled() | BallotCast():
                self._reminders[event.poll] = event.describe()
            case PollClosed():
                self._reminders.pop(event.poll, None)

    def context(self, question: Question[Any], agent: Agent) -> str | None:
        if question.purpose in ("importance", "focus", ChooseVisit.purpose, ChooseBallot.purpose):
            return None
        reminders = list(self._reminders.values())
        while len("\n".join(reminders)) > _LONGEST_REMINDER:
            reminders.pop()
        if reminders and isinstance(question, NamingPeople):
            reminders.append(_NO_ACTIVITY)
        return "\n".join(reminders)

    async def act(self, ctx: AskContext) -> Action | None:
        ask = ctx.turn.ask
        if not isinstance(poll := ask.about, PollCalled):
            return None
        recalled = [await ctx.recall(poll.question, kinds=TELLING, purpose="ballot")]
        for choice in poll.choices:
            recalled.append(await ctx.recall(choice, k=5, kinds=_HEARD, by_relevance=True, purpose="ballot"))
        context = ctx.context(*recalled, ctx.latest(3), people=ctx.named_in(poll.choices))
        answer = await ctx.require((ChooseBallot if ask.action is Ballot else ChooseVisit)(context, ask, None))
        if thought := getattr(answer, "thought", ""):
            ctx.remember(f"Of the vote on {quoted(poll.question)} you thought: {thought}", importance=3)
        if isinstance(answer, Vote) and answer.replan and (planning := ctx.agent.part(Planning)):
            planning.reconsider(ctx.remember(f"You filled in your ballot on {quoted(poll.question)}", importance=3))
        return Ballot(choice=answer.choice) if ask.action is Ballot else PollVisit(at=answer.at)


def vote(question: Deciding[None]) -> Ballot:
    """On rules: what has been spoken of best, or the candidate to whom one is closest. With no leaning, nothing."""
    context, poll = question.context, question.about
    persona, scores = context.persona, Counter(dict.fromkeys(poll.choices, 0))
    if persona.name in scores:
        return Ballot(choice=persona.name)
    own = [(text, "background", None) for text in (persona.about, persona.currently)]
    heard = [(m.content, m.kind, m.source) for m in context.memories if m.kind in _HEARD and m.source != persona.name]
    for statement, kind, source in {(each, kind, by) for text, kind, by in [*own, *heard] for each in sentences(text)}:
        # What one thinks oneself counts double.
        weight = (1 if source else 2) * (1 if _AGAINST.isdisjoint(terms(statement)) else -1)
        scores.update(dict.fromkeys(_spoken_of(statement, kind, source, question), weight))
    for person in context.people:
        if person.name in scores:
            scores[person.name] += _LOYALTY[tie_to(person.name, context)]
    best = [choice for choice, score in scores.items() if score == max(scores.values())]
    return Ballot(choice=question.rng().choice(best) if any(scores.values()) else None)


def visit(question: ChooseVisit) -> PollVisit:
    """On rules: whoever has a leaning goes, at one of the times at which they are up."""
    if vote(question).choice is None:
        return PollVisit()
    first, *later = (str(time) for time in question.ask.options["at"] if time)
    by_day = [time for time in later if "08:00" <= time[-5:] <= "20:00"]
    return PollVisit(at=question.rng().choice([first, *by_day]))


def _spoken_of(statement: str, kind: str, source: str | None, question: Deciding[None]) -> list[str]:
    """The choices that a statement names. One on the matter of the poll also speaks of yes, or of its speaker."""
    poll, said, roster = question.about, set(terms(statement)), question.context.roster
    matter = set(terms(poll.question))
    is_on_the_matter = len(said & matter) >= max(min(2, len(matter) - 1), 1)
    # What one has always known of a candidate is counted as a tie.
    named = set() if kind == "background" else set(roster.named_in(statement)) - {source}
    named |= {*roster.named_in(statement), source or ""} if is_on_the_matter else set()
    words = {choice: set(terms(choice)) - _AGAINST for choice in poll.choices if not roster.named_in(choice)}
    return [
        choice
        for choice in poll.choices
        if choice in named
        or (is_on_the_matter if choice.lower() == "yes" else words.get(choice) and words[choice] <= said)
    ]


RULES: Rules = {ChooseVisit: visit, ChooseBallot: vote}
