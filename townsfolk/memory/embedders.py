"""Turning texts into vectors. One embedder serves a whole run, and embeds each text once."""

import asyncio
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.errors import Stopped
from townsfolk.llm.gateway import Gateway
from townsfolk.llm.settings import ModelSettings
from townsfolk.memory.vectors import Counts, Vector, unit
from townsfolk.networks.encoders import ENCODERS
from townsfolk.networks.pretrained import NotDownloaded
from townsfolk.sim.players import Turn
from townsfolk.sim.records import Answers, CallKey
from townsfolk.text.words import search_terms

LEXICAL_DIMENSIONS = 256
# OpenAI takes 8,192 tokens a text and 300,000 a request, and no token is shorter than a byte.
_REMOTE_BYTES = 8000
_REMOTE_BATCH = 32


class Embedder(ABC):
    needs_io = False
    blurs = True
    """Whether a long text's vector is far from that of any one thing in it."""

    @abstractmethod
    async def embed(self, texts: Sequence[str], turn: Turn) -> Sequence[Vector | Counts]:
        """A unit vector for each text, or else counts."""


class LexicalEmbedder(Embedder):
    """Hashes word stems. It needs no download, and finds only memories that share a word with the query."""

    blurs = False

    async def embed(self, texts: Sequence[str], turn: Turn) -> list[Counts]:
        return list(map(lexical_counts, texts))


class LocalEmbedder(Embedder):
    """An embedder that runs in this process. Each text is encoded once, and its vector is stored in the run file."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers

    async def embed(self, texts: Sequence[str], turn: Turn) -> list[Vector]:
        for text in texts:
            if self._answers.find_vector(text) is None:
                self._answers.keep_vectors([text], [unit(self.encode(text))])
        return _stored(self._answers, texts)

    @abstractmethod
    def encode(self, text: str) -> ArrayLike:
        """A vector for the `text`, of the same length for every text."""


class SentenceEmbedder(LocalEmbedder):
    """One of our sentence encoders, by name."""

    def __init__(self, name: str, answers: Answers) -> None:
        super().__init__(answers)
        self._name = name

    def encode(self, text: str) -> Vector:
        return sentence_vector(self._name, text)


class RemoteEmbedder(Embedder):
    """Any OpenAI-compatible embeddings endpoint."""

    needs_io = True

    def __init__(self, settings: ModelSettings, gateway: Gateway) -> None:
        self._settings = settings
        self._gateway = gateway
        self._in_flight: dict[str, asyncio.Task[None]] = {}

    async def embed(self, texts: Sequence[str], turn: Turn) -> list[Vector]:
        answers = self._gateway.answers
        missing = [text for text in dict.fromkeys(texts) if answers.find_vector(text) is None]
        # Two seats may want one text at once, and an endpoint need not give the same vector twice.
        new = [text for text in missing if text not in self._in_flight]
        for at in range(0, len(new), _REMOTE_BATCH):
            batch = new[at : at + _REMOTE_BATCH]
            self._in_flight |= dict.fromkeys(batch, asyncio.create_task(self._fetch(batch, turn)))
        await asyncio.gather(*{self._in_flight[text] for text in missing})
        return _stored(answers, texts)

    async def _fetch(self, texts: list[str], turn: Turn) -> None:
        # Which seat pays for a shared text is a matter of timing, so these calls take no number.
        key = CallKey(turn.seat, turn.number, -1, 0)
        call, vectors = await self._gateway.embed(key, turn.tick, list(map(_acceptable, texts)), self._settings)
        if (size := self._gateway.answers.vector_size()) not in (None, len(vectors[0])):
            self._gateway.answers.keep(call)
            raise Stopped(
                f"the embedder sent vectors of {len(vectors[0])} numbers, and this run's have {size}; restore it"
            )
        self._gateway.answers.keep_vectors(texts, [unit(vector) for vector in vectors], call)
        for text in texts:
            del self._in_flight[text]


@lru_cache(maxsize=4000)
def lexical_counts(text: str) -> Counts:
    counts = bytearray(LEXICAL_DIMENSIONS)
    for term in set(search_terms(text)):
        # Two signed slots a term, so that a collision in one of them is only half a match.
        code = zlib.crc32(term.encode())
        for slot in (code, code >> 16):
            at = slot % LEXICAL_DIMENSIONS
            counts[at] = (counts[at] + (1 if slot & LEXICAL_DIMENSIONS else -1)) % 256  # A signed byte.
    return np.frombuffer(counts, np.int8)


def sentence_vector(encoder: str, text: str) -> Vector:
    """One text at a time, since a batch's other texts would change the result."""
    try:
        return unit(ENCODERS[encoder](text).mean(axis=0))
    except NotDownloaded as error:
        raise Stopped(f"the embedder {error}; go online, or start again with --set memory.embedder=lexical") from error


def _acceptable(text: str) -> str:
    """An endpoint refuses a whole batch for one text that is empty or too long."""
    start = text.encode()[:_REMOTE_BYTES].decode(errors="ignore")
    return start if start.strip() else "-"


def _stored(answers: Answers, texts: Sequence[str]) -> list[Vector]:
    return [np.asarray(answers.find_vector(text), np.float32) for text in texts]
