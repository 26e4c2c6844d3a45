"""Showing who has heard a phrase, and from whom."""

from collections.abc import Mapping

from pygame import FRect

from townsfolk.viewer.canvas import Canvas
from townsfolk.viewer.colours import GOLD, INK, WHITE


def light_up(canvas: Canvas, knowers: Mapping[str, str | None] | None, bodies: Mapping[str, FRect]) -> None:
    """Call before the seats themselves are drawn, and after the ground."""
    for name, source in (knowers or {}).items():
        if body := bodies.get(name):
            canvas.glow(body.center, body.height * 1.05, GOLD if source else WHITE)
    for name, source in (knowers or {}).items():
        if source and source in bodies and name in bodies:
            start, end, gap = bodies[source].center, bodies[name].center, bodies[name].height / 2
            canvas.arrow(start, end, INK, 3.8, gap=gap - 2)
            canvas.arrow(start, end, GOLD, 2, gap=gap + 1)
