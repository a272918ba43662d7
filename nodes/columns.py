"""Tables of a byte per peer and transaction, without the columns that repeat their left neighbour.

Most transactions look alike to every peer, so what concerns all peers is sent and judged in this form.
"""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner, kernel


class Runs(NamedTuple):
    """Runs of equal columns."""

    firsts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, tables: list[np.ndarray], span: slice, breaks: np.ndarray | None = None) -> "Runs":
        """Within this span of these tables. A new run also begins wherever `breaks` is true."""
        differs = np.zeros(span.stop - span.start, np.bool_) if breaks is None else breaks.copy()
        differs[:1] = True
        for table in tables:
            _mark_changes(table.view(np.uint8), span.start, differs)
        firsts = np.flatnonzero(differs)
        return cls(span.start + firsts, np.diff(firsts, append=len(differs)))

    def squeeze(self, table: np.ndarray) -> np.ndarray:
        return table.take(self.firsts, axis=1)

    def spread(self, squeezed: np.ndarray, table: np.ndarray, rows: np.ndarray, start: int = 0) -> None:
        """Write it out in full, into these rows of the table, from column `start`."""
        _spread(squeezed.view(np.uint8), self.lengths, table.view(np.uint8), rows, start)


@kernel
def _mark_changes(table: np.ndarray, start: int, differs: np.ndarray) -> None:
    for row in range(len(table)):
        _mark_unequal(table[row, start:], table[row, start + 1 :], differs[1:])


@inner
def _mark_unequal(left: np.ndarray, right: np.ndarray, marks: np.ndarray) -> None:
    for column in range(len(marks)):
        marks[column] |= left[column] != right[column]


@kernel
def _spread(few: np.ndarray, lengths: np.ndarray, table: np.ndarray, rows: np.ndarray, start: int) -> None:
    for index, row in enumerate(rows):
        _spread_row(few[index], lengths, table[row, start:])


@inner
def _spread_row(values: np.ndarray, lengths: np.ndarray, cells: np.ndarray) -> None:
    start = np.uint64(0)
    for run in range(len(lengths)):
        value, stop = values[run], start + np.uint64(lengths[run])
        for column in range(start, stop):
            cells[column] = value
        start = stop
