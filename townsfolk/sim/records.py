"""What a run leaves behind, and the protocols of whatever keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Event

Outcome = Literal["answered", "cut_off", "refused", "too_long", "failed", "lost"]
"""A `failed` request brought no answer. Nor did a `lost` one, but it may have been billed, and counts as if it was."""


@dataclass(frozen=True, slots=True)
class Memory:
    """One memory of an agent: its `text`, the `tick` when it was made, and where it came from.

    Each agent numbers its own memories and events.
    """

    number: int
    tick: int
    kind: str
    """Such as background, whisper, observation, conversation, plan or reflection. A part may use others."""
    text: str
    importance: int
    """From 1 to 10, as first guessed from its kind. A rating replaces it later."""
    event: int | None = None
    source: str | None = None
    """Who said it."""
    cites: tuple[int, ...] = ()
    to: tuple[str, ...] = ()
    """To whom it was said, where that was someone in particular; or whom a thought is about."""
    words: str | None = None
    """What was said, if it is a memory of speech or of a message."""

    @property
    def content(self) -> str:
        """What was said, or else the whole text."""
        return self.text if self.words is None else self.words

    @property
    def talkers(self) -> tuple[str, ...]:
        """Who spoke, and who was spoken to."""
        return () if self.source is None else (self.source, *self.to)


class Score(NamedTuple):
    """Why a memory was retrieved: the three scaled terms and their weighted sum."""

    memory: int
    recency: float
    importance: float
    relevance: float
    total: float


@dataclass(frozen=True, slots=True)
class Retrieval:
    purpose: str
    query: str
    scores: tuple[Score, ...]


@dataclass(frozen=True, slots=True)
class Fallback:
    purpose: str
    reason: str


@dataclass(slots=True)
class Journal:
    """What went on inside a player during one ask. It is recorded, and told to no seat."""

    memories: list[Memory] = field(default_factory=list)
    ratings: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of a memory's number and its importance."""
    retrievals: list[Retrieval] = field(default_factory=list)
    fallbacks: list[Fallback] = field(default_factory=list)
    states: dict[tuple[str, str], str] = field(default_factory=dict)
    """The fields of an agent's state that changed, as JSON, by part and field."""
    output_tokens: int = 0
    heard: list[str] = field(default_factory=list)
    """Transcripts of what a person spoke."""


class Telling(NamedTuple):
    tick: int
    event: Event
    audience: tuple[str, ...]


class AskRecord(NamedTuple):
    seat: str
    number: int
    tick: int
    ask: Ask[Action]
    action: Action
    journal: Journal


@dataclass(slots=True)
class TickRecord:
    """All that one tick added to a run."""

    tick: int
    events: list[Telling] = field(default_factory=list)
    asks: list[AskRecord] = field(default_factory=list)
    withdrawn: list[tuple[str, int]] = field(default_factory=list)
    """Seats and numbers of the asks whose actions were dropped."""
    last_memories: list[tuple[str, Memory]] = field(default_factory=list)
    """At the end of a run, what each seat made of the events since its last ask."""


class CallKey(NamedTuple):
    seat: str
    ask: int
    call: int
    attempt: int


@dataclass(frozen=True, slots=True)
class Call:
    """One answer from outside the run, and what it cost."""

    key: CallKey
    tick: int
    purpose: str
    prompt_hash: str
    """A hash of all that the answerer was given, before any adaptation to an endpoint."""
    reply: str
    outcome: Outcome = "answered"
    model: str = ""
    """The model that answered, in the endpoint's own words."""
    request: str = ""
    """What was really sent, as JSON."""
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """Whether the tokens are our estimate, because the endpoint gave no count."""
    cost: float | None = None
    seconds: float = 0.0


class Store(Protocol):
    """Where the engine puts each finished tick."""

    def add(self, record: TickRecord) -> None: ...


class Answers(Protocol):
    """Where outside answers are kept, so that none is bought twice."""

    def find(self, key: CallKey, prompt_hash: str) -> Call | None: ...

    def keep(self, call: Call) -> None:
        """Start storing an answer, without waiting for the disk."""

    async def wait_until_stored(self, but: int) -> None:
        """Return once no more than so many answers are still on their way to the disk."""

    def find_vector(self, text: str) -> Any | None:
        """A learned embedder's vector for the text, as an array."""

    def vector_size(self) -> int | None: ...

    def keep_vectors(self, texts: Sequence[str], vectors: Sequence[Any], paid: Call | None = None) -> None: ...
