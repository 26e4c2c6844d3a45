"""The interface between an agent and its mind: typed questions, each with a typed answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from random import Random
from typing import Annotated, Any, ClassVar, Generic, Protocol, Self, TypeVar, dataclass_transform

from pydantic import Field, ValidationError

from townsfolk.agents.persona import Acquaintance, KnownPlace, Persona, Pinned
from townsfolk.agents.wording import clip, describe_fields, stamp
from townsfolk.llm.replies import Unusable
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Options, draw
from townsfolk.sim.clock import Clock
from townsfolk.sim.players import Turn
from townsfolk.sim.records import Memory
from townsfolk.sim.values import Line, Value, snake_case
from townsfolk.text.names import Roster
from townsfolk.text.times import spoken_date

V = TypeVar("V", bound=Value)

Sentence = Annotated[Line, Field(min_length=1, max_length=1000)]


@dataclass(frozen=True, slots=True)
class Context:
    """What a mind may draw on. Memories are in order of priority: a shorter prompt keeps the first."""

    persona: Persona
    clock: Clock
    tick: int
    memories: tuple[Memory, ...]
    people: tuple[Acquaintance, ...]
    places: tuple[KnownPlace, ...]
    roster: Roster
    rng: Callable[[str, int | None], Random]
    pinned: tuple[Pinned, ...] = ()
    sections: tuple[str, ...] = ()
    """What the agent's parts add to the prompt."""
    outdated: Mapping[int, str] = field(default_factory=dict)
    """By number, the wording of memories of what is no longer so."""

    def line(self, memory: Memory, longest: int = 500) -> str:
        """A memory as a prompt shows it: with its time, and cut short if need be."""
        when = self.clock.when(memory.tick)
        label = stamp(when) if (self.now - when).days < 6 else spoken_date(when.date())
        text = clip(self.outdated.get(memory.number, memory.text), longest)
        if memory.kind == "background":  # In a life that goes on, even that may be out of date.
            return f"[before {label}] {text}" if self.persona.as_of else text
        return f"[{label}] {text}"

    @property
    def now(self) -> datetime:
        return self.clock.when(self.tick)

    @property
    def place_names(self) -> tuple[str, ...]:
        return tuple(place.name for place in self.places)


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Question(Generic[V]):
    """What a part asks a model or the rules. A subclass's annotated attributes are its arguments, after the context."""

    purpose: ClassVar[str]
    """Names its calls in the run file and its key under `[minds]`. By default, its class's name in snake case."""
    answer: ClassVar[type[Any]]
    """The `Value` that it wants back."""
    template: ClassVar[str | None] = None
    """The wording, in Jinja. The answer's fields and the memories go before it.

    Without one, the whole prompt is the template file that is named after the purpose.
    """
    system: ClassVar[str] = "system"
    """The template of its system prompt, which gets only the persona."""
    max_tokens: ClassVar[int] = 500
    """The most tokens that the reply may take."""

    context: Context

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.template and not hasattr(cls, "purpose"):
            cls.purpose = snake_case(cls.__name__)
        dataclass(frozen=True)(cls)

    @property
    def fields(self) -> list[tuple[str, str, list[str]]]:
        """Those of the answer: each one's path, description and options."""
        form = self.form()
        return describe_fields(form.answer, form.options)

    def choices(self) -> Options:
        """The legal values of fields of the answer, by name."""
        return {}

    def form(self) -> AnswerSchema[V]:
        return AnswerSchema(self.answer, self.choices())

    def rule(self) -> V:
        """The rule mind's answer. By default it is drawn at random."""
        form = self.form()
        try:
            return draw(form.answer, form.options, self.context.rng(self.purpose, None))
        except ValidationError:
            raise Unusable(f"{type(self).__name__} has no rule, and no answer could be drawn") from None

    def check(self, answer: V) -> V:
        """Return the `answer`, corrected if need be. It is called with each answer that has the right form."""
        return answer

    def shorter(self) -> Self:
        kept = self.context.memories[: (len(self.context.memories) + 1) // 2]
        return replace(self, context=replace(self.context, memories=kept))


class Mind(Protocol):
    @property
    def needs_io(self) -> bool: ...

    async def answer(self, question: Question[V], turn: Turn) -> V:
        """Raises `Unusable` if it finds no answer."""


class Reasoned(Value):
    thought: Line = Field(default="", max_length=1000)
    """Private: it goes into the thinker's memory, and to nobody else."""


class Ratings(Value):
    ratings: tuple[Annotated[int, Field(ge=1, le=10)], ...]


class Rate(Question[Ratings]):
    """How important is each of the memories?"""

    purpose = "importance"
    max_tokens = 700

    def form(self) -> AnswerSchema[Ratings]:
        return AnswerSchema(Ratings, lengths={"ratings": len(self.context.memories)})


class Topics(Value):
    questions: tuple[Sentence, ...] = Field(min_length=1, max_length=10)


class Focus(Question[Topics]):
    """What do the latest memories give most cause to think about?"""

    purpose = "focus"
    max_tokens = 250

    count: int

    def form(self) -> AnswerSchema[Topics]:
        return AnswerSchema(Topics)

    def check(self, answer: Topics) -> Topics:
        return Topics(questions=tuple(dict.fromkeys(answer.questions))[: self.count])


class Insight(Value):
    insight: Sentence
    evidence: tuple[int, ...] = Field(min_length=1, max_length=12)
    """Positions in the question's memories, from 1."""


class Insights(Value):
    insights: tuple[Insight, ...] = Field(max_length=20)


class Reflect(Question[Insights]):
    """What follows from the memories, and from which of them?"""

    purpose = "reflection"
    max_tokens = 600

    questions: tuple[str, ...]
    count: int

    def form(self) -> AnswerSchema[Insights]:
        return AnswerSchema(Insights, {"evidence": tuple(range(1, len(self.context.memories) + 1))})

    def check(self, answer: Insights) -> Insights:
        distinct = {each.insight: each for each in answer.insights}
        return Insights(insights=tuple(distinct.values())[: self.count])


class Reply(Value):
    answer: Annotated[Line, Field(min_length=1, max_length=4000)]


class Interview(Question[Reply]):
    """A question from outside the world."""

    purpose = "interview"
    max_tokens = 400

    question: str

    def form(self) -> AnswerSchema[Reply]:
        return AnswerSchema(Reply)

    def check(self, answer: Reply) -> Reply:
        require_words(answer.answer, "answer")
        return answer


def require_words(text: str, name: str) -> None:
    """Small models copy the dots of an example, and those are not something that anyone said or did."""
    if not any(character.isalnum() for character in text):
        raise Unusable(f"{name} had no words in it")
