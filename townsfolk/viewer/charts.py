"""Line charts that grow as a run is played."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

from pygame import FRect

from townsfolk.viewer.canvas import Canvas, Style
from townsfolk.viewer.colours import FAINT, MUTED, PANEL, RAISED, Colour, mix
from townsfolk.viewer.labels import Labels

_SHIFTS = sorted(range(-96, 97, 4), key=abs)
"""How far up or down from its line a name may be put."""
_SMALL = Style(9.5, FAINT)


class Series(NamedTuple):
    name: str
    colour: Colour
    points: tuple[tuple[int, float], ...]
    """Each day and its value. A missing day breaks the line."""


class Band(NamedTuple):
    name: str
    colour: Colour
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    series: tuple[Series, ...]
    days: int
    bands: tuple[Band, ...] = ()
    unit: str = "$"
    period: str = "day"


def draw_chart(canvas: Canvas, box: FRect, chart: Chart) -> None:
    canvas.rect(box, PANEL, 10)
    canvas.text(chart.title, (box.left + 12, box.top + 9), Style(11.5, MUTED, True), max_width=box.width - 24)
    plot = FRect(box.left + 48, box.top + 36, box.width - 122, box.height - 60)
    if min(plot.size) < 10:
        return
    values = [value for each in chart.series for _, value in each.points]
    marks = _round_numbers(min(values, default=0), max(values, default=1), int(plot.height // 38) + 1)
    across, up = plot.width / max(chart.days - 1, 1), plot.height / (marks[-1] - marks[0])

    def place(day: float, value: float) -> tuple[float, float]:
        return plot.left + (day - 1) * across, plot.bottom - (value - marks[0]) * up

    for band in chart.bands:
        span = FRect(place(band.first, marks[-1]), (max((band.last - band.first) * across, 2), plot.height))
        canvas.rect(span, mix(PANEL, band.colour, 0.16))
        if span.width > canvas.width(band.name, _SMALL):
            canvas.text(band.name, span.midtop, _SMALL._replace(colour=band.colour), "midtop")
    for value in marks:
        left, y = place(1, value)
        canvas.rect(FRect(left, y, plot.width, 1), RAISED)
        canvas.text(f"{chart.unit}{_short(value)}", (left - 6, y), _SMALL, "midright")
    for day in sorted({max(round(each), 1) for each in _round_numbers(0, chart.days, 5) if each <= chart.days}):
        canvas.text(
            f"{chart.period} 1" if day == 1 else str(day), (place(day, 0)[0], plot.bottom + 4), _SMALL, "midtop"
        )
    labels = Labels(canvas, FRect(box.left, plot.top - 10, box.width, plot.height + 14))
    for name, colour, points in filter(lambda each: each.points, chart.series):
        for stretch in _unbroken(points):
            canvas.line([place(*point) for point in stretch], colour, 1.6)
        end = place(*points[-1])
        canvas.circle(end, 2.5, colour)
        style = _SMALL._replace(colour=colour)
        x = end[0] + 9 + canvas.width(name, style, 60) / 2
        labels.tag(name, [(x, end[1] + shift) for shift in _SHIFTS], style, PANEL, 60)


def _unbroken(points: Sequence[tuple[int, float]]) -> list[Sequence[tuple[int, float]]]:
    breaks = [at for at in range(1, len(points)) if points[at][0] > points[at - 1][0] + 1]
    return [points[start:end] for start, end in zip([0, *breaks], [*breaks, len(points)], strict=True)]


def _round_numbers(low: float, high: float, most: int) -> list[float]:
    """About `most` round, evenly spaced axis ticks that span `low` to `high`."""
    span = max(high - low, abs(high) / 50, 1e-3)
    power = 10.0 ** floor(log10(span / most))
    step = next(each * power for each in (1, 2, 5, 10) if each * power * most >= span * 0.999)
    first = floor(low / step)
    return [number * step for number in range(first, max(ceil(high / step), first + 1) + 1)]


def _short(value: float) -> str:
    return f"{value / 1000:.4g}k" if abs(value) >= 1000 else f"{round(value, 6):z.4g}"
