"""Where the vectors of memories are kept. Many agents remember the same text, and a run stores its vector once."""

import threading
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float32]
Counts = NDArray[np.int8]
"""A vector of small whole numbers. It is kept as it is, in a quarter of the memory, and scaled when it is used."""
Rows = NDArray[np.intp] | slice

_OWN_COPY_FROM = 2048
"""With so many vectors, picking them out of the table would take longer than the search."""


def unit(values: ArrayLike) -> Vector:
    """The vector scaled to a length of 1, unless it is all zeros."""
    vector = np.asarray(values, np.float32)
    return vector / np.float32(np.sqrt(vector @ vector) or 1)


def as_unit(vector: Vector | Counts) -> Vector:
    """What an embedder gave, ready for a search."""
    return unit(vector) if vector.dtype == np.int8 else np.asarray(vector, np.float32)


class _Matrix:
    """A matrix that grows. The rows that it has in reserve take no memory until they are written."""

    def __init__(self) -> None:
        self.rows: NDArray[Any] = np.zeros((0, 0))
        self._all = self.rows

    def extend(self, rows: NDArray[Any]) -> None:
        start, end = len(self.rows), len(self.rows) + len(rows)
        if end > len(self._all):
            grown = np.zeros((4 * end, rows.shape[1]), rows.dtype)
            if start:
                grown[:start] = self.rows
            self._all = grown
        self._all[start:end] = rows
        self.rows = self._all[:end]


class VectorTable:
    """The vector of each text that any agent of a run has searched. Agents add to it from two threads."""

    def __init__(self) -> None:
        self.row_of: dict[str, int] = {}
        self._vectors, self._lengths = _Matrix(), _Matrix()
        self._adding = threading.Lock()

    def missing(self, texts: Iterable[str]) -> list[str]:
        """Those of the texts that have no vector yet, each once."""
        return [text for text in dict.fromkeys(texts) if text not in self.row_of]

    def add(self, vectors: Mapping[str, Vector | Counts]) -> None:
        with self._adding:
            if new := self.missing(vectors):
                rows = np.array([vectors[text] for text in new])
                self._vectors.extend(rows)
                if rows.dtype == np.int8:
                    squares = np.square(rows, dtype=np.float32).sum(axis=1, keepdims=True)
                    self._lengths.extend(np.sqrt(np.maximum(squares, 1)))
                self.row_of |= {text: row for row, text in enumerate(new, len(self.row_of))}

    def take(self, rows: NDArray[np.int64]) -> NDArray[np.float32]:
        """The unit vectors in these rows."""
        vectors = self._vectors.rows.take(rows, axis=0).astype(np.float32, copy=False)
        if len(self._lengths.rows):
            vectors /= self._lengths.rows.take(rows, axis=0)
        return vectors


class VectorList:
    """One agent's vectors, in order: as rows of the run's table, and once they are many, as a matrix of its own."""

    def __init__(self, table: VectorTable) -> None:
        self._table = table
        self._in_table = array("q")
        self._own = _Matrix()

    def __len__(self) -> int:
        return len(self._in_table)

    def extend(self, texts: Sequence[str]) -> None:
        """Add the vectors of these texts, which the table has."""
        self._in_table.extend(map(self._table.row_of.__getitem__, texts))
        if texts and len(self) >= _OWN_COPY_FROM:
            self._own.extend(self._table.take(np.asarray(self._in_table[len(self._own.rows) :])))

    def dot(self, queries: NDArray[np.float32], rows: Rows = slice(None)) -> NDArray[np.float32]:
        """The product of some of the vectors with one query, or with a column for each of several."""
        own: NDArray[np.float32] = self._own.rows
        if not len(own):
            return self._table.take(np.frombuffer(self._in_table, np.int64)[rows]) @ queries
        # Picking out rows copies them, so for many of them the whole product is cheaper.
        return own[rows] @ queries if isinstance(rows, slice) or 4 * len(rows) < len(own) else (own @ queries)[rows]
