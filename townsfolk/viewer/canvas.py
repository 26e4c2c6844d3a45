"""Drawing in points, smoothly, at whatever size the window has; and noting what can be clicked."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import pygame
from pygame import FRect, Vector2

from townsfolk.viewer import fonts
from townsfolk.viewer.colours import TEXT, Colour

Point = tuple[float, float] | Vector2
Anchor = Literal["topleft", "midtop", "topright", "midleft", "center", "midright", "midbottom"]

_LEAST_SIZE = 1280, 720
"""In points. A smaller window shrinks its points, down to `_SMALLEST_POINT` pixels."""
_SMALLEST_POINT = 0.8


class Style(NamedTuple):
    """How a scene's text looks: its `size`, its `colour` as red, green and blue, and whether it is `bold`."""

    size: float = 12
    colour: Colour = TEXT
    bold: bool = False

    @property
    def line(self) -> float:
        return self.size * fonts.LINE


class Hotspot(NamedTuple):
    box: FRect
    click: Callable[[], object]
    hint: str


class Canvas:
    def __init__(self, surface: pygame.Surface, pointer: Point | None = None, scale: float | None = None) -> None:
        self.surface = surface
        self.scale = scale or max(min(surface.width / _LEAST_SIZE[0], surface.height / _LEAST_SIZE[1]), _SMALLEST_POINT)
        """Pixels to a point."""
        self.box = FRect(0, 0, surface.width / self.scale, surface.height / self.scale)
        self.pointer = None if pointer is None else Vector2(pointer) / self.scale
        self.hotspots: list[Hotspot] = []

    def pixels(self, box: FRect) -> pygame.Rect:
        left, top, right, bottom = (round(each * self.scale) for each in (*box.topleft, *box.bottomright))
        return pygame.Rect(left, top, max(right - left, 0), max(bottom - top, 0))

    @contextmanager
    def clipped(self, box: FRect) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(self.pixels(box).clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)

    def clickable(self, box: FRect, click: Callable[[], object], hint: str = "") -> bool:
        """Make a box clickable, on top of earlier ones. Returns whether the pointer is over it."""
        shown = box.clip(self._points(self.surface.get_clip()))
        self.hotspots.append(Hotspot(shown, click, hint))
        return self.pointer is not None and shown.collidepoint(self.pointer)

    def draw_cached(self, box: FRect, background: Colour, draw: Callable[..., None], *arguments: Hashable) -> None:
        """Call `draw(canvas, box, *arguments)` on a plain background, and reuse the picture while nothing changes."""
        area = self.pixels(box)
        self.surface.blit(_cached_surface(area.size, self.scale, background, draw, arguments), area)

    def rect(self, box: FRect, colour: Colour, radius: float = 0, alpha: int = 255) -> None:
        area = self.pixels(box)
        corner = min(round(radius * self.scale), area.width // 2, area.height // 2)
        if alpha < 255:
            self.surface.blit(_translucent(area.size, colour, corner, alpha), area)
        else:
            _rounded(self.surface, area, colour, corner)

    def circle(self, centre: Point, radius: float, colour: Colour, width: float = 0) -> None:
        ring = max(round(width * self.scale), 1) if width else 0
        pygame.draw.aacircle(self.surface, colour, Vector2(centre) * self.scale, max(radius * self.scale, 1), ring)

    def oval(self, box: FRect, colour: Colour, alpha: int = 255) -> None:
        area = self.pixels(box)
        self.surface.blit(_oval(area.size, colour, alpha), area)

    def glow(self, centre: Point, radius: float, colour: Colour) -> None:
        self.image(_glow(max(round(radius * self.scale), 1), colour), centre, "center")

    def gradient(self, box: FRect, top: Colour, bottom: Colour) -> None:
        area = self.pixels(box)
        self.surface.blit(_gradient(area.size, top, bottom), area)

    def polygon(self, points: Sequence[Point], colour: Colour) -> None:
        scaled = [Vector2(point) * self.scale for point in points]
        pygame.draw.polygon(self.surface, colour, scaled)
        pygame.draw.aalines(self.surface, colour, True, scaled)

    def line(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        """A smooth line through the points."""
        scaled = [(x * self.scale, y * self.scale) for x, y in points]
        if len(scaled) > 1:
            pygame.draw.aalines(self.surface, colour, False, scaled)
            for offset in range(1, round(width * self.scale)):
                pygame.draw.aalines(
                    self.surface, colour, False, [(x + offset / 2, y + offset * 0.8) for x, y in scaled]
                )

    def hairline(self, start: Point, end: Point, colour: Colour) -> None:
        """One pixel wide and not smoothed, for when there are hundreds."""
        pygame.draw.line(self.surface, colour, Vector2(start) * self.scale, Vector2(end) * self.scale)

    def arrow(
        self, start: Point, end: Point, colour: Colour, width: float = 2, bend: float = 0.12, gap: float = 0
    ) -> None:
        """An arrow that stops `gap` short of both ends. It bends left, so that one coming back does not hide it."""
        start, end = Vector2(start), Vector2(end)
        if (length := start.distance_to(end)) < 2 * gap + 4 * width + 1:
            return
        middle = start.lerp(end, 0.5) + (end - start).rotate(-90) * bend
        first, last = gap / length, 1 - (gap + 3.5 * width) / length
        shares = [first + (last - first) * step / 14 for step in range(15)]
        points = [start.lerp(middle, share).lerp(middle.lerp(end, share), share) for share in shares]
        sides = [(after - before).normalize().rotate(90) * width / 2 for before, after in pairwise(points)]
        left, right = ([p + sign * s for p, s in zip(points, [sides[0], *sides], strict=True)] for sign in (1, -1))
        neck, side = points[-1], sides[-1]
        self.polygon([*left, neck + 3.4 * side, neck + 7.5 * side.rotate(-90), neck - 3.4 * side, *right[::-1]], colour)

    def image(self, image: pygame.Surface, at: Point, anchor: Anchor = "topleft") -> FRect:
        area = image.get_rect(**{anchor: (round(at[0] * self.scale), round(at[1] * self.scale))})
        self.surface.blit(image, area)
        return self._points(area)

    def text(self, text: str, at: Point, style: Style, anchor: Anchor = "topleft", max_width: float = 2000) -> FRect:
        """One line, cut short if it is wider than `max_width`."""
        size = self._size(style)
        line = fonts.shortened(text, size, style.bold, max(round(max_width * self.scale), 1))
        return self.image(fonts.render(line, size, style.bold, style.colour), at, anchor)

    def width(self, text: str, style: Style, max_width: float = 2000) -> float:
        size = self._size(style)
        line = fonts.shortened(text, size, style.bold, max(round(max_width * self.scale), 1))
        return fonts.width(line, size, style.bold) / self.scale

    def wrap(self, text: str, style: Style, max_width: float, max_lines: int | None = None) -> tuple[str, ...]:
        """The text broken into lines. Past `max_lines`, it is cut with an ellipsis."""
        pixels = max(round(max_width * self.scale), 8)
        if max_lines is None:
            return fonts.wrap(text, self._size(style), style.bold, pixels)
        # No character is narrower than two pixels, so the rest could not show.
        lines = fonts.wrap(text[: (max_lines + 1) * pixels // 2], self._size(style), style.bold, pixels)
        return lines if len(lines) <= max_lines else (*lines[: max_lines - 1], f"{lines[max_lines - 1].rstrip(' .,')}…")

    def lines(self, lines: Sequence[str], at: Point, style: Style, anchor: Anchor = "topleft") -> None:
        top, bottom = (edge / self.scale for edge in (self.surface.get_clip().top, self.surface.get_clip().bottom))
        for number, line in enumerate(lines):
            if top - style.line < (y := at[1] + number * style.line) < bottom:
                self.text(line, (at[0], y), style, anchor)

    def _points(self, area: pygame.Rect) -> FRect:
        scale = self.scale
        return FRect(area.x / scale, area.y / scale, area.width / scale, area.height / scale)

    def _size(self, style: Style) -> int:
        return max(round(style.size * self.scale), 6)


@lru_cache(maxsize=160)
def _cached_surface(
    size: tuple[int, int], scale: float, background: Colour, draw: Callable[..., None], arguments: tuple[Hashable, ...]
) -> pygame.Surface:
    canvas = Canvas(pygame.Surface(size, depth=32), scale=scale)
    canvas.surface.fill(background)
    draw(canvas, canvas.box, *arguments)
    return canvas.surface


def _rounded(surface: pygame.Surface, area: pygame.Rect, colour: Colour, corner: int) -> None:
    # `fill` mistakes a rectangle that begins above or to the left of the surface.
    surface.fill(colour, area.inflate(-2 * corner, 0).clip(surface.get_rect()))
    if corner:
        surface.fill(colour, area.inflate(0, -2 * corner).clip(surface.get_rect()))
        disc = _oval((2 * corner, 2 * corner), colour, 255)
        for x, left in ((area.left, 0), (area.right - corner, corner)):
            for y, top in ((area.top, 0), (area.bottom - corner, corner)):
                surface.blit(disc, (x, y), (left, top, corner, corner))


def _clear(size: tuple[int, int], colour: Colour) -> pygame.Surface:
    """Transparent, but in the colour that will be drawn, so that smoothed edges get no dark fringe."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill((*colour, 0))
    return surface


@lru_cache(maxsize=256)
def _translucent(size: tuple[int, int], colour: Colour, corner: int, alpha: int) -> pygame.Surface:
    surface = _clear(size, colour)
    _rounded(surface, surface.get_rect(), colour, corner)
    surface.fill((255, 255, 255, alpha), special_flags=pygame.BLEND_RGBA_MULT)
    return surface


@lru_cache(maxsize=256)
def _oval(size: tuple[int, int], colour: Colour, alpha: int) -> pygame.Surface:
    times = 4 if max(size) < 200 else 2
    large = _clear((times * size[0], times * size[1]), colour)
    pygame.draw.ellipse(large, (*colour, alpha), large.get_rect())
    return pygame.transform.smoothscale(large, size)


@lru_cache(maxsize=32)
def _glow(radius: int, colour: Colour) -> pygame.Surface:
    small = _clear((96, 96), colour)
    for ring in range(48, 0, -1):
        pygame.draw.circle(small, (*colour, round(235 * (1 - (ring / 48) ** 2) ** 2)), (48, 48), ring)
    return pygame.transform.smoothscale(small, (2 * radius, 2 * radius))


@lru_cache(maxsize=8)
def _gradient(size: tuple[int, int], top: Colour, bottom: Colour) -> pygame.Surface:
    ends = pygame.Surface((1, 2), depth=32)
    ends.set_at((0, 0), top)
    ends.set_at((0, 1), bottom)
    return pygame.transform.smoothscale(ends, size)
