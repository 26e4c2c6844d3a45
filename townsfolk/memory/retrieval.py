"""The paper's retrieval score: recency, importance and relevance, each scaled to [0, 1], then summed."""

from math import log

import numpy as np
from numpy.typing import NDArray

from townsfolk.memory.settings import MemorySettings
from townsfolk.sim.records import Score

Floats = NDArray[np.float64]

DECIMALS = 5
"""Scores are rounded before they are ranked, so that the last bits of a float decide nothing."""


def best(
    numbers: NDArray[np.intp],
    hours: Floats,
    importance: Floats,
    cosine: NDArray[np.floating],
    k: int,
    settings: MemorySettings,
) -> tuple[Score, ...]:
    """The `k` best of the memories with these ascending `numbers`. In a tie the newer one wins."""
    if not (k and len(numbers)):
        return ()
    # Scaling cancels a common factor, so counting from the latest keeps long runs clear of underflow.
    terms = np.array([hours - hours.min(), importance, cosine], np.float64)
    np.exp(terms[0] * log(settings.recency_decay), out=terms[0])
    _scale(terms)
    total = settings.recency_weight * terms[0] + settings.importance_weight * terms[1]
    total += settings.relevance_weight * terms[2]
    # Only those that could be among the best once they are rounded need be rounded and sorted.
    least = np.partition(total, -k)[-k] - 2 * 10**-DECIMALS if k < len(total) else 0
    (contenders,) = (total >= least).nonzero()
    scores = np.concatenate([terms[:, contenders], total[None, contenders]]).round(DECIMALS)
    top = scores[-1].argsort(kind="stable")[: -k - 1 : -1]
    return tuple(map(Score, numbers[contenders[top]].tolist(), *scores[:, top].tolist()))


def _scale(terms: Floats) -> None:
    """Min-max scaling of each row. A term that does not vary tells no memory from another, and counts as a half."""
    for row, low, high in zip(terms, terms.min(axis=1).tolist(), terms.max(axis=1).tolist(), strict=True):
        if high - low > 1e-6:
            row -= low
            row /= high - low
        else:
            row.fill(0.5)
