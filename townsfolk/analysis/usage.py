"""Plotting what a run's model calls were for."""

from townsfolk.analysis import figures
from townsfolk.analysis.figures import Axes
from townsfolk.errors import check_known
from townsfolk.replays.reader import RunFile

_MEASURES = ("tokens", "calls", "cost")


def plot_usage(replay: RunFile, ax: Axes | None, *, measure: str = "tokens") -> Axes:
    check_known("measure", measure, _MEASURES)
    usage = sorted((each for each in replay.usage() if each.calls), key=lambda each: -(getattr(each, measure) or 0))
    size, unit = (7, figures.height_for(2 * len(usage))), "US dollars" if measure == "cost" else measure
    ax = figures.axes(ax, f"{measure.capitalize()} by purpose", replay.header.minds, size=size, x=unit)
    if not usage:
        return figures.say_none(ax, "No model was called.")
    bars = ax.barh(range(len(usage)), [getattr(each, measure) or 0 for each in usage], color=figures.colour(0))
    notes = [
        f" {each.calls:,} calls, {'price unknown' if each.cost is None else f'${each.cost:,.4f}'}" for each in usage
    ]
    ax.bar_label(bars, list(map(figures.plain, notes)), fontsize=8, padding=3)
    ax.margins(x=0.35)
    figures.rows(ax, (each.purpose for each in usage))
    return ax
