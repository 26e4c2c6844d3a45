"""Answering an ask with one question to the mind: in a world's own words, or from the ask's fields."""

from collections.abc import Mapping
from functools import cache
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import create_model

from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Question, Reasoned
from townsfolk.agents.wording import describe_fields, in_words, question_for
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.values import Value

N = TypeVar("N")

_LATEST = 20
"""How many of the newest memories the question for any ask has before it."""


@cache
def reasoned(action: type[Action]) -> type[Any]:
    """An action, with a private thought before it."""
    return create_model(action.__name__, __base__=(action, Reasoned))


def as_action(answer: Value, action: type[Action]) -> Action:
    """An answer without its private fields, such as its thought and its notes."""
    return action(**{name: value for name, value in answer if name in action.model_fields})


async def decide(ctx: AskContext, question: Question[Any]) -> Action:
    """The mind's answer as the action that was asked for. Its thought is kept as a memory."""
    answer = await ctx.require(question)
    if type(answer) is (action := ctx.turn.ask.action):
        return answer
    ctx.keep_thought(answer)
    return as_action(answer, action)


class Deciding(Question[Any], Generic[N]):
    """What is the answer to this ask? `notes` are what the agent keeps outside its memory stream."""

    ask: Ask[Action]
    notes: N

    @property
    def about(self) -> Any:
        return self.ask.about

    @property
    def fields(self) -> list[tuple[str, str, list[str]]]:
        """Without the thought, which the template asks for in its own words."""
        return describe_fields(self.ask.action, self.ask.options)

    def form(self) -> AnswerSchema[Any]:
        return AnswerSchema(reasoned(self.ask.action), self.ask.options)

    def rng(self, purpose: str = "") -> Random:
        return self.context.rng(f"{self.purpose} {purpose}", None)

    def trait(self, name: str) -> float:
        """From 0 to 1, and the same for a seat throughout a run."""
        return self.context.rng(f"trait {name}", 0).random()


class Acting(Part, Generic[N]):
    """A world's part that has one kind of question for each kind of ask, and notes that it takes from the events."""

    questions: ClassVar[Mapping[type[Action], type[Deciding[Any]]]]
    latest: ClassVar[int] = 8
    """How many of the newest memories a question has before it."""

    def __init__(self, notes: N) -> None:
        self.notes = notes

    def query(self, ask: Ask[Action]) -> str:
        """What to search the memory for; or nothing."""
        return ""

    async def act(self, ctx: AskContext) -> Action | None:
        ask = ctx.turn.ask
        if (question := self.questions.get(ask.action)) is None:
            return None
        recalled = await ctx.recall(query, purpose=question.purpose) if (query := self.query(ask)) else []
        return await decide(ctx, question(ctx.context(ctx.latest(self.latest), recalled), ask, self.notes))


class AnyAsk(Deciding[None]):
    """The question for an ask that no part answers. It goes by how the ask describes itself."""

    purpose = "action"

    @property
    def situation(self) -> str:
        return in_words(self.about)

    def rule(self) -> Action:
        return self.ask.random_action(self.rng(self.ask.action.kind))


async def answer_any_ask(ctx: AskContext) -> Action:
    ask, pinned = ctx.turn.ask, {each.text for each in ctx.agent.pinned}
    query = " ".join([in_words(ask.about), *(question_for(*each) for each in ask.action.model_fields.items())])
    memories = [*ctx.latest(_LATEST), *await ctx.recall(query, purpose=AnyAsk.purpose)]
    return await decide(ctx, AnyAsk(ctx.context(each for each in memories if each.text not in pinned), ask, None))
