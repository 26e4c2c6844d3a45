"""Means with confidence intervals, by a method that suits the kind of outcome.

Continuous values get Student's interval. That one shrinks to nothing when a few discrete values happen to agree, so
these get Gaffke's bounds too, which allow for one more observation beyond any that was seen. For yes and no, Gaffke's
bounds are Clopper and Pearson's exact interval.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import gcd, hypot, inf, isfinite, sqrt
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

CONFIDENCE = 0.95

_DIGITS = 9
"""Values that agree to so many decimals are equal."""
_SHORT_SCALE = 10
"""On a scale of up to so many steps, the next value may be at either end, wherever the others were."""

K = TypeVar("K")
Bounds = tuple[float, float]
Clusters = Sequence[Sequence[float]]


class Interval(NamedTuple):
    n: int
    mean: float | None
    low: float | None
    high: float | None


class Scale(NamedTuple):
    """The values that an outcome can take."""

    low: float
    high: float
    step: float
    """How far beyond the observed values the next one may well lie. Infinite if it may be at either end."""

    @classmethod
    def of(cls, values: Iterable[float], bounds: Bounds | None = None) -> "Scale":
        """The scale of all that was observed of an outcome, in any group.

        Where no `bounds` are known, values that are all 0 or 1 are taken for no and yes, and other whole numbers from
        0 up for counts.
        """
        seen = [round(each, _DIGITS) for each in values if isfinite(each)]
        if set(seen) <= {0, 1} and bounds in (None, (0, 1)):
            return cls(0, 1, inf)
        whole = _are_whole(seen)
        if bounds is None:
            bounds = 0 if whole and min(seen) >= 0 else -inf, inf
        if not whole:
            return cls(*bounds, float(np.std(seen)) if len(set(seen)) > 1 else inf)
        return cls(*bounds, gcd(*(int(each - seen[0]) for each in seen)) or 1)

    @property
    def is_short(self) -> bool:
        return self.high - self.low <= _SHORT_SCALE * self.step

    @property
    def of_differences(self) -> "Scale":
        return Scale(self.low - self.high, self.high - self.low, self.step)

    def clip(self, value: float) -> float:
        return min(max(value, self.low), self.high)


class _Sample(NamedTuple):
    values: Sequence[float]
    n: float
    """How many independent observations the values amount to."""
    mean: float
    variance: float
    """Of one such observation, with no correction for the sample's size."""

    @classmethod
    def of_clusters(cls, clusters: Clusters, weights: Clusters | None = None) -> "_Sample":
        """With `weights`, one for each value, the variance is the linearised one and `n` is Kish's effective size."""
        values, n = [value for cluster in clusters for value in cluster], float(len(clusters))
        if weights:
            means = list(map(fmean, weights))
            n = round(sum(means) ** 2 / sum(each**2 for each in means), _DIGITS)
        weights = weights or [[1] * len(each) for each in clusters]
        flat = [weight for cluster in weights for weight in cluster]
        mean = fmean(values, flat)
        totals = (
            sum(w * (v - mean) for v, w in zip(*pair, strict=True)) for pair in zip(clusters, weights, strict=True)
        )
        return cls(values, n, mean, n * sum(each**2 for each in totals) / sum(flat) ** 2)

    @property
    def squared_error(self) -> float:
        return self.variance / (self.n - 1)


def interval(
    values: Sequence[float],
    scale: Scale | None = None,
    *,
    n: int | None = None,
    confidence: float = CONFIDENCE,
    weights: Sequence[float] | None = None,
) -> Interval:
    """The mean of the values, with its interval. A single observation has none.

    `scale` is that of the values themselves unless given. `n` is how many of them are independent, if not all are.
    `weights` are survey weights, one for each value.
    """
    scale = scale or Scale.of(values)
    return _mean_interval(values, scale._replace(step=inf) if scale.is_short else scale, n, confidence, weights)


def paired_interval(
    differences: Sequence[float], scale: Scale, *, n: int | None = None, confidence: float = CONFIDENCE
) -> Interval:
    """The mean of the differences within pairs, with its interval. `scale` is that of the outcome itself."""
    # As in a sign test, a few pairs that all point one way do not rule out the other.
    if scale.is_short and {np.sign(each) for each in differences} in ({-1}, {1}):
        scale = scale._replace(step=inf)
    elif len({round(each, _DIGITS) for each in differences}) == 1:
        scale = scale._replace(step=max(scale.step, 2 * abs(differences[0])))
    return _mean_interval(differences, scale.of_differences, n, confidence)


