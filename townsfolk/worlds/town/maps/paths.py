"""Shortest paths over the tiles."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from townsfolk.worlds.town.maps.layout import GRASS, WALKABLE, Tile

_GRASS_COST = 2**-14
"""Too small to lengthen a path: of two equally short ways, it picks the one that keeps off the grass."""
_TRESPASS_COST = 2**10


class Paths:
    """The shortest way in four directions, among those that cross the fewest tiles to be avoided."""

    def __init__(self, ground: Sequence[str], avoid: Iterable[Tile] = ()) -> None:
        marks = _marks(ground)
        self._width = marks.shape[1]
        cost = 1 + _GRASS_COST * (marks == GRASS)
        for x, y in avoid:
            cost[y, x] += _TRESPASS_COST
        index = np.where(np.isin(marks, list(WALKABLE)), np.arange(marks.size).reshape(marks.shape), -1)
        one = np.concatenate([index[:, :-1].ravel(), index[:-1].ravel()])
        other = np.concatenate([index[:, 1:].ravel(), index[1:].ravel()])
        one, other = (side[(one >= 0) & (other >= 0)] for side in (one, other))
        tails, heads = (np.concatenate([one, other]).astype(np.int32), np.concatenate([other, one]).astype(np.int32))
        self._graph = sparse.csr_array((cost.ravel()[heads], (tails, heads)), shape=(marks.size, marks.size))
        self._towards = lru_cache(maxsize=max(16, 8_000_000 // marks.size))(self._search)

    def between(self, start: Tile, goal: Tile) -> list[Tile]:
        """Every tile of the way, both ends included."""
        path, at, end = [start], start[1] * self._width + start[0], goal[1] * self._width + goal[0]
        while at != end:
            at = int(self._towards(end)[at])
            if at < 0:
                raise ValueError(f"no way leads from {start} to {goal}")
            path.append((at % self._width, at // self._width))
        return path

    def _search(self, goal: int) -> NDArray[np.int32]:
        """For each tile, the next one on the way to the goal."""
        following: NDArray[np.int32] = dijkstra(self._graph, indices=[goal], return_predecessors=True)[1][0]
        return following


def regions(ground: Sequence[str]) -> NDArray[np.intp]:
    """By row and column: a number that tiles share if one can be reached from the other; 0 if blocked."""
    return np.asarray(ndimage.label(np.isin(_marks(ground), list(WALKABLE)))[0], np.intp)


def _marks(ground: Sequence[str]) -> NDArray[np.str_]:
    return np.array([list(row) for row in ground])
