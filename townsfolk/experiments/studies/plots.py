"""Plots over seeds."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes
from townsfolk.analysis.intervals import Scale, interval
from townsfolk.analysis.trace import Trace
from townsfolk.errors import BadInput, check_known
from townsfolk.experiments.studies.results import Caveats, Estimate, Results, scale_of, total
from townsfolk.experiments.studies.standings import Standings

if TYPE_CHECKING:
    import pandas as pd

_NAME_WIDTH = 60
_LABEL_WIDTH = 120
_CURVE_POINTS = 200
_MAX_DOTS = 40
_LINE_STYLES = ("-", "--", "-.", ":")
"""So that two arms that came out the same can both be seen."""


def by_group(results: Results, table: "pd.DataFrame", column: str, by: str | None) -> dict[str, Estimate]:
    """The mean of a table's column in each arm, and for each value of the column `by` if one is given.

    The rows of one run are not independent, so each run counts once, with their mean.
    """
    for name in filter(None, (column, by)):
        check_known("column", name, table.columns)
    try:
        table = table.assign(**{column: table[column].astype(float)}).dropna(subset=[column])
    except (TypeError, ValueError):
        raise BadInput(f'the column "{column}" does not hold numbers') from None
    is_yes_or_no = table[column].isin([0, 1]).all()
    samples = {}
    for (arm, *value), own in table.groupby(["arm", by] if by and by != "arm" else ["arm"], sort=False):
        names = [*value, arm] if len(results.arms) > 1 or not value else value
        by_seed = own.groupby("seed")[column].mean()
        values = dict(zip(by_seed.index.tolist(), by_seed.tolist(), strict=True))
        samples[", ".join(map(str, names)), str(arm)] = results.observed(str(arm), values, surveyed="item" in table)
    scale = scale_of(samples.values(), (0, 1) if is_yes_or_no else None)
    return {name: results.mean(arm, sample, scale) for (name, arm), sample in samples.items()}


def means(ax: Axes | None, outcome: str, minds: str, groups: Mapping[str, Estimate]) -> Axes:
    """A row for each group, with its seeds, its mean and its interval."""
    size = 7, figures.height_for(2 * len(groups))
    ax = figures.axes(ax, f"{outcome}: the mean over seeds, with its 95% interval", minds, size=size, x=outcome)
    for row, (values, (_, mean, low, high), _) in enumerate(groups.values()):
        colour = figures.colour(row)
        if len(values) <= _MAX_DOTS:
            ax.plot(values, row + np.linspace(0.14, 0.3, len(values)), ".", color=colour, alpha=0.45)
        if low is not None and high is not None:
            ax.hlines(row, low, high, color=colour, linewidth=2.5)
        if mean is not None:
            ax.plot(mean, row, "o", color=colour, markersize=8)
    figures.rows(ax, (_label(name, each.interval.n, each.caveats) for name, each in groups.items()), _LABEL_WIDTH)
    return ax


def outcome(ax: Axes | None, results: Results, name: str) -> Axes:
    """Each arm's mean. Crossed arms are set along their first factor, with a line for each mix of the others."""
    groups = results.means(name)
    if len(results.factors) < 2:
        return means(ax, name, results.minds, groups)
    (first, levels), *_ = results.factors.items()
    ax = figures.axes(
        ax, f"{name}: means over seeds, with 95% intervals", results.minds, size=(9, 3.4), x=first, y=name
    )
    lines = defaultdict[str, list[str]](list)
    for arm, cell in results.cells.items():
        lines[", ".join(f"{key}={level}" for key, level in cell.items() if key != first)].append(arm)
    for number, (label, arms) in enumerate(lines.items()):
        n, mean, low, high = np.array([groups[arm].interval for arm in arms], float).T
        x, colour = np.arange(len(arms)) + 0.2 * (number + 0.5) / len(lines) - 0.1, figures.colour(number)
        caveats = Caveats._make(total(each) for each in zip(*(groups[arm].caveats for arm in arms), strict=True))
        label = figures.plain(_label(label, int(min(n)), caveats), _LABEL_WIDTH)
        ax.plot(x, mean, marker="o", linestyle=_LINE_STYLES[number % len(_LINE_STYLES)], color=colour, label=label)
        ax.vlines(x, low, high, color=colour)
    ax.set_xticks(range(len(levels)), [figures.plain(level, 24) for level in levels])
    ax.set_xlim(-0.4, len(levels) - 0.6)
    figures.legend(ax)
    return ax


def scores(ax: Axes | None, standings: Standings) -> Axes:
    players = standings.players
    return means(ax, standings.measure, ", ".join(players), {player: standings.score(player) for player in players})


def curves(ax: Axes | None, text: str, results: Results, runs: Mapping[tuple[int, str], Trace]) -> Axes:
    """How many have heard over time, as each arm's mean and band. `runs` holds the traces by seed and arm."""
    title = f'Who has heard "{text}": means, with 95% intervals'
    ax = figures.axes(ax, title, results.minds, size=(8, 4), x="hours since the start", y="people")
    population = max(each.population for each in runs.values())
    for number, arm in enumerate(results.arms):
        traces = [trace for (_, own), trace in runs.items() if own == arm]
        n = len({results.counted[key].digest for key in runs if key[1] == arm})
        hours = np.linspace(0, max((each.hours(each.end) for each in traces), default=0), _CURVE_POINTS)
        counts = [np.searchsorted([each.hours(k.time) for k in each.knowers], hours, "right") for each in traces]
        scale = Scale(0, max((each.population for each in traces), default=0), 1)
        found = [interval(moment.tolist(), scale, n=n) for moment in np.transpose(counts)]
        _, mean, low, high = np.array(found, float).reshape(-1, 4).T
        label = figures.plain(_label(arm, n, results.caveats([arm], len(traces) - n)), _LABEL_WIDTH)
        line, colour, hours = _LINE_STYLES[number % len(_LINE_STYLES)], figures.colour(number), hours[: len(mean)]
        ax.plot(hours, mean, line, color=colour, label=label)
        ax.fill_between(hours, low, high, color=colour, alpha=0.15, linewidth=0)
    ax.set_ylim(0, population)
    figures.whole_numbers(ax)
    figures.legend(ax)
    return ax


def _label(name: str, n: int, caveats: Caveats) -> str:
    counts = [f"{count} {kind.replace('_', ' ')}" for kind, count in caveats._asdict().items() if count]
    short = name if len(name) <= _NAME_WIDTH else f"{name[: _NAME_WIDTH - 1]}…"
    return f"{short} ({', '.join([f'n={n}', *counts])})"
