"""Tables of a byte per peer and transaction, without the columns that repeat their left neighbour.

Most transactions look alike to every peer, so what concerns all peers is sent and judged in this form.
"""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner, kernel


class Runs(NamedTuple):
    """Runs of equal columns."""

    edges: np.ndarray  # where each begins, and where the last ends

    @classmethod
    def of(cls, tables: list[np.ndarray], span: slice) -> Runs:
        """Within this span of these tables."""
        differs = np.zeros(span.stop - span.start, np.bool_)
        for table in tables:
            _mark_changes(table.view(np.uint8), span.start, differs)
        return cls.beginning(differs, span.start)

    @classmethod
    def beginning(cls, begins: np.ndarray, start: int) -> Runs:
        """One at `start`, and one wherever `begins` is true from there on."""
        return cls(_edges(begins, start))

    @property
    def firsts(self) -> np.ndarray:
        return self.edges[:-1]

    @property
    def width(self) -> int:
        return int(self.edges[-1] - self.edges[0])

    def squeeze(self, table: np.ndarray) -> np.ndarray:
        return table.take(self.firsts, axis=1)

    def spread(self, squeezed: np.ndarray) -> np.ndarray:
        """The table in full, from the first run to the last."""
        return _spread(squeezed, self.edges - self.edges[0])


@kernel
def _edges(begins: np.ndarray, start: int) -> np.ndarray:
    marks = np.ones(len(begins) + 1, np.bool_)
    for column in range(1, len(begins)):
        marks[column] = begins[column]
    return start + np.flatnonzero(marks)


@kernel
def _mark_changes(table: np.ndarray, start: int, differs: np.ndarray) -> None:
    for row in range(len(table)):
        _mark_unequal(table[row, start:], table[row, start + 1 :], differs[1:])


@inner
def _mark_unequal(left: np.ndarray, right: np.ndarray, marks: np.ndarray) -> None:
    for column in range(len(marks)):
        marks[column] |= left[column] != right[column]


@kernel
def _spread(squeezed: np.ndarray, edges: np.ndarray) -> np.ndarray:
    table = np.empty((len(squeezed), edges[-1]), np.uint8)
    for row in range(len(table)):
        _spread_row(squeezed[row], edges, table[row])
    return table


@inner
def _spread_row(values: np.ndarray, edges: np.ndarray, cells: np.ndarray) -> None:
    for run, value in enumerate(values):
        for column in range(np.uint64(edges[run]), np.uint64(edges[run + 1])):
            cells[column] = value
