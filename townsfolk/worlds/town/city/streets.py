"""Laying out a city: districts in a grid, each a few streets of buildings."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, sqrt
from random import Random
from typing import NamedTuple

from townsfolk.worlds.town.city.parts import PARTS, Building
from townsfolk.worlds.town.maps.layout import (
    FLOOR,
    GRASS,
    GROUND,
    LAWN,
    PATH,
    TREE,
    Layout,
    Place,
    Room,
    Thing,
    Tile,
    default_capacity,
)

_STREET = 70
"""Tiles of frontage."""
_DEPTH, _ROAD = 7, 2
_ROW = 1 + _DEPTH + 1 + _ROAD
"""A verge, the buildings, their doorsteps, and the road."""
_TREES = 0.07
_SHAPE = 1.8
"""How much wider than tall a city should be, to suit a screen."""


class Plot(NamedTuple):
    name: str
    building: Building
    residents: int = 0


def lay_out(districts: Sequence[Sequence[Plot]], rng: Random) -> Layout:
    streets = [_streets(plots) for plots in districts]
    tall, wide = max(map(len, streets)) * _ROW, _STREET + _ROAD + 1
    across = min(max(round(sqrt(_SHAPE * len(streets) * tall / wide)), 1), len(streets))
    # Grass goes all round.
    ground = [[GRASS] * (across * wide + _ROAD + 2) for _ in range(ceil(len(streets) / across) * tall + 1)]
    for y, row in enumerate(ground[:-1]):
        for x in range(1, len(row) - 1):
            if y and ((x - 1) % wide < _ROAD or y % _ROW >= _ROW - _ROAD):
                row[x] = PATH
            elif rng.random() < _TREES and 0 < y % _ROW < _DEPTH:
                row[x] = TREE
    places = []
    for number, district in enumerate(streets):
        for nth, street in enumerate(district):
            x, y = number % across * wide + _ROAD + 2, number // across * tall + nth * _ROW + 1
            for plot in street:
                places.append(_build(plot, ground, x, y))
                x += len(plot.building.rows[0]) + 1
    return Layout(ground=tuple(map("".join, ground)), places=tuple(places))


def _streets(plots: Sequence[Plot]) -> list[list[Plot]]:
    streets: list[list[Plot]] = [[]]
    for plot in plots:
        if sum(len(each.building.rows[0]) + 1 for each in (*streets[-1], plot)) > _STREET:
            streets.append([])
        streets[-1].append(plot)
    return streets


def _build(plot: Plot, ground: list[list[str]], left: int, top: int) -> Place:
    rows = plot.building.rows
    floor = LAWN if LAWN in plot.building.picture else FLOOR
    for y, row in enumerate(rows):
        ground[top + y][left : left + len(row)] = [mark if mark in GROUND else floor for mark in row]
    ground[top + _DEPTH][left + len(rows[0]) // 2] = PATH
    rooms: list[Room] = []
    for name, x1, y1, x2, y2 in plot.building.rooms:
        marks = {(left + x, top + y): rows[y][x] for x in range(x1, x2 + 1) for y in range(y1, y2 + 1)}
        spots: defaultdict[str, list[Tile]] = defaultdict(list)
        for tile, mark in marks.items():
            if mark in PARTS.things:
                spots[PARTS.things[mark]].append(tile)
        things = [
            Thing(
                name=n,
                tiles=tuple(own),
                capacity=max(len(own), plot.residents) if n == "bed" else default_capacity(own),
            )
            for n, own in spots.items()
        ]
        tiles = tuple(tile for tile, mark in marks.items() if mark == floor or mark in PARTS.things)
        private = bool(plot.residents and rooms)
        rooms.append(
            Room(
                name=name, tiles=tiles, capacity=max(len(tiles), plot.residents), private=private, things=tuple(things)
            )
        )
    return Place(name=plot.name, rooms=tuple(rooms))
