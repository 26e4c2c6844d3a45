"""Rows of people or of agents, summed up in the same way so that they can be compared."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, sqrt
from statistics import fmean, median, stdev
from typing import TYPE_CHECKING, Any, Self

from townsfolk.analysis.intervals import Bounds, Interval, Scale, interval
from townsfolk.worlds.lab.formulas import Scalar, as_text

if TYPE_CHECKING:
    import pandas as pd

PERSON, UNIT, ROUND = "(person)", "(unit)", "(round)"
"""Columns that every table of observations has. A unit is a set of rows that is independent of all others."""

Condition = tuple[tuple[str, Scalar], ...]
"""The level of each thing that sets one group of rows apart, such as `(("punishment", True),)`."""


def in_words(condition: Condition) -> str:
    return ", ".join(f"{name}={as_text(level)}" for name, level in condition)


@dataclass(frozen=True, slots=True)
class Sample:
    """Observations of one number: the values themselves, or only what was published of them."""

    n: int
    """How many independent observations it rests on."""
    mean: float
    sd: float | None = None
    """Without it or the values, the mean is taken as exact."""
    values: Sequence[float] = ()

    @classmethod
    def of(cls, values: Sequence[float], n: int | None = None) -> Self:
        return cls(n or len(values), fmean(values), stdev(values) if values[1:] else None, values)

    def interval(self, bounds: Bounds, confidence: float) -> Interval:
        """Values that happen to agree still get a wide interval, since the next could be at either of the `bounds`."""
        from scipy.special import stdtrit

        if self.values:
            return interval(self.values, Scale(*bounds, inf), n=self.n, confidence=confidence)
        margin = float(stdtrit(self.n - 1, (1 + confidence) / 2)) * (self.sd or 0) / sqrt(self.n)
        return Interval(self.n, self.mean, self.mean - margin, self.mean + margin)

    def deviations(self) -> "Sample":
        """Each value's distance from the median. Their mean is the spread."""
        middle = median(self.values)
        return Sample.of([abs(each - middle) for each in self.values], self.n)


@dataclass(frozen=True, slots=True)
class Cell:
    """One measure in one condition."""

    overall: Sample
    people: Sample | None = None
    """Each person's mean, for the distribution."""
    rounds: Mapping[int, Sample] = field(default_factory=dict)
    """Only where there is more than one."""


Cells = Mapping[str, Mapping[Condition, Cell]]
"""By measure and condition."""


def summarise(
    rows: "pd.DataFrame", measures: Sequence[str], conditions: Sequence[str], alone: Collection[str] = ()
) -> Cells:
    """The cells of a table that has `PERSON`, `UNIT` and `ROUND`, and a column for each measure and condition.

    The conditions come in the order of the rows. For the measures in `alone`, each person is a unit.
    """
    cells: dict[str, dict[Condition, Cell]] = {}
    for measure in measures:
        given = rows.dropna(subset=[measure])
        if measure.partition("=")[0] in alone and rows[ROUND].nunique() == 1:
            given = given.assign(**{UNIT: given[PERSON]})
        for levels, own in given.groupby(list(conditions), sort=False) if conditions else [((), given)]:
            if len(own):
                plain: list[Any] = [each.item() if hasattr(each, "item") else each for each in levels]
                cells.setdefault(measure, {})[tuple(zip(conditions, plain, strict=True))] = _cell(own, measure)
    return cells


def _cell(rows: "pd.DataFrame", measure: str) -> Cell:
    overall = _by_unit(rows, measure)
    rounds = {int(float(str(number))): _by_unit(own, measure) for number, own in rows.groupby(ROUND)}
    people = Sample.of(rows.groupby(PERSON)[measure].mean().tolist(), overall.n)
    return Cell(overall, people, rounds if len(rounds) > 1 else {})


def _by_unit(rows: "pd.DataFrame", measure: str) -> Sample:
    """A value for each unit, such that their mean is that of the rows and their variance is the cluster-robust one.

    Where all units have as many rows, these are just the units' means.
    """
    mean, units = rows[measure].mean(), rows.groupby(UNIT)[measure]
    return Sample.of((mean + (units.sum() - mean * units.size()) / units.size().mean()).round(9).tolist())


def with_units(rows: "pd.DataFrame", person: "pd.Series[str]", group: "pd.Series[str] | None") -> "pd.DataFrame":
    """The rows with `PERSON` and `UNIT`. A group that stays together counts once."""
    is_fixed = group is not None and group.notna().all() and group.groupby(person).nunique().max() == 1
    return rows.assign(**{PERSON: person, UNIT: group if is_fixed else person})
