"""The letters in which a path is recorded."""

from collections.abc import Sequence
from itertools import pairwise

from townsfolk.worlds.town.maps.layout import Tile

COMPASS = {(0, -1): "N", (1, 0): "E", (0, 1): "S", (-1, 0): "W"}
_MOVES = {letter: move for move, letter in COMPASS.items()}


def to_compass(path: Sequence[Tile]) -> str:
    return "".join(COMPASS[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(path))


def follow(start: Tile, moves: str) -> Tile:
    return (
        start[0] + sum(_MOVES[letter][0] for letter in moves),
        start[1] + sum(_MOVES[letter][1] for letter in moves),
    )
