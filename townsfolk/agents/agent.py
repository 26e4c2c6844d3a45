"""A generative agent: a persona, a memory stream, and the list of parts that work on them."""

import json
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from townsfolk.agents.indexes import MemoryIndex
from townsfolk.agents.parts import Part, storable_state
from townsfolk.agents.persona import KnownPlace, Persona, Pinned
from townsfolk.errors import BadInput
from townsfolk.files.components import is_stock
from townsfolk.memory.embedders import Embedder
from townsfolk.memory.retrieval import Retriever
from townsfolk.memory.stream import MemoryStream
from townsfolk.memory.vectors import VectorTable
from townsfolk.sim.clock import Clock
from townsfolk.sim.events import Recalled, Told
from townsfolk.sim.records import Journal, Memory
from townsfolk.text.names import Roster
from townsfolk.text.words import as_json

P = TypeVar("P", bound=Part)

_PROVISIONAL = {"observation": 2, "plan": 3, "reflection": 6, "whisper": 8}
_USUAL_IMPORTANCE = 4
"""A memory's importance until it is rated goes by its kind."""


@dataclass(frozen=True, slots=True)
class AgentServices:
    """What all the agents of a run share. None of it is any seat's secret."""

    clock: Clock
    roster: Roster
    embedder: Embedder
    vectors: VectorTable = field(default_factory=VectorTable)


class AgentPast(NamedTuple):
    """What a run file holds of an agent, up to some moment."""

    events: Sequence[Told]
    memories: Iterable[tuple[Memory, int]]
    """Each with the number of events that the agent had observed when it was made."""
    ratings: Iterable[tuple[int, int]]
    retrievals: Iterable[tuple[Sequence[int], int]]
    """The numbers of the memories that each retrieval brought, and its tick."""
    states: Mapping[str, Mapping[str, str]]
    """The latest values as JSON, by part and field."""


