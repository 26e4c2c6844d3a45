"""Which memories can be recalled, and which come first: by recency, importance and relevance to a query."""

from collections.abc import Sequence
from math import isnan, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from townsfolk.errors import BadInput
from townsfolk.memory.settings import MemorySettings
from townsfolk.sim.records import Memory, Score

Floats = NDArray[np.float64]

DECIMALS = 5
"""Scores are rounded before they are ranked, so that the last bits of a float decide nothing."""
_FEW = 100
"""So many scores are sorted sooner than the best are picked out."""


class Candidates(NamedTuple):
    """Some of an agent's memories, oldest first. Each array has one entry for each."""

    numbers: NDArray[np.intp]
    hours_unused: Floats
    """The hours since each was last retrieved, or else since it was made."""
    importance: Floats
    """From 1 to 10."""
    stream: Sequence[Memory]
    """All the agent's memories, by number."""

    @property
    def memories(self) -> list[Memory]:
        """The memories themselves."""
        return [self.stream[number] for number in self.numbers.tolist()]


class Retriever:
    """Decides which memories come to mind. Override `can_recall`, `score` or both.

    A retriever keeps nothing from call to call, and may have settings.
    """

    def __init__(self, weights: MemorySettings) -> None:
        self.weights = weights

    def can_recall(self, candidates: Candidates) -> NDArray[np.bool_]:
        """An array that is False for each of the `candidates` that is out of reach. That one is in no prompt."""
        return np.ones(len(candidates.numbers), np.bool_)

    def score(self, candidates: Candidates, recency: Floats, importance: Floats, relevance: Floats) -> Floats:
        """An array of scores for the `candidates`, of which the highest is retrieved first.

        `recency`, `importance` and `relevance` are arrays with a value from 0 to 1 for each candidate.
        """
        weights = self.weights
        usual = 1 if weights.formula == "paper" else 3
        total = weights.recency_weight * recency + weights.importance_weight * importance
        total += (usual if weights.relevance_weight is None else weights.relevance_weight) * relevance
        return total


def best(candidates: Candidates, cosine: NDArray[np.floating], k: int, retriever: Retriever) -> tuple[Score, ...]:
    """The `k` best of the candidates, given their cosines to a query. In a tie the newer one wins."""
    numbers, hours = candidates.numbers, candidates.hours_unused
    if not (k and len(numbers)):
        return ()
    # Counting from the latest keeps long runs clear of underflow.
    recency = hours - hours[hours.argmin()]
    recency *= log(retriever.weights.recency_decay)
    terms = np.exp(recency, out=recency), candidates.importance / 10, cosine.astype(np.float64)
    for term in terms if retriever.weights.formula == "paper" else terms[2:]:
        _scale(term)
    total = np.asarray(retriever.score(candidates, *terms), np.float64)
    if total.shape != numbers.shape or isnan(total[total.argmax()]):
        raise BadInput(f"{type(retriever).__name__}.score must give one number for each candidate")
    columns = [*terms, total]
    if len(total) > _FEW + k:
        # Only those that could be among the best once they are rounded need be rounded and sorted.
        (contenders,) = (total >= np.partition(total, -k)[-k] - 2 * 10**-DECIMALS).nonzero()
        numbers, columns = numbers[contenders], [each[contenders] for each in columns]
    scores = np.array(columns).round(DECIMALS)
    top = scores[-1].argsort(kind="stable")[: -k - 1 : -1]
    return tuple(map(Score, numbers[top].tolist(), *scores.take(top, axis=1).tolist()))


def _scale(term: Floats) -> None:
    """Min-max scaling. A term that does not vary tells no memory from another, and counts as a half."""
    low, high = term[term.argmin()], term[term.argmax()]
    if high - low > 1e-6:
        term -= low
        term /= high - low
    else:
        term.fill(0.5)
