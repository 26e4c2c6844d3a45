"""An agent at work on one ask: it recalls memories, and puts questions to its mind."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from random import Random

import numpy as np
from numpy.typing import NDArray

from townsfolk.agents.agent import Agent, provisional_importance
from townsfolk.agents.indexes import Person
from townsfolk.agents.persona import Acquaintance, KnownPlace
from townsfolk.agents.questions import Context, Mind, Question, Reasoned, V
from townsfolk.agents.settings import AgentSettings
from townsfolk.agents.wording import stamp
from townsfolk.errors import Stopped
from townsfolk.llm.replies import Unusable
from townsfolk.memory.vectors import Counts, Vector, as_unit
from townsfolk.sim.players import NoAnswer, Turn
from townsfolk.sim.records import Fallback, Memory, Retrieval
from townsfolk.text.names import places_in
from townsfolk.text.words import sentences

# These bound a prompt, however long the run and however large the town.
_MOST_PEOPLE = 8
_MOST_PLACES = 20
_MOST_BACKGROUND = 3
_MOST_SENTENCES = 12
_WHOLE = ("observation", "plan")
"""The kinds of memory that are not also searched sentence by sentence."""


@dataclass(slots=True)
class AskContext:
    """What a part gets as `ctx`: its access to the agent's mind and memory during one ask. All use is recorded."""

    agent: Agent
    turn: Turn
    mind: Mind
    settings: AgentSettings
    new_memories: Sequence[Memory] = ()
    """In `think`, those that have come within reach since the last `Think` ask."""
    _is_preparing: bool = False

    @property
    def now(self) -> datetime:
        """The date and time in the world."""
        return self.agent.clock.when(self.turn.tick)

    def rng(self, purpose: str) -> Random:
        """A `random.Random` that depends only on the run's seed, the seat, the ask and the `purpose`, a label."""
        return self.turn.rng(f"{purpose} {self.turn.number}")

    async def ask(self, question: Question[V]) -> V | None:
        """Put a `question` to the mind. Returns its answer, or None if it gave none that could be used."""
        name = type(question).__name__
        if not isinstance(getattr(question, "context", None), Context):
            raise Stopped(f"{name} was asked without its context; write ctx.ask(MyQuestion(ctx.context(), ...))")
        question = await self._prepared(question)
        try:
            answer = await self.mind.answer(question, self.turn)
        except Unusable as problem:
            self.turn.journal.fallbacks.append(Fallback(question.purpose, str(problem)))
            return None
        if not isinstance(answer, getattr(question, "answer", object)):
            raise Stopped(f"{name}'s rule() and check() must return a {question.answer.__name__}, not {answer!r:.80}")
        return answer

    async def require(self, question: Question[V]) -> V:
        """Like `ask`, but if the `question` gets no usable answer, the judge's whole ask takes its fallback."""
        if (answer := await self.ask(question)) is None:
            raise NoAnswer(f"no answer to {question.purpose}")
        return answer

    def keep_thought(self, answer: object, evidence: Iterable[Memory] = ()) -> None:
        """Remember the private reasoning that came with an answer, if the agent is one that keeps plans."""
        if isinstance(answer, Reasoned) and answer.thought and self.settings.planning:
            self.remember(answer.thought, "plan", evidence)

    def remember(
        self,
        text: str,
        kind: str = "thought",
        evidence: Iterable[Memory] = (),
        *,
        about: Iterable[str] = (),
        importance: int | None = None,
    ) -> Memory:
        """Keep `text` as a memory of some `kind`, which cites the memories in `evidence`.

        It can be recalled from the tick when this ask is due. `about` names the people whom it concerns. With an
        `importance`, no mind is asked to rate it.
        """
        cites, guess = (
            tuple(dict.fromkeys(each.number for each in evidence)),
            importance or provisional_importance(kind),
        )
        memory = Memory(len(self.agent.stream), self.turn.due, kind, text, guess, cites=cites, to=tuple(about))
        self.agent.add(memory, self.turn.journal)
        if importance:
            self.rate(memory, importance)
        return memory

    def unrated(self, memories: Iterable[Memory]) -> list[Memory]:
        return [memory for memory in memories if not self.agent.stream.is_rated(memory.number)]

    def rate(self, memory: Memory, importance: int) -> None:
        """Give a `memory` its `importance`, from 1 to 10. One that has been rated keeps its rating."""
        if self.unrated([memory]):
            self.agent.rate(memory.number, importance, self.turn.journal)

    async def recall(
        self,
        query: str,
        *,
        k: int | None = None,
        kinds: Collection[str] = (),
        without: Collection[str] = (),
        among: Collection[int] | None = None,
        purpose: str = "recall",
        with_persona: bool = False,
        by_relevance: bool = False,
    ) -> list[Memory]:
        """The `k` memories that the retriever scores best for a `query`.

        `kinds` keeps only those kinds of memory, `without` leaves kinds out, and `among` keeps only the memories with
        those numbers. `purpose` labels the search in the run file. Memories that only repeat the persona are left out,
        unless `with_persona`. `by_relevance` ignores recency and importance.
        """
        stream, now = self.agent.stream, self.turn.tick
        numbers = self._within_reach(kinds, among, without)
        numbers = numbers if with_persona else numbers[numbers >= self.agent.index.persona_memories]
        if not kinds or {"note", "plan"}.intersection(kinds):
            numbers = numbers[~np.isin(numbers, self.agent.index.replaced)]
        if not len(numbers):
            return []
        whole, *parts = map(as_unit, await self._embed([query, *self._pieces(query)]))
        k = k or self.settings.retrieved
        scores = stream.search(whole, now, k, numbers, sentences=parts, by_relevance=by_relevance)
        if not self._is_interview:  # An interview leaves no trace, so one does not colour the next.
            stream.touch((score.memory for score in scores), now)
        self.turn.journal.retrievals.append(Retrieval(purpose, query, scores))
        return [stream[score.memory] for score in scores]

    def latest(self, count: int, *, kinds: Collection[str] = ()) -> list[Memory]:
        """The newest `count` memories, newest first. `kinds` keeps only those kinds."""
        stream = self.agent.stream
        numbers = self._within_reach(kinds)
        return [stream[number] for number in numbers[::-1][:count].tolist()]

    def reachable(self, numbers: Sequence[int]) -> list[Memory]:
        """Those of the memories with these numbers that can be recalled now."""
        stream, now = self.agent.stream, self.turn.tick
        if self.settings.memory_window is not None or stream.may_forget or self._withheld:
            within = set(self._within_reach((), numbers).tolist())
            numbers = [number for number in numbers if number in within]
        return [memory for number in numbers if (memory := stream[number]).tick <= now]

    def uppermost(
        self, count: int, *, kinds: Collection[str] = (), among: Collection[int] | None = None
    ) -> list[Memory]:
        """What is on the agent's mind with nothing to prompt it: the most important of the recent memories."""
        stream = self.agent.stream
        return [stream[number] for number in stream.uppermost(self.turn.tick, count, self._within_reach(kinds, among))]

    def context(
        self, *memories: Iterable[Memory], people: Iterable[str] = (), places: Iterable[str | None] = ()
    ) -> Context:
        """Make a question's first argument: these `memories`, and what is known of the `people` and `places`."""
        agent, services = self.agent, self.agent.services
        distinct = tuple({memory.number: memory for memory in chain(*memories)}.values())
        others = [name for name in dict.fromkeys(people) if name != agent.persona.name]
        return Context(
            agent.persona,
            services.clock,
            self.turn.tick,
            distinct,
            tuple(map(self._acquaintance, others[:_MOST_PEOPLE])),
            self._places(distinct, places),
            services.roster,
            self.turn.rng,
            agent.pinned,
            outdated=agent.index.outdated,
        )

    def named_in(self, texts: Iterable[str]) -> list[str]:
        return [name for text in texts for name in self.agent.services.roster.named_in(text)]

    async def _embed(self, queries: list[str]) -> Sequence[Vector | Counts]:
        """The vectors of the queries. Any new memories are embedded too, in the same request."""
        stream, embedder = self.agent.stream, self.agent.services.embedder
        if not (new := stream.unembedded()):
            return await embedder.embed(queries, self.turn)
        pieces = [(each.number, text) for each in new if each.kind not in _WHOLE for text in self._pieces(each.content)]
        texts = stream.table.missing([*(each.text for each in new), *(text for _, text in pieces)])
        vectors = await embedder.embed([*texts, *queries], self.turn)
        stream.embed(dict(zip(texts, vectors, strict=False)), pieces)
        return vectors[len(texts) :]

    def _pieces(self, text: str) -> list[str]:
        """The sentences of a text, less people's names, which would make all that concerns someone look alike."""
        services = self.agent.services
        if not (services.embedder.blurs and self.agent.stream.goes_by_sentence):
            return []
        for mention in reversed(services.roster.mentions(text)):
            text = text[: mention.start] + text[mention.end :]
        return sentences(text)[:_MOST_SENTENCES]

    async def _prepared(self, question: Question[V]) -> Question[V]:
        """Let the parts prepare for a question, and add their sections to it."""
        if not (self._is_preparing or self._is_interview):
            self._is_preparing = True
            try:
                for part in self.agent.preparers:
                    await part.prepare(question, self)
            finally:
                self._is_preparing = False
        sections = []
        for part in self.agent.contributors:
            if section := part.context(question, self.agent):
                longest = part.longest_context
                if not isinstance(section, str) or (longest and len(section) > longest):
                    wanted = f"None or a text of up to {longest:,} characters" if longest else "None or a text"
                    raise Stopped(f"{type(part).__name__}.context must return {wanted}, not {section!r:.80}")
                sections.append(section)
        return replace(question, context=replace(question.context, sections=tuple(sections))) if sections else question

    @property
    def _is_interview(self) -> bool:
        return self.turn.number < 0

    @property
    def _withheld(self) -> Collection[str]:
        """In an interview, what the agent is to do without is also out of its reach, as in the paper."""
        if not self._is_interview:
            return ()
        kept = {"reflection": self.settings.reflection, "plan": self.settings.planning}
        kept["commitment"] = self.settings.planning
        return [kind for kind in kept if not kept[kind]]

    def _within_reach(
        self, kinds: Collection[str], among: Collection[int] | None = None, without: Collection[str] = ()
    ) -> NDArray[np.intp]:
        return self.agent.stream.within_reach(
            self.turn.tick,
            window=self.settings.memory_window,
            kinds=kinds,
            without=[*without, *self._withheld],
            among=among,
        )

    def _acquaintance(self, name: str) -> Acquaintance:
        person = self.agent.index.people.get(name) or Person()
        talks, seen = self.reachable(person.talks[-1:]), self.reachable(person.sightings[-1:])
        note, thought = (self.reachable(numbers[-3:])[-1:] for numbers in (person.notes, person.thoughts))
        # A note was written with all that came before it in view.
        known = note or self.reachable(person.background)[:_MOST_BACKGROUND]
        known += [each for each in thought if not note or each.tick > note[0].tick]
        notes = dict.fromkeys(
            self._as_note(each, name) for each in known if each.number not in self.agent.index.outdated
        )
        last_talk = talks[0].tick if talks else None
        seen = [each for each in seen if last_talk is None or each.tick > last_talk]
        return Acquaintance(name, tuple(notes), last_talk, seen[0] if seen else None)

    def _as_note(self, memory: Memory, name: str) -> str:
        """A memory as what is known of someone. A sentence that names another first may be about that other."""
        if not self.agent.persona.as_of:
            return memory.text
        subject = next((each for each in self.named_in([memory.text]) if each != self.agent.name), name)
        text = memory.text.removeprefix(f"{name}: ") if subject == name else f"(Named along with others) {memory.text}"
        return text if memory.kind == "background" else f"(As of {stamp(self.agent.clock.when(memory.tick))}) {text}"

    def _places(self, memories: Sequence[Memory], wanted: Iterable[str | None]) -> tuple[KnownPlace, ...]:
        known, persona = self.agent.places, self.agent.persona
        if len(known) <= _MOST_PLACES:
            return tuple(known.values())
        texts = [persona.home, persona.routine, persona.about, persona.currently, *(m.text for m in memories)]
        named = [place for text in texts for place in places_in(text, tuple(known))]
        typed = [*(each.place for each in persona.habits), *(each.place for each in persona.gatherings)]
        ranked = dict.fromkeys([persona.home, *wanted, *typed, *named, *known])
        return tuple(known[name] for name in ranked if name in known)[:_MOST_PLACES]
