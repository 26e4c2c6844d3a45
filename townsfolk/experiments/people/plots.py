"""Agents beside people, drawn. People are always in black."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes
from townsfolk.analysis.intervals import CONFIDENCE, Bounds
from townsfolk.analysis.report import Figure
from townsfolk.errors import BadInput
from townsfolk.experiments.people.comparison import Comparison
from townsfolk.experiments.people.findings import FEWEST
from townsfolk.experiments.people.samples import Cell, Condition, Sample, in_words

_BARS = 11
_STYLES = ("-", "--", ":", "-.")


def _conditions(comparison: Comparison, measure: str) -> list[Condition]:
    """Those that both the people and some agents played."""
    played = {condition for cells in comparison.arms.values() for condition in cells.get(measure, ())}
    return [condition for condition in comparison.people.cells[measure] if condition in played]


def _sides(comparison: Comparison, measure: str, condition: Condition) -> Iterator[tuple[str, str, Cell]]:
    """The name, colour and cell of the people, and then of each arm."""
    yield "people", figures.INK, comparison.people.cells[measure][condition]
    for at, (arm, cells) in enumerate(comparison.arms.items()):
        if cell := cells.get(measure, {}).get(condition):
            yield arm or "agents", figures.colour(at), cell


def _ends(sample: Sample, bounds: Bounds) -> Bounds:
    *_, low, high = sample.interval(bounds, CONFIDENCE)
    return (sample.mean, sample.mean) if low is None or high is None else (low, high)


def means(comparison: Comparison, measure: str, ax: Axes | None) -> Axes:
    """Each mean, with its 95% interval."""
    conditions, bounds = _conditions(comparison, measure), comparison.bounds[measure]
    rows = [(condition, *side) for condition in conditions for side in _sides(comparison, measure, condition)]
    ax = figures.axes(ax, f"{measure}: means", comparison.minds, size=(7, figures.height_for(len(rows))))
    for at, (_, _, colour, cell) in enumerate(rows):
        ax.plot(_ends(cell.overall, bounds), [at, at], color=colour)
        ax.plot(cell.overall.mean, at, "o", color=colour)
    figures.rows(ax, (", ".join(filter(None, [in_words(condition), name])) for condition, name, *_ in rows), 60)
    return ax


def distribution(comparison: Comparison, measure: str, ax: Axes | None) -> Axes:
    """The share who are nearest to each value. Someone who played several rounds counts by their mean."""
    low, high = comparison.bounds[measure]
    step = (high - low) / (_BARS - 1)
    edges, drawn = np.linspace(low - step / 2, high + step / 2, _BARS + 1), []
    for style, condition in zip(_STYLES, _conditions(comparison, measure), strict=False):
        sides = [(name, colour, cell.people) for name, colour, cell in _sides(comparison, measure, condition)]
        if sides[0][2] and len({value for *_, sample in sides if sample for value in sample.values}) > 2:
            drawn += [(style, in_words(condition), *side) for side in sides]
    if not drawn:
        raise BadInput(f"the people's {measure} has no distribution to draw; its means say all that is known")
    ax = figures.axes(ax, f"{measure}: distribution", comparison.minds, x=measure, y="share")
    for style, condition_name, name, colour, sample in drawn:
        shares = np.histogram(sample.values, edges)[0] / len(sample.values) if sample else np.zeros(_BARS)
        label = figures.plain(", ".join(filter(None, [name, condition_name])))
        ax.plot(edges[:-1] + step / 2, shares, color=colour, linestyle=style, marker="o", markersize=3, label=label)
    figures.legend(ax)
    return ax


def path(comparison: Comparison, measure: str, ax: Axes | None) -> Axes:
    """The mean in each round, with its 95% band where it rests on five or more."""
    people, bounds = comparison.people.cells[measure], comparison.bounds[measure]
    if not (conditions := [each for each in _conditions(comparison, measure) if people[each].rounds]):
        raise BadInput(f"the people's {measure} has no path to draw, since it is not known round by round")
    ax = figures.axes(ax, f"{measure} by round", comparison.minds, x="round", y="mean")
    for at, condition in enumerate(conditions):
        for name, colour, cell in _sides(comparison, measure, condition):
            label = figures.plain(", ".join(filter(None, [name, in_words(condition)])))
            style = {"linestyle": _STYLES[at % len(_STYLES)], "marker": "os^vDx"[at % 6], "markersize": 3}
            ax.plot(list(cell.rounds), [each.mean for each in cell.rounds.values()], color=colour, label=label, **style)  # type: ignore[arg-type]
            if cell.rounds and cell.overall.n >= FEWEST:
                lows, highs = zip(*(_ends(each, bounds) for each in cell.rounds.values()), strict=True)
                ax.fill_between(list(cell.rounds), lows, highs, color=colour, alpha=0.07, linewidth=0)
    figures.whole_numbers(ax, "x")
    figures.legend(ax)
    return ax


PLOTS: dict[str, Callable[[Comparison, str, Axes | None], Axes]] = {
    "means": means,
    "distribution": distribution,
    "path": path,
}


def all_figures(comparison: Comparison) -> Sequence[Figure]:
    """Every plot of every measure that was compared."""
    measures = dict.fromkeys(finding.measure for _, finding in comparison.findings)
    plots = product(measures, PLOTS.values())
    return [Figure(partial(draw, comparison, measure, None), draw.__doc__ or "") for measure, draw in plots]
