"""Means with confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

CONFIDENCE = 0.95


class Interval(NamedTuple):
    n: int
    mean: float | None
    low: float | None
    high: float | None


def interval(values: Sequence[float]) -> Interval:
    """Student's. One value has none."""
    if len(values) < 2:
        return Interval(len(values), fmean(values) if values else None, None, None)
    return around(fmean(values), stdev(values) / sqrt(len(values)), len(values) - 1, len(values))


def around(mean: float, standard_error: float, degrees: float, count: int) -> Interval:
    from scipy.special import stdtrit

    spread = float(stdtrit(degrees, (1 + CONFIDENCE) / 2)) * standard_error
    return Interval(count, mean, mean - spread, mean + spread)


def share_interval(values: Sequence[float]) -> Interval:
    """Wilson's, where Student's would reach beyond 0 and 1 or shrink to nothing. For values between, it errs wide."""
    if len(values) < 2:
        return interval(values)
    count, share, z = len(values), fmean(values), NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre, spread = share + z * z / (2 * count), z * sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    scale = 1 + z * z / count
    return Interval(count, share, max((centre - spread) / scale, 0), min((centre + spread) / scale, 1))
