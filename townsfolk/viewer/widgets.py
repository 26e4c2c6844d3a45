"""Buttons and fields."""

from collections.abc import Callable
from typing import Literal

from pygame import FRect

from townsfolk.viewer.canvas import Canvas, Style
from townsfolk.viewer.colours import FAINT, GOLD, INK, NIGHT, RAISED, RULE, TEXT

Icon = Literal["play", "pause", "step", "skip"]

_BAR = [(-1.2, -5), (1.2, -5), (1.2, 5), (-1.2, 5)]
_ICONS: dict[Icon, list[list[tuple[float, float]]]] = {
    "play": [[(-4, -7), (7, 0), (-4, 7)]],
    "pause": [[(1.5 * x + shift, 1.25 * y) for x, y in _BAR] for shift in (-3.6, 3.6)],
    "step": [[(-3, -5), (4, 0), (-3, 5)]],
    "skip": [[(-5, -5), (2, 0), (-5, 5)], [(0.7 * x + 4.2, y) for x, y in _BAR]],
}


def button(
    canvas: Canvas, box: FRect, text: str, click: Callable[[], object], hint: str = "", *, on: bool = False
) -> FRect:
    pointed = canvas.clickable(box, click, hint)
    canvas.rect(box, GOLD if on else RULE if pointed else RAISED, 7)
    canvas.text(text, box.center, Style(11, INK if on else TEXT), "center", box.width - 8)
    return box


def icon_button(
    canvas: Canvas, box: FRect, icon: Icon, click: Callable[[], object], hint: str, direction: int = 1
) -> None:
    main = icon in ("play", "pause")
    if canvas.clickable(box, click, hint) or main:
        canvas.rect(box, GOLD if main else RAISED, box.height / 2)
    for shape in _ICONS[icon]:
        canvas.polygon([(box.centerx + direction * x, box.centery + y) for x, y in shape], INK if main else TEXT)


def field(
    canvas: Canvas, box: FRect, text: str, prompt: str, key: str, click: Callable[[], object], *, active: bool
) -> None:
    canvas.clickable(box, click)
    canvas.rect(box, GOLD if active else RULE, 8)
    canvas.rect(box.inflate(-2, -2), NIGHT, 7)
    inner = box.inflate(-20, 0)
    if not (text or active):
        canvas.text(prompt, inner.midleft, Style(11, FAINT), "midleft", inner.width - 12)
        canvas.text(key, inner.midright, Style(10, FAINT, True), "midright")
        return
    with canvas.clipped(inner):
        # The end of a long text is what is being typed.
        left = min(inner.left, inner.right - 3 - canvas.width(text, Style(11)))
        end = canvas.text(text, (left, inner.centery), Style(11), "midleft").right
        if active:
            canvas.rect(FRect(end + 1, inner.centery - 7, 1.5, 14), GOLD)
