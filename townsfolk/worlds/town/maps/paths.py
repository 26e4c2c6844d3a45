"""Shortest paths over the tiles."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from townsfolk.worlds.town.maps.layout import GRASS, WALKABLE, Tile

_STEP = 2**14
_GRASS = 1
"""Too small to lengthen a path: of two equally short ways, it picks the one that keeps off the grass."""
_TRESPASS = 2**10 * _STEP
_LARGE_AREA = 4000
"""Tiles in the rectangle between a walk's two ends."""
_MOVES = tuple(bytes([each]) for each in range(4))
"""How a way writes each move: as its place in `Paths._offsets`."""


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
        self._width: int = marks.shape[1]
        self._offsets = (self._width, 1, -1, -self._width)
        """What a move adds to a tile's number: south, east, west and north."""
        self._cost = _flat((_STEP + _GRASS * (marks == GRASS) + _TRESPASS * avoided) * walkable)
        parts = ndimage.label(walkable & (avoided == 0))[0]
        self._outside = parts == np.bincount(parts.ravel(), minlength=2)[1:].argmax() + 1
        """The largest stretch of free ground."""
        self._depth = self._depths()
        self._from_corner = cache(self._costs_from_corner)
        self.between = lru_cache(maxsize=4000)(self._between)

    def _between(self, start: Tile, goal: Tile) -> tuple[Tile, ...]:
        """Every tile of the way, both ends included. Of equal steps it takes the southmost, then the eastmost."""
        width = self._width
        source, target = ((y + 1) * width + x + 1 for x, y in (start, goal))
        if (moves := self._search(source, target)) is None:
            raise ValueError(f"no way leads from {start} to {goal}")
        tiles = accumulate(map(self._offsets.__getitem__, moves), initial=source)
        return tuple((at % width - 1, at // width - 1) for at in tiles)

    def _search(self, source: int, target: int) -> bytes | None:
        """The moves of the cheapest way, by A*. Ways sort by their moves, so a tie goes to the preferred one."""
        cost, estimate = self._cost, self._estimator(source, target)
        reached, frontier = set[int](), [(0, b"", 0, source)]
        while frontier:
            _, way, so_far, at = heappop(frontier)
            if at == target:
                return way
            if at not in reached:
                reached.add(at)
                for move, offset in zip(_MOVES, self._offsets, strict=True):
                    if (near := at + offset) not in reached and (step := cost[near]):
                        heappush(frontier, (so_far + step + estimate(near), way + move, so_far + step, near))
        return None

    def _estimator(self, source: int, target: int) -> Callable[[int], int]:
        """A function for the least that the rest of the way can cost, from any tile.

        It counts the trespass that the target's depth makes unavoidable. Without that, a search would try the whole
        town before it stepped into a house.
        """
        width, depth = self._width, self._depth
        (row, column), deep = divmod(target, width), depth[target]

        def direct(at: int) -> int:
            return _STEP * (abs(at // width - row) + abs(at % width - column)) + max(deep - depth[at], 0)

        down, across = row - source // width, column - source % width
        if abs(down * across) < _LARGE_AREA:
            return direct
        # Any detour near the target would have the search try all the area between. The true costs from the corner
        # behind the walker hold that detour.
        known = self._from_corner(down < 0, across < 0)
        whole = known[target]
        return lambda at: max(direct(at), whole - known[at])

    def _costs_from_corner(self, is_south: bool, is_east: bool) -> Sequence[int]:
        """For each tile, the cost of the way to it from the free tile nearest to a corner; 0 if there is none."""
        from scipy.sparse import csgraph, diags_array

        rows, columns = self._outside.nonzero()
        nearest = ((-rows if is_south else rows) + (-columns if is_east else columns)).argmin()
        cost = np.asarray(self._cost, np.float64)
        # An edge leads to each neighbour, and costs what that tile does.
        edges = [cost[offset:] if offset > 0 else cost[:offset] for offset in self._offsets]
        graph = diags_array(edges, offsets=self._offsets, format="csr")  # type: ignore[call-overload]
        costs = csgraph.dijkstra(graph, indices=rows[nearest] * self._width + columns[nearest])
        return _flat(np.where(np.isfinite(costs), costs, 0))

    def _depths(self) -> Sequence[int]:
        """For each tile, the least that trespass costs on the way to it from outside."""
        outside = self._outside
        depths = _flat(np.where(outside, 0, -1))
        frontier = [(0, at) for at in np.flatnonzero(outside & ~ndimage.binary_erosion(outside)).tolist()]
        while frontier:
            depth, at = heappop(frontier)
            for near in (at + offset for offset in self._offsets):
                if self._cost[near] and depths[near] < 0:
                    depths[near] = depth + self._cost[near] // _TRESPASS * _TRESPASS
                    heappush(frontier, (depths[near], near))
        return depths


def regions(ground: Sequence[str]) -> NDArray[np.intp]:
    """By row and column: a number that tiles share if one can be reached from the other; 0 if blocked."""
    return np.asarray(ndimage.label(np.isin(_marks(ground), list(WALKABLE)))[0], np.intp)


def _marks(ground: Sequence[str]) -> NDArray[np.str_]:
    return np.array([list(row) for row in ground])


def _flat(values: NDArray[Any]) -> "array[int]":
    """The values by tile number. An array is smaller than a list, and quicker to index than numpy."""
    return array("q", values.astype(np.int64).tobytes())
