"""The viewer's colours."""

import colorsys

Colour = tuple[int, int, int]


def rgb(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red, green, blue


def mix(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue


NIGHT, PANEL, RAISED, RULE = map(rgb, ("#11151d", "#181d28", "#242b3a", "#343d50"))
TEXT, MUTED, FAINT = map(rgb, ("#e9ecf2", "#a0a9bb", "#6d778c"))
PAPER, INK, WHITE, BLACK = map(rgb, ("#fffdf7", "#232838", "#ffffff", "#000000"))
GOLD, RED, GREEN, BLUE, VIOLET = map(rgb, ("#ffc857", "#f2625d", "#5fcf8e", "#62aef5", "#b392f5"))

_FIRST = ("5aa9f0", "f2884b", "58c98a", "e86a92", "a98bf0", "f0cb4e", "45c7cf", "e05d55", "a3c94f", "d98bd6")
_GOLDEN_TURN = 0.381966


def nth_colour(number: int) -> Colour:
    """Colours that can be told apart, for as many as is possible."""
    if number < len(_FIRST):
        return rgb(_FIRST[number])
    shade = colorsys.hsv_to_rgb(number * _GOLDEN_TURN % 1, (0.62, 0.4, 0.52)[number % 3], (0.8, 0.96, 0.88)[number % 3])
    red, green, blue = (round(255 * each) for each in shade)
    return red, green, blue
