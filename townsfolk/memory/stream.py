"""One agent's memories, in the order of their making."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from townsfolk.memory.retrieval import DECIMALS, Candidates, Retriever, best
from townsfolk.memory.settings import MemorySettings
from townsfolk.memory.vectors import Counts, Rows, Vector, VectorList, VectorTable
from townsfolk.sim.records import Memory, Score

_FIRST_CAPACITY = 64
_HALF_LIFE_DAYS = 1
_SENTENCE_SHARE = 0.75
"""Of a memory's relevance, the share that its best sentence decides. Tuned on 20 questions about one model's town."""
NOTABLE = 4
"""The least importance of what comes to mind unprompted."""
_BY_RELEVANCE = Retriever(MemorySettings(recency_weight=0, importance_weight=0))


class MemoryStream:
    """Memories, with their changing parts in arrays beside them. A memory is embedded when first searched."""

    def __init__(self, retriever: Retriever, tick_seconds: int, table: VectorTable | None = None) -> None:
        """`table` holds the vectors. Streams that are given the same one share it."""
        self.table = table = table or VectorTable()
        self.goes_by_sentence = retriever.weights.formula != "paper"
        self.may_forget = type(retriever).can_recall is not Retriever.can_recall
        self._retriever = retriever
        self._kind_codes: dict[str, int] = {}
        self._hours_per_tick = tick_seconds / 3600
        self._memories: list[Memory] = []
        self._created = np.zeros(_FIRST_CAPACITY, np.int64)
        self._accessed = np.zeros(_FIRST_CAPACITY, np.float64)
        self._importance = np.zeros(_FIRST_CAPACITY, np.float32)
        self._kinds = np.zeros(_FIRST_CAPACITY, np.uint16)
        self._vectors, self._sentences = VectorList(table), VectorList(table)
        self._owners: list[int] = []
        """For each row of `_sentences`, the number of its memory."""
        self._is_rated = bytearray()

    def __len__(self) -> int:
        return len(self._memories)

    def __getitem__(self, number: int) -> Memory:
        return self._memories[number]

    def add(self, memory: Memory) -> None:
        at = len(self._memories)
        if memory.number != at:
            raise ValueError(f"memory {memory.number} cannot follow memory {at - 1}")
        if at == len(self._created):
            self._created, self._accessed = (np.resize(self._created, 2 * at), np.resize(self._accessed, 2 * at))
            self._importance, self._kinds = (np.resize(self._importance, 2 * at), np.resize(self._kinds, 2 * at))
        self._memories.append(memory)
        self._is_rated.append(False)
        self._created[at] = self._accessed[at] = memory.tick
        self._importance[at] = memory.importance
        self._kinds[at] = self._kind_codes.setdefault(memory.kind, len(self._kind_codes))

    def importance(self, number: int) -> int:
        return int(self._importance[number])

    def rate(self, number: int, importance: int) -> None:
        self._importance[number] = importance
        self._is_rated[number] = True

    def is_rated(self, number: int) -> bool:
        return bool(self._is_rated[number])

    def touch(self, numbers: Iterable[int], tick: int) -> None:
        """Note that memories were retrieved, which makes them recent again."""
        self._accessed[list(numbers)] = tick

    def unembedded(self) -> list[Memory]:
        return self._memories[len(self._vectors) :]

    def embed(self, vectors: Mapping[str, Vector | Counts], sentences: Sequence[tuple[int, str]] = ()) -> None:
        """Make the `unembedded` memories searchable, and any of their `sentences`, each with its memory's number.

        `vectors` holds those of their texts that the table lacks.
        """
        self.table.add(vectors)
        self._vectors.extend([memory.text for memory in self.unembedded()])
        self._sentences.extend([text for _, text in sentences])
        self._owners += (number for number, _ in sentences)

    def within_reach(
        self,
        now: int,
        *,
        window: int | None = None,
        kinds: Collection[str] = (),
        without: Collection[str] = (),
        among: Collection[int] | None = None,
    ) -> NDArray[np.intp]:
        """Numbers of the memories that can be recalled now: the last `window` of those not dated later."""
        count = len(self._memories)
        is_wanted = self._created[:count] <= now
        if window is not None:
            due = is_wanted.nonzero()[0]
            is_wanted[due[: max(len(due) - window, 0)]] = False
        if kinds or without:
            is_wanted &= _wanted_kinds(tuple(self._kind_codes), tuple(kinds), tuple(without)).take(self._kinds[:count])
        if isinstance(among, range) and among.step == 1:
            is_wanted[: among.start] = is_wanted[among.stop :] = False
        elif among is not None:
            is_among = np.zeros(count, np.bool_)
            is_among[list(among)] = True
            is_wanted &= is_among
        numbers = is_wanted.nonzero()[0]
        if self.may_forget and len(numbers):
            numbers = numbers[np.asarray(self._retriever.can_recall(self._candidates(numbers, numbers, now)), np.bool_)]
        return numbers

    def search(
        self,
        query: Vector,
        now: int,
        k: int,
        numbers: NDArray[np.intp],
        *,
        sentences: Sequence[Vector] = (),
        by_relevance: bool = False,
    ) -> tuple[Score, ...]:
        """The `k` best of these memories for a query, by all three terms or by relevance alone.

        With the query's `sentences`, a memory's best sentence counts too, so that one thing said among others is found.
        """
        if not len(numbers):
            return ()
        # An unbroken run of rows needs no copy.
        first, last = int(numbers[0]), int(numbers[-1])
        chosen = slice(first, last + 1) if last - first + 1 == len(numbers) else numbers
        cosine = self._vectors.dot(query, chosen)
        if sentences and self._owners:
            closest = np.full(len(self._vectors), -np.inf)
            np.maximum.at(closest, self._owners, self._sentences.dot(np.transpose(sentences)).max(axis=1))
            cosine += _SENTENCE_SHARE * np.where(np.isinf(closest[chosen]), 0, closest[chosen] - cosine)
        retriever = _BY_RELEVANCE if by_relevance else self._retriever
        return best(self._candidates(numbers, chosen, now), cosine, k, retriever)

    def uppermost(self, now: int, k: int, numbers: NDArray[np.intp]) -> list[int]:
        """The `k` of these that matter most, by importance that halves with each day of age."""
        numbers = numbers[self._importance[numbers] >= NOTABLE]
        days = (now - self._created[numbers]) * self._hours_per_tick / 24
        weight = (self._importance[numbers] * 0.5 ** (days / _HALF_LIFE_DAYS)).round(DECIMALS)
        best_first: list[int] = numbers[weight.argsort(kind="stable")[::-1][:k]].tolist()
        return best_first

    def _candidates(self, numbers: NDArray[np.intp], rows: Rows, now: int) -> Candidates:
        hours = now - self._accessed[rows]
        hours *= self._hours_per_tick
        return Candidates(numbers, hours, self._importance[rows].astype(np.float64), self._memories)


@lru_cache(maxsize=4096)
def _wanted_kinds(known: tuple[str, ...], kinds: tuple[str, ...], without: tuple[str, ...]) -> NDArray[np.bool_]:
    """For each of the `known` kinds, whether it is one of `kinds`, if there are any, and not one of `without`."""
    return np.array([(not kinds or kind in kinds) and kind not in without for kind in known], np.bool_)
