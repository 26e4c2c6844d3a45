"""The letters in which a path is recorded."""

from collections.abc import Sequence
from itertools import pairwise

from townsfolk.worlds.town.maps.layout import Tile

COMPASS = {(0, -1): "N", (1, 0): "E", (0, 1): "S", (-1, 0): "W"}


def to_compass(path: Sequence[Tile]) -> str:
    return "".join(COMPASS[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(path))


def follow(start: Tile, moves: str) -> Tile:
    return start[0] + moves.count("E") - moves.count("W"), start[1] + moves.count("S") - moves.count("N")
