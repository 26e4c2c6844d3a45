"""The map as a picture. It is painted in squares, each when it is first seen at a zoom."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product
from math import floor
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import FRect

from townsfolk.text.words import fold
from townsfolk.viewer.camera import Camera
from townsfolk.viewer.canvas import Canvas
from townsfolk.viewer.colours import BLACK, WHITE, Colour, mix, rgb
from townsfolk.worlds.town.maps import layout as marks
from townsfolk.worlds.town.maps.layout import Layout, Tile
from townsfolk.worlds.town.scene.sprites import Sprite, paint, scenery, sprite_for

_SQUARE = 12
"""Tiles."""
_PIXELS_KEPT = 30_000_000
_LEAST_PAINTED = 6
"""Pixels to a tile. From further off so many tiles are in sight that each is only a dot of one colour."""
_TREE_SIZE = 1.6
_GRASS, _LAWN, _SAND, _WATER, _HEDGE = map(rgb, ("88c070", "9bcf78", "e6d5ac", "5cb0e0", "3f8a50"))
_FIXTURE = rgb("c49660")
_DOTS = {marks.LAWN: _LAWN, marks.PATH: _SAND, marks.WATER: _WATER, marks.TREE: _HEDGE, marks.HEDGE: _HEDGE}
_WALLS = [rgb(code) for code in ("b0705a", "76839e", "b3925f", "7d9583", "9b7590", "8c7a6c")]
_WOODS = [rgb(code) for code in ("ecd2a8", "e6c79c", "efdab6")]
_FLOORS = {
    "bath": rgb("d3e9f0"),
    "kitchen": rgb("f2ecdc"),
    "bake": rgb("f2ecdc"),
    "bedroom": rgb("dcd3e6"),
    "'s room": rgb("dcd3e6"),
    "shop": rgb("e3e3d8"),
    "store": rgb("e3e3d8"),
    "class": rgb("dfe6cc"),
}
_AROUND = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
_SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))


class _Piece(NamedTuple):
    sprite: Sprite
    block: pygame.Rect


class Building(NamedTuple):
    name: str
    box: FRect
    """In tiles, with its walls."""
    front: FRect
    """The part that its sign goes on. All of a rambling place could reach over its neighbour."""
    indoors: tuple[FRect, ...]
    colour: Colour


def blocks(tiles: Iterable[Tile]) -> Iterator[pygame.Rect]:
    """A few rectangles that cover the tiles."""
    left = set(tiles)
    for x, y in sorted(left, key=lambda tile: tile[::-1]):
        if (x, y) in left:
            block = pygame.Rect(x, y, 1, 1)
            while (block.right, y) in left:
                block.width += 1
            while all((each, block.bottom) in left for each in range(x, block.right)):
                block.height += 1
            left -= set(product(range(x, block.right), range(y, block.bottom)))
            yield block


class Ground:
    def __init__(self, layout: Layout) -> None:
        self._rows = layout.ground
        self._floors: dict[Tile, Colour] = {}
        self._walls: dict[Tile, Colour] = {}
        self._pieces: defaultdict[Tile, list[_Piece]] = defaultdict(list)
        """By square."""
        self.buildings: list[Building] = []
        self.rooms: dict[Tile, tuple[FRect, ...]] = {}
        """For each tile indoors, its room."""
        for number, place in enumerate(layout.places):
            self._add_place(place, _WALLS[number * 5 % len(_WALLS)], _WOODS[number % len(_WOODS)])
        self._square = lru_cache(maxsize=1)(self._paint_square)
        self._view = lru_cache(maxsize=1)(self._join_squares)
        self._tile_pixels = 0

    def draw(self, canvas: Canvas, camera: Camera) -> None:
        if camera.tile_pixels != self._tile_pixels:
            self._square = lru_cache(maxsize=_PIXELS_KEPT // (_SQUARE * camera.tile_pixels) ** 2)(self._paint_square)
            self._tile_pixels = camera.tile_pixels
        seen = camera.visible()
        columns, rows = (
            range(floor(a / _SQUARE), floor(b / _SQUARE) + 1)
            for a, b in ((seen.left, seen.right), (seen.top, seen.bottom))
        )
        canvas.image(
            self._view(columns, rows, self._tile_pixels), camera.point(columns[0] * _SQUARE, rows[0] * _SQUARE)
        )

    def _join_squares(self, columns: range, rows: range, size: int) -> pygame.Surface:
        side = _SQUARE * size
        if size < _LEAST_PAINTED:
            xs, ys = (np.arange(each.start * _SQUARE, each.stop * _SQUARE) for each in (columns, rows))
            return pygame.transform.scale_by(pygame.surfarray.make_surface(self._dots_at(xs[:, None], ys)), size)
        view = pygame.Surface((len(columns) * side, len(rows) * side), depth=32)
        for (x, column), (y, row) in product(enumerate(columns), enumerate(rows)):
            view.blit(self._square(column, row, size), (x * side, y * side))
        return view

    def _add_place(self, place: marks.Place, wall: Colour, wood: Colour) -> None:
        tiles = [tile for room in place.rooms for tile in room.tiles]
        indoors: set[Tile] = set()
        for room in place.rooms:
            colour = next((colour for word, colour in _FLOORS.items() if word in fold(room.name)), wood)
            floored = [tile for tile in room.tiles if self._mark(*tile) == marks.FLOOR]
            around = {(x + dx, y + dy) for x, y in floored for dx, dy in _AROUND}
            for tile in around:
                self._floors.setdefault(tile, colour)
            self._floors |= dict.fromkeys(floored, colour)
            self.rooms |= dict.fromkeys(floored, tuple(map(FRect, blocks(around))))
            indoors |= around
            for thing in room.things:
                sprite = sprite_for(thing.name)
                for block in (
                    blocks(thing.tiles) if sprite.whole else (pygame.Rect(tile, (1, 1)) for tile in thing.tiles)
                ):
                    for square in {
                        (x // _SQUARE, y // _SQUARE)
                        for x, y in product(range(block.left, block.right), range(block.top, block.bottom))
                    }:
                        self._pieces[square].append(_Piece(sprite, block))
        for tile in {(x + dx, y + dy) for x, y in indoors for dx, dy in _AROUND}:
            self._walls.setdefault(tile, wall)
        self._walls |= dict.fromkeys(indoors, wall)
        box = _bounds(tiles)
        front = box if len(tiles) > box.width * box.height / 3 else _bounds(place.main_room.tiles)
        self.buildings.append(Building(place.name, box, front, tuple(map(FRect, blocks(indoors))), wall))

    def _mark(self, x: int, y: int) -> str:
        """Beyond the map's edge, rivers and roads run on through woods."""
        if 0 <= y < len(self._rows) and 0 <= x < len(self._rows[y]):
            return self._rows[y][x]
        row = self._rows[min(max(y, 0), len(self._rows) - 1)]
        mark = row[min(max(x, 0), len(row) - 1)] if row else marks.GRASS
        if mark in (marks.WATER, marks.PATH):
            return mark
        return marks.TREE if _is_wood(x, y) else marks.GRASS

    @cached_property
    def _dots(self) -> NDArray[np.uint8]:
        """A colour for each tile of the map, by x and y."""
        width = max(map(len, self._rows))
        ground = np.array([row.ljust(width) for row in self._rows]).view("U1").reshape(-1, width).T
        dots = np.full((*ground.shape, 3), _GRASS, np.uint8)
        for mark, colour in _DOTS.items():
            dots[ground == mark] = colour
        indoors = {marks.WALL: self._walls, marks.FLOOR: self._floors, marks.DOOR: self._floors}
        for mark, colours in indoors.items():
            xs, ys = (ground == mark).nonzero()
            usual = _WALLS[-1] if mark == marks.WALL else _SAND
            tiles = zip(xs.tolist(), ys.tolist(), strict=True)
            dots[xs, ys] = np.reshape([colours.get(tile, usual) for tile in tiles], (-1, 3))
        dots[ground == marks.FIXTURE] = _FIXTURE
        return dots

    def _dots_at(self, x: NDArray[np.int64], y: NDArray[np.int64]) -> NDArray[np.uint8]:
        """The colours of any tiles, with the same rivers, roads and woods beyond the edge as in `_mark`."""
        near_x, near_y = x.clip(0, self._dots.shape[0] - 1), y.clip(0, self._dots.shape[1] - 1)
        dots: NDArray[np.uint8] = self._dots[near_x, near_y]
        is_wild = ((x != near_x) | (y != near_y)) & ~((dots == _WATER).all(2) | (dots == _SAND).all(2))
        dots[is_wild] = _GRASS
        dots[is_wild & _is_wood(x, y)] = _HEDGE
        return dots

    def _paint_square(self, column: int, row: int, size: int) -> pygame.Surface:
        left, top = column * _SQUARE, row * _SQUARE
        square = pygame.Surface((_SQUARE * size, _SQUARE * size), depth=32)
        square.fill(_GRASS)
        tiles = [
            (x, y, self._mark(x, y))
            for y in range(top - 1, top + _SQUARE + 1)
            for x in range(left - 1, left + _SQUARE + 1)
        ]
        for x, y, mark in tiles:
            if 0 <= x - left < _SQUARE and 0 <= y - top < _SQUARE:
                for image in self._layers(x, y, mark, size):
                    square.blit(image, ((x - left) * size, (y - top) * size))
        for sprite, block in self._pieces.get((column, row), ()):
            square.blit(paint(sprite, *block.size, size), ((block.x - left) * size, (block.y - top) * size))
        for x, y, mark in tiles:
            if mark == marks.TREE:
                kind = ("tree", "tree", "pine", "tree", "blossom", "pine")[_noise(x, y) // 7 % 6]
                image = paint(scenery(kind), _TREE_SIZE, _TREE_SIZE, size)
                square.blit(image, image.get_rect(midbottom=((x - left + 0.5) * size, (y - top + 1.05) * size)))
        return square

    def _layers(self, x: int, y: int, mark: str, size: int) -> Iterator[pygame.Surface]:
        noise = _noise(x, y)
        if mark in (marks.GRASS, marks.TREE, marks.LAWN):
            if mark == marks.LAWN:
                yield _plain(mix(_LAWN, WHITE, 0.05 * (x % 2)), size)
            if noise % 9 == 0:
                yield paint(scenery("daisies" if noise % 45 == 0 else "tuft"), 1, 1, size)
        elif mark in (marks.PATH, marks.WATER, marks.HEDGE):
            yield from self._patch(x, y, mark, noise, size)
        elif mark == marks.WALL:
            yield _wall(self._walls.get((x, y), _WALLS[-1]), self._mark(x, y + 1) != marks.WALL, size)
            return
        else:
            yield _floor(self._floors.get((x, y), _SAND), (x + y) % 2, size)
            if mark == marks.DOOR:
                yield paint(scenery("mat"), 1, 1, size)
            elif mark == marks.FIXTURE:
                yield from self._patch(x, y, mark, noise, size)
        if self._mark(x, y - 1) == marks.WALL:
            yield _shadow(size)

    def _patch(self, x: int, y: int, mark: str, noise: int, size: int) -> Iterator[pygame.Surface]:
        joins = {marks.PATH: marks.PATH + marks.DOOR + marks.FLOOR + marks.WATER, marks.WATER: marks.WATER + marks.PATH}
        joined = tuple(self._mark(x + dx, y + dy) in joins.get(mark, mark) for dx, dy in _SIDES)
        colour = {marks.PATH: _SAND, marks.WATER: _WATER, marks.HEDGE: _HEDGE, marks.FIXTURE: _FIXTURE}[mark]
        yield _blob(colour, joined, size)
        if mark in joins and noise % 5 == 0 and all(joined):
            yield paint(scenery("ripple" if mark == marks.WATER else "pebbles"), 1, 1, size)


def _bounds(tiles: Sequence[Tile]) -> FRect:
    return FRect(tiles[0], (1, 1)).unionall([FRect(tile, (1, 1)) for tile in tiles]).inflate(2, 2)


def _noise(x: Any, y: Any) -> Any:
    """A number that looks random, and is always the same for a tile. It takes numbers, or arrays of them."""
    return ((x * 73_856_093 ^ y * 19_349_663) % 1_000_003) ** 2 % 1_000_003


def _is_wood(x: Any, y: Any) -> Any:
    return (_noise(x // 4, y // 4) % 3 > 0) & (_noise(x, y) % 4 == 0)


@lru_cache(maxsize=256)
def _plain(colour: Colour, size: int) -> pygame.Surface:
    tile = pygame.Surface((size, size), depth=32)
    tile.fill(colour)
    return tile


@lru_cache(maxsize=256)
def _floor(colour: Colour, odd: int, size: int) -> pygame.Surface:
    tile = _plain(mix(colour, BLACK, 0.025 * odd), size).copy()
    if size > 14:
        tile.fill(mix(colour, BLACK, 0.06), (0, size - 1, size, 1))
        tile.fill(mix(colour, BLACK, 0.06), (0, size // 2, size, 1) if colour in _WOODS else (size - 1, 0, 1, size))
    return tile


@lru_cache(maxsize=256)
def _wall(colour: Colour, faced: bool, size: int) -> pygame.Surface:
    tile = _plain(mix(colour, BLACK, 0.22), size).copy()
    if faced:
        top = round(size * 0.45)
        tile.fill(mix(colour, WHITE, 0.3), (0, top, size, size))
        if size > 14:
            for joint in (
                (0, (top + size) // 2, size, 1),
                (size // 2, top, 1, (size - top) // 2),
                (0, (top + size) // 2, 1, size),
            ):
                tile.fill(mix(colour, WHITE, 0.1), joint)
    return tile


@lru_cache(maxsize=16)
def _shadow(size: int) -> pygame.Surface:
    shadow = pygame.Surface((size, max(size // 5, 1)), pygame.SRCALPHA)
    shadow.fill((*BLACK, 34))
    return shadow


@lru_cache(maxsize=512)
def _blob(colour: Colour, joined: tuple[bool, ...], size: int) -> pygame.Surface:
    """A tile of something that has a rim, and round corners, on the sides where it ends."""
    fine = 4 * size
    tile = pygame.Surface((fine, fine), pygame.SRCALPHA)
    rim = mix(colour, WHITE, 0.45) if colour == _WATER else mix(colour, BLACK, 0.1 if colour == _SAND else 0.25)
    tile.fill((*rim, 0))
    for shade, inset in ((rim, 0.0), (colour, 0.11)):
        top, right, bottom, left = (-fine if each else inset * fine for each in joined)
        area = pygame.Rect(left, top, fine - left - right, fine - top - bottom)
        pygame.draw.rect(tile, shade, area, border_radius=round(fine * (0.42 - inset)))
    return pygame.transform.smoothscale(tile, (size, size))
