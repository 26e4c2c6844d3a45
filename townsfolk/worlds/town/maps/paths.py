"""Shortest paths over the tiles."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from townsfolk.worlds.town.maps.layout import GRASS, WALKABLE, Tile

_STEP = 2**14
_GRASS = 1
"""Too small to lengthen a path: of two equally short ways, it picks the one that keeps off the grass."""
_TRESPASS = 2**10 * _STEP


class Paths:
    """Finds paths in four directions that cross as few of the tiles in `avoid` as they can, and are then shortest.

    A tile that is listed twice in `avoid` counts twice.
    Tiles are numbered by rows, with a blocked border round the map so that every one has four neighbours.
    """

    def __init__(self, ground: Sequence[str], avoid: Iterable[Tile] = ()) -> None:
        marks = np.pad(_marks(ground), 1, constant_values="#")
        walkable, avoided = np.isin(marks, list(WALKABLE)), np.zeros(marks.shape, np.int64)
        for x, y in avoid:
            avoided[y + 1, x + 1] += 1
        self._width = marks.shape[1]
        self._cost: list[int] = ((_STEP + _GRASS * (marks == GRASS) + _TRESPASS * avoided) * walkable).ravel().tolist()
        self._depth = self._depths(walkable & (avoided == 0))
        self.between = lru_cache(maxsize=4000)(self._between)

    def _between(self, start: Tile, goal: Tile) -> tuple[Tile, ...]:
        """Every tile of the way, both ends included. Of equal steps it takes the southmost, then the eastmost."""
        width = self._width
        at, end = ((y + 1) * width + x + 1 for x, y in (start, goal))
        costs, path = self._search(end, at), [start]
        if at not in costs:
            raise ValueError(f"no way leads from {start} to {goal}")
        while at != end:
            at = min(filter(costs.__contains__, (at + width, at + 1, at - 1, at - width)), key=costs.__getitem__)
            path.append((at % width - 1, at // width - 1))
        return tuple(path)

    def _search(self, source: int, target: int) -> dict[int, int]:
        """A*, carried on until every tile of every cheapest way has its true cost from the source.

        Its estimate counts the trespass that the target's depth makes unavoidable. Without that, it would try the
        whole town before it stepped into a house.
        """
        width, cost, depth = self._width, self._cost, self._depth
        (row, column), deep = divmod(target, width), depth[target]
        costs, frontier = {source: 0}, [(0, 0, source)]
        while frontier:
            estimate, so_far, at = heappop(frontier)
            if estimate > costs.get(target, estimate):
                break
            if so_far > costs[at]:
                continue
            for near in (at + width, at + 1, at - 1, at - width):
                if (step := cost[near]) and (total := so_far + step) < costs.get(near, total + 1):
                    costs[near] = total
                    left = _STEP * (abs(near // width - row) + abs(near % width - column)) + max(deep - depth[near], 0)
                    heappush(frontier, (total + left, total, near))
        return costs

    def _depths(self, free: NDArray[np.bool_]) -> list[int]:
        """For each tile, the least that trespass costs on the way to it from the largest stretch of free ground."""
        parts = ndimage.label(free)[0]
        outside = parts == np.bincount(parts.ravel(), minlength=2)[1:].argmax() + 1
        depths: list[int] = np.where(outside, 0, -1).ravel().tolist()
        frontier = [(0, at) for at in np.flatnonzero(outside & ~ndimage.binary_erosion(outside)).tolist()]
        while frontier:
            depth, at = heappop(frontier)
            for near in (at + self._width, at + 1, at - 1, at - self._width):
                if self._cost[near] and depths[near] < 0:
                    depths[near] = depth + self._cost[near] // _TRESPASS * _TRESPASS
                    heappush(frontier, (depths[near], near))
        return depths


def regions(ground: Sequence[str]) -> NDArray[np.intp]:
    """By row and column: a number that tiles share if one can be reached from the other; 0 if blocked."""
    return np.asarray(ndimage.label(np.isin(_marks(ground), list(WALKABLE)))[0], np.intp)


def _marks(ground: Sequence[str]) -> NDArray[np.str_]:
    return np.array([list(row) for row in ground])