class Agent:
    """A generative agent: a `persona`, a memory stream and a list of parts. It also has a `name` and a `clock`."""

    def __init__(self, persona: Persona, parts: Sequence[Part], retriever: Retriever, services: AgentServices) -> None:
        self.persona = persona
        self.parts = tuple(parts)
        self.services = services
        self.name = persona.name
        self.clock = services.clock
        self.stream = MemoryStream(retriever, services.clock.tick_seconds, services.vectors)
        self.index = MemoryIndex(self)
        self.places: dict[str, KnownPlace] = {}
        self.pinned: tuple[Pinned, ...] = ()
        self.is_loading = False
        """True while the past is observed again. Its memories come from the run file, so `remember` does nothing."""
        self._events_seen = 0
        self._observing: tuple[Told, Journal] | None = None
        self._observers, self._listeners = self.parts_with("observe"), self.parts_with("remembered")
        self.preparers, self.contributors = self.parts_with("prepare"), self.parts_with("context")
        self._by_class: dict[type, Any] = {}
        self._stored: dict[Part, dict[str, str]] = {}
        """For each part with a state, its fields as JSON."""
        self._snapshots: dict[Part, dict[str, object]] = {part: {} for part in self.parts if is_stock(part)}
        for part in self.parts:
            part.state = part.State()
            if part.State.model_fields:
                self._stored[part] = {}
            part.begin(self)

    def part(self, kind: type[P]) -> P | None:
        """The agent's part of the class `kind`, or None if it has none."""
        if kind not in self._by_class:
            self._by_class[kind] = next((part for part in self.parts if isinstance(part, kind)), None)
        found: P | None = self._by_class[kind]
        return found

    def parts_with(self, method: str) -> list[Part]:
        """The parts that override a method."""
        return [part for part in self.parts if getattr(type(part), method) is not getattr(Part, method)]

    def observe(self, events: Iterable[Told], journal: Journal) -> None:
        """Pass to the parts those of the events that they have not had yet."""
        for told in events:
            if told.number >= self._events_seen:
                self._events_seen, self._observing = told.number + 1, (told, journal)
                for part in self._observers:
                    part.observe(told, self)
        self._observing = None

    def remember(
        self,
        text: str,
        kind: str = "observation",
        *,
        source: str | None = None,
        to: Sequence[str] = (),
        words: str | None = None,
        importance: int | None = None,
    ) -> None:
        """Inside `Part.observe`, keep `text` as a memory of the event, of some `kind`.

        For speech, `source` said the `words` to those in `to`. With an `importance`, no mind is asked to rate it.
        """
        if self._observing is None:
            raise RuntimeError("agent.remember is for a part's observe; elsewhere, use ctx.remember")
        if not self.is_loading:
            told, journal = self._observing
            text = sys.intern(str(text))  # All who witness an event then share one copy.
            number, guess = len(self.stream), importance or provisional_importance(kind)
            self.add(Memory(number, told.tick, kind, text, guess, told.number, source, (), tuple(to), words), journal)
            if importance:
                self.rate(number, importance, journal)

    def rate(self, number: int, importance: int, journal: Journal) -> None:
        if not 1 <= importance <= 10:
            raise ValueError(f"an importance is from 1 to 10, not {importance}")
        self.stream.rate(number, int(importance))
        self.index.rated(self.stream[number], importance)
        journal.ratings.append((number, int(importance)))

    def inherit(self, old: Recalled) -> None:
        """Inside `Part.observe`, keep a memory from before the run. Its tick is negative, so that its date is true."""
        if self._observing and not self.is_loading:
            told, journal = self._observing
            number, tick = len(self.stream), min(self.clock.tick_at(old.time), -1)
            cites = tuple(each for each in old.cites if 0 <= each < number)
            provenance = told.number, old.source, cites, old.to, old.words
            self.add(Memory(number, tick, old.sort, old.text, old.importance, *provenance), journal)

    def pin(self, told: Told) -> None:
        """Keep the event in `told` at the top of every prompt. It replaces any earlier one of its kind."""
        kind = told.event.kind
        kept = (each for each in self.pinned if each.kind != kind or each.tick == told.tick)
        self.pinned = (*kept, Pinned(told.tick, kind, told.event.describe()))

    def add(self, memory: Memory, journal: Journal) -> None:
        journal.memories.append(memory)
        self.stream.add(memory)
        self.index.add(memory)
        for part in self._listeners:
            part.remembered(memory, self)

    def store_states(self, journal: Journal) -> None:
        """Note in the journal each field of a part's state that has changed since the last call."""
        for part, stored in self._stored.items():
            if (before := self._snapshots.get(part)) is None:
                fields = storable_state(part)
            elif before == (now := vars(part.state)):
                continue
            else:
                changed = {name for name, value in now.items() if name not in before or before[name] != value}
                before |= {name: _snapshot(now[name]) for name in changed}
                fields = part.state.model_dump(mode="json", include=changed)
            for name, value in fields.items():
                if stored.get(name) != (text := as_json(value)):
                    stored[name] = journal.states[part.name, name] = text

    def load(self, past: AgentPast) -> None:
        """Bring a new agent to where it was. A part with no stored state keeps what it makes of the past."""
        self.is_loading, unrecorded = True, Journal()
        for memory, events_seen in past.memories:
            if events_seen > self._events_seen:
                self.observe(past.events[self._events_seen : events_seen], unrecorded)
            self.add(memory, unrecorded)
        self.observe(past.events[self._events_seen :], unrecorded)
        self.is_loading = False
        for number, importance in past.ratings:
            self.rate(number, importance, unrecorded)
        for numbers, tick in past.retrievals:
            self.stream.touch(numbers, tick)
        for part in self._stored:
            if part.name in past.states:
                self._load_state(part, past.states[part.name])

    def _load_state(self, part: Part, fields: Mapping[str, str]) -> None:
        self._stored[part] = dict(fields)
        try:
            part.state = part.State.model_validate_json(json.dumps({k: json.loads(v) for k, v in fields.items()}))
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(
                f"{self.name}'s stored {part.name}.{first['loc'][0]} does not fit the part's State ({first['msg']}); "
                "give the field its old type, or a new name"
            ) from None


def _snapshot(value: object) -> object:
    """Something that equals a value only until that changes. It shares what is frozen, so comparing is quick."""
    if isinstance(value, list):
        return list(map(_snapshot, value))
    if isinstance(value, dict):
        return {key: _snapshot(each) for key, each in value.items()}
    # Any other mutable value gets a stand-in that equals nothing, so it is always compared by its JSON.
    return value if isinstance(value, Hashable) else object()


def provisional_importance(kind: str) -> int:
    return _PROVISIONAL.get(kind, _USUAL_IMPORTANCE)