def unpaired_interval(
    first: Clusters, second: Clusters, scale: Scale, weights: Sequence[Clusters | None] = (None, None)
) -> Interval:
    """One group's mean less another's, with its interval. A group is a list of clusters, each of which counts once.

    It is Welch's. For discrete values, the groups' own bounds are also combined by Newcombe's method.
    `weights` holds each group's survey weights, in the shape of its values.
    """
    if not (first and second):
        return Interval(0, None, None, None)
    one, other = map(_Sample.of_clusters, (first, second), weights)
    n, difference = len(first) + len(second), one.mean - other.mean
    if min(one.n, other.n) < 2:
        return Interval(n, difference, None, None)
    margins = []
    if _is_discrete(one.values) or _is_discrete(other.values):
        (below, above), (other_below, other_above) = (_gaffke(each, scale, CONFIDENCE) for each in (one, other))
        margins.append((hypot(below, other_above), hypot(above, other_below)))
    if squared_error := one.squared_error + other.squared_error:
        degrees = squared_error**2 / sum(each.squared_error**2 / (each.n - 1) for each in (one, other))
        margins.append(_student(squared_error, degrees, CONFIDENCE))
    return _widest(n, difference, margins, scale.of_differences)


def told_from_zero(comparisons: Iterable[K], around: Callable[[K, float], Interval]) -> set[K]:
    """The comparisons whose intervals exclude zero when their number is allowed for, by Holm's method.

    `around` gives the interval of one at a confidence.
    """

    def excludes_zero(key: K) -> bool:
        *_, low, high = around(key, 1 - (1 - CONFIDENCE) / len(unclear))
        return low is not None and high is not None and not low <= 0 <= high

    unclear, clear = set(comparisons), set[K]()
    while found := set(filter(excludes_zero, unclear)):
        unclear -= found
        clear |= found
    return clear


def _mean_interval(
    values: Sequence[float], scale: Scale, n: int | None, confidence: float, weights: Sequence[float] | None = None
) -> Interval:
    n = len(values) if n is None else n
    if n < 2 or not all(map(isfinite, values)):
        return Interval(n, fmean(values) if values else None, None, None)
    sample, discrete = _Sample(values, n, fmean(values), float(np.var(values))), _is_discrete(values)
    if weights:
        sample = _Sample.of_clusters([[each] for each in values], [[each] for each in weights])
        if sample.n < 2:
            return Interval(n, sample.mean, None, None)
    margins = [_gaffke(sample, scale, confidence)] if discrete else []
    # With the scale's own ends for extremes, Gaffke's bounds hold whatever the distribution.
    if not discrete or isfinite(scale.step):
        margins.append(_student(sample.squared_error, sample.n - 1, confidence))
    return _widest(n, sample.mean, margins, scale)


def _widest(n: int, mean: float, margins: Sequence[Bounds], scale: Scale) -> Interval:
    """The interval that holds all the margins below and above the mean. If one is endless, there is none."""
    below, above = map(max, zip(*margins, strict=True))
    if not isfinite(below + above):
        return Interval(n, mean, None, None)
    return Interval(n, mean, scale.clip(mean - below), scale.clip(mean + above))


def _student(squared_error: float, degrees: float, confidence: float) -> Bounds:
    from scipy.special import stdtrit

    margin = float(stdtrit(degrees, (1 + confidence) / 2)) * sqrt(squared_error)
    return margin, margin


def _gaffke(sample: _Sample, scale: Scale, confidence: float) -> Bounds:
    """The margins below and above the mean.

    Each bound is a quantile of the mean under uniformly random weights, after one extreme observation is added on its
    side. That distribution is taken to be the beta with the same range, mean and variance.
    """
    from scipy.special import betaincinv

    least, most = scale.clip(min(sample.values) - scale.step), scale.clip(max(sample.values) + scale.step)
    if scale.high == inf and scale.low == 0:
        most += sqrt(sample.variance)  # A count's long tail is above.
    if not isfinite(most - least):
        return inf, inf

    def bound(extreme: float, quantile: float) -> float:
        n, gap = sample.n, extreme - sample.mean
        mean = (sample.mean + gap / (n + 1) - least) / (most - least)
        variance = (sample.variance + gap**2 / (n + 1)) * n / (n + 1) / (n + 2) / (most - least) ** 2
        if variance < 10 ** (-2 * _DIGITS):
            return extreme
        size = max(mean * (1 - mean) / variance - 1, 1)
        return least + (most - least) * float(betaincinv(mean * size, (1 - mean) * size, quantile))

    return sample.mean - bound(least, (1 - confidence) / 2), bound(most, (1 + confidence) / 2) - sample.mean


def _is_discrete(values: Sequence[float]) -> bool:
    """True for whole numbers, and for values of which half or more are the same."""
    counts = Counter(round(each, _DIGITS) for each in values)
    return 2 * max(counts.values()) >= max(len(values), 3) or _are_whole(counts)


def _are_whole(values: Iterable[float]) -> bool:
    return all(each % 1 == 0 for each in values)
