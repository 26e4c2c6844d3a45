"""Life reward and advantage, as in Agentopia (arXiv 2606.07513), whose constants these are."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_DAMPING, _MUTUAL = 0.85, 2
_PENALTY, _LOW_PERCENTILE = 5, 25
_WEIGHTS = (0.4, 0.4, 0.2)
_DISCOUNT = 0.9


def standing(names: Sequence[str], rankings: Mapping[str, Sequence[str]]) -> Floats:
    """PageRank over whom each ranks how high, with a bonus where it is mutual. Who ranks nobody favours all alike."""
    count, index = len(names), {name: at for at, name in enumerate(names)}
    weights = np.zeros((count, count))
    for rater, ranked in rankings.items():
        points = np.linspace(100, 0, len(ranked))
        weights[index[rater], [index[name] for name in ranked]] = points / max(points.sum(), 1)
    walk = np.where(weights.any(axis=1, keepdims=True), weights, 1 / count)
    rank = np.linalg.solve(np.eye(count) - _DAMPING * walk.T, np.full(count, (1 - _DAMPING) / count))
    return (weights * (1 + _MUTUAL * weights.T)).T @ rank


def subjective(weeks: ArrayLike) -> Floats:
    """From values by week, person and kind, of which the last is vitality. Low is among that week's of that kind."""
    values = np.asarray(weeks, np.float64)
    low = values < np.percentile(values, _LOW_PERCENTILE, axis=1, keepdims=True)
    return np.asarray((values[..., :4].sum(axis=(0, 2)) - _PENALTY * low.sum(axis=(0, 2))) / (4 * len(values)))


def life_reward(social: Floats, felt: Floats, economic: Floats) -> Floats:
    """A part in which all are equal counts for nothing."""
    parts = np.array([social, felt, economic], np.float64)
    spread = parts.std(axis=1, keepdims=True)
    return np.asarray(
        _WEIGHTS @ ((parts - parts.mean(axis=1, keepdims=True)) / np.where(spread > 1e-12, spread, np.inf))
    )


def advantages(rewards: ArrayLike) -> Floats:
    """By year and person: how much the discounted mean of the years to come has risen since the year before."""
    given = np.asarray(rewards, np.float64)
    ahead = [
        np.average(given[year:], axis=0, weights=_DISCOUNT ** np.arange(len(given) - year))
        for year in range(len(given))
    ]
    return np.diff(ahead, axis=0, prepend=0)
