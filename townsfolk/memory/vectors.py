"""Where the vectors of memories are kept. Many agents remember the same text, and a run stores its vector once."""

import hashlib
import threading
from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
Rows = NDArray[np.intp] | slice

_OWN_COPY_FROM = 2048
"""With so many vectors, picking them out of the table would take longer than the search."""


class _Matrix:
    """A matrix that grows. The rows that it has in reserve take no memory until they are written."""

    def __init__(self) -> None:
        self._all = self.rows = np.zeros((0, 0), np.float32)

    def extend(self, vectors: Sequence[Vector] | NDArray[np.float32]) -> None:
        start, end = len(self.rows), len(self.rows) + len(vectors)
        if end > len(self._all):
            grown = np.zeros((4 * end, len(vectors[0])), np.float32)
            if start:
                grown[:start] = self.rows
            self._all = grown
        if end > start:
            self._all[start:end] = vectors
            self.rows = self._all[:end]


class VectorTable:
    """All the distinct vectors of a run. Agents add to it from two threads."""

    def __init__(self) -> None:
        self.matrix = _Matrix()
        self._row_by_hash: dict[bytes, int] = {}
        self._adding = threading.Lock()

    def rows_for(self, vectors: Sequence[Vector]) -> list[int]:
        """The row of each vector. Those that are new are added."""
        hashes = [hashlib.sha1(each.tobytes(), usedforsecurity=False).digest() for each in vectors]
        with self._adding:
            new = {key: vector for key, vector in zip(hashes, vectors, strict=True) if key not in self._row_by_hash}
            self._row_by_hash |= {key: row for row, key in enumerate(new, len(self._row_by_hash))}
            self.matrix.extend(list(new.values()))
            return [self._row_by_hash[key] for key in hashes]


class VectorList:
    """One agent's vectors, in order: as rows of the run's table; or, once they are many, as a matrix of its own."""

    def __init__(self, table: VectorTable) -> None:
        self._table = table
        self._in_table = array("q")
        self._own = _Matrix()

    def __len__(self) -> int:
        return len(self._own.rows) or len(self._in_table)

    def extend(self, vectors: Sequence[Vector]) -> None:
        if len(self) + len(vectors) >= _OWN_COPY_FROM:
            self._own.extend(self._table.matrix.rows[self._in_table.tolist()])
            self._own.extend(vectors)
            del self._in_table[:]
        elif vectors:
            self._in_table.extend(self._table.rows_for(vectors))

    def dot(self, queries: NDArray[np.float32], rows: Rows = slice(None)) -> NDArray[np.float32]:
        """The product of some of the vectors with one query, or with a column for each of several."""
        if not len(own := self._own.rows):
            return self._table.matrix.rows.take(np.frombuffer(self._in_table, np.int64)[rows], axis=0) @ queries
        # Picking out rows copies them, so for many of them the whole product is cheaper.
        return own[rows] @ queries if isinstance(rows, slice) or 4 * len(rows) < len(own) else (own @ queries)[rows]
