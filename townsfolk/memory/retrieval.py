"""The paper's retrieval score: recency, importance and relevance, each scaled to [0, 1], then summed."""

import numpy as np
from numpy.typing import NDArray

from townsfolk.memory.settings import MemorySettings
from townsfolk.sim.records import Score

Floats = NDArray[np.float64]

DECIMALS = 5
"""Scores are rounded before they are ranked, so that the last bits of a float decide nothing."""


def best(
    numbers: NDArray[np.intp], hours: Floats, importance: Floats, cosine: Floats, k: int, settings: MemorySettings
) -> tuple[Score, ...]:
    """The `k` best of the memories with these ascending `numbers`. In a tie the newer one wins."""
    if not (k and len(numbers)):
        return ()
    # Scaling cancels a common factor, so counting from the latest keeps long runs clear of underflow.
    recency = _scaled(np.exp((hours - hours.min()) * np.log(settings.recency_decay)))
    importance, relevance = _scaled(importance), _scaled(cosine)
    total = settings.recency_weight * recency + settings.importance_weight * importance
    total = (total + settings.relevance_weight * relevance).round(DECIMALS)
    contenders = np.flatnonzero(total >= np.partition(total, -k)[-k]) if k < len(total) else np.arange(len(total))
    top = contenders[np.argsort(total[contenders], kind="stable")[::-1][:k]]
    columns = (term[top].round(DECIMALS).tolist() for term in (recency, importance, relevance, total))
    return tuple(map(Score, numbers[top].tolist(), *columns))


def _scaled(values: Floats) -> Floats:
    """Min-max scaling. A term that does not vary tells no memory from another, and counts as a half."""
    low, high = values.min(), values.max()
    return (values - low) / (high - low) if high - low > 1e-6 else np.full(len(values), 0.5)
