"""Where two sets of observations differ: in level, spread, distribution, path over rounds and treatment effect."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from math import hypot, inf, log, sqrt
from typing import Literal, NamedTuple

from townsfolk.analysis.intervals import CONFIDENCE, Bounds, Interval, told_from_zero
from townsfolk.experiments.people.samples import Cell, Condition, Sample, in_words

ALIKE_WITHIN = 0.1
"""Two figures are alike if the interval of their difference lies within this share of the measure's range."""
ALIKE_DEVIATIONS = 0.5
"""It must also lie within so many of the people's standard deviations, since they may use little of the range."""
ALIKE_DISTRIBUTIONS = 0.25
"""The same for the largest gap between two cumulative distributions, which cannot be bounded as closely."""
FEWEST = 5
"""Fewer observations can lie close together by chance, and so give a narrow interval."""

Verdict = Literal["differs", "alike", "unclear"]
Terms = Sequence[tuple[int, Sample]]
"""Samples whose means are added or taken away, each with its sign."""


class Contrast(NamedTuple):
    """One figure of the agents' beside the same of the people's."""

    measure: str
    condition: str
    aspect: str
    agents: float | None
    people: float | None
    n_agents: int
    n_people: int
    """Each side's independent observations."""
    around: Callable[[float], Interval]
    """Gives the difference, with its interval at a confidence."""
    margin: float


class Finding(NamedTuple):
    measure: str
    condition: str
    aspect: str
    agents: float | None
    people: float | None
    difference: float | None
    low: float | None
    high: float | None
    n_agents: int
    n_people: int
    verdict: Verdict


def margin_of(people: Mapping[Condition, Cell], bounds: Bounds) -> float:
    """How far two figures of a measure may lie apart, and be alike."""
    deviation = max((cell.people or cell.overall).sd or 0 for cell in people.values())
    return min(ALIKE_WITHIN * (bounds[1] - bounds[0]), ALIKE_DEVIATIONS * deviation or inf)


def contrasts(
    measure: str, agents: Mapping[Condition, Cell], people: Mapping[Condition, Cell], bounds: Bounds, margin: float
) -> Iterator[Contrast]:
    """All that can be compared of one measure, in the conditions that both sides have."""
    shared = [condition for condition in people if condition in agents]
    for condition in shared:
        ours, theirs = agents[condition], people[condition]
        of_means = partial(_of_means, measure, in_words(condition), bounds, margin)
        yield of_means("mean", [(1, ours.overall)], [(1, theirs.overall)])
        # Of yes and no, the mean says it all.
        if ours.people and theirs.people and len({*ours.people.values, *theirs.people.values}) > 2:
            # A mean distance from the median is at most half the range, and so the margin is halved.
            spreads = [(1, ours.people.deviations())], [(1, theirs.people.deviations())]
            yield _of_means(measure, in_words(condition), (0, bounds[1] - bounds[0]), margin / 2, "spread", *spreads)
            distance = partial(_distance, ours.people, theirs.people)
            yield Contrast(
                measure,
                in_words(condition),
                "distribution",
                None,
                None,
                ours.people.n,
                theirs.people.n,
                distance,
                ALIKE_DISTRIBUTIONS,
            )
        rounds = [
            number for number, each in ours.rounds.items() if number in theirs.rounds and (each.n > 1 or number == 1)
        ]
        for number in dict.fromkeys(rounds[:1] + rounds[-1:]):
            yield of_means(f"round {number}", [(1, ours.rounds[number])], [(1, theirs.rounds[number])])
    for first, second in _pairs(shared):
        change, same = ([each for each in second if (each in first) == is_same] for is_same in (False, True))
        terms = [[(1, side[second].overall), (-1, side[first].overall)] for side in (agents, people)]
        yield _of_means(measure, in_words(tuple(same)), bounds, margin, f"effect of {in_words(tuple(change))}", *terms)


def judged(found: Sequence[Contrast]) -> list[Finding]:
    """Each with its 95% interval. Only the verdict `differs` allows for the number of comparisons, by Holm's method."""
    clear = told_from_zero(range(len(found)), lambda at, confidence: found[at].around(confidence))
    findings = []
    for at, each in enumerate(found):
        _, difference, low, high = each.around(CONFIDENCE)
        is_close = low is not None and high is not None and max(-low, high) <= each.margin
        is_close &= min(each.n_agents, each.n_people) >= FEWEST
        verdict: Verdict = "alike" if is_close else "differs" if at in clear else "unclear"
        findings.append(Finding(*each[:5], difference, low, high, each.n_agents, each.n_people, verdict))
    return findings


def _pairs(conditions: Sequence[Condition]) -> Iterator[tuple[Condition, Condition]]:
    """Each condition after the first that differs from it in one thing alone, with that first."""
    seen = set()
    for first, second in combinations(conditions, 2):
        changed = [name for name, level in second if (name, level) not in first]
        if len(changed) == 1 and (changed[0], second) not in seen:
            seen.add((changed[0], second))
            yield first, second


def _of_means(
    measure: str, condition: str, bounds: Bounds, margin: float, aspect: str, agents: Terms, people: Terms
) -> Contrast:
    ours, theirs = (sum(sign * sample.mean for sign, sample in terms) for terms in (agents, people))
    around = partial(_sum, [*agents, *((-sign, sample) for sign, sample in people)], bounds)
    n_agents, n_people = (sum(sample.n for _, sample in terms) for terms in (agents, people))
    return Contrast(measure, condition, aspect, ours, theirs, n_agents, n_people, around, margin)


def _sum(terms: Terms, bounds: Bounds, confidence: float) -> Interval:
    """The interval of a sum of independent means, from each one's own, by Newcombe's method."""
    total, below, above = sum(sign * sample.mean for sign, sample in terms), [], []
    for sign, sample in terms:
        *_, low, high = sample.interval(bounds, confidence)
        if low is None or high is None:
            return Interval(0, total, None, None)
        margins = (sample.mean - low, high - sample.mean)[::sign]
        below.append(margins[0])
        above.append(margins[1])
    return Interval(0, total, total - hypot(*below), total + hypot(*above))


def _distance(one: Sample, other: Sample, confidence: float) -> Interval:
    """Kolmogorov and Smirnov's largest gap between two cumulative distributions, give or take its critical value."""
    from scipy.stats import ks_2samp

    gap = float(ks_2samp(one.values, other.values, method="asymp").statistic)
    margin = sqrt(log(2 / (1 - confidence)) / 2 * (1 / one.n + 1 / other.n))
    return Interval(0, gap, max(gap - margin, 0), min(gap + margin, 1))
