"""A latency matrix, with or without titles and labels."""

import re

import numpy as np

from orchestrator.scenario.table import Row, check_marks, is_number, numbers, read_rows

_SHORTEST = 1e-6  # seconds
_OTHER_UNIT = re.compile(r"(?<![A-Za-z])(ms|[mu]secs?|[µμ]s)(?![A-Za-z])|(?i:milli|micro)(?i:sec|sek)\w*")


def latency_matrix(content: bytes, peers: int) -> np.ndarray:
    """Seconds from each row's peer to each column's. The diagonal may hold anything, and becomes 0."""
    above, rows = _split(read_rows(content), peers)
    for row in above:
        if unit := _OTHER_UNIT.search(" ".join(row.cells)):
            raise row.fault(f"it speaks of {unit[0]}. Allowed: seconds")
    width = max(row.filled for row in rows)
    first = [row.cells[0] for row in rows]
    labelled = _are_names(first) or (width - 1 == len(rows) == peers and _are_indices(first))
    for row in rows:
        if len(row.cells) < width:
            raise row.fault(f"it has {len(row.cells)} cells, and other lines have {width}")
    if (len(rows), width - labelled) != (peers, peers):
        raise ValueError(
            f"from line {rows[0].line} on it has {len(rows)} rows of {width - labelled}. "
            f"Allowed: {peers} of {peers}, one per peer"
        )
    _check_order(above[-1] if above else None, first if labelled else [], peers)
    rows = [Row(row.line, row.cells[labelled:width]) for row in rows]
    for peer, row in enumerate(rows):
        row.cells[peer] = "0"
    matrix = numbers(rows)
    check_marks(rows)
    for peer, other in np.argwhere((matrix < _SHORTEST) & ~np.eye(peers, dtype=bool))[:1]:
        raise rows[peer].fault(
            f"row {peer + 1}, column {other + 1} is under 1e-6. Allowed: 0 on the diagonal only"
        )
    return matrix


def _split(rows: list[Row], peers: int) -> tuple[list[Row], list[Row]]:
    """Titles and the header, and then the matrix, which begins with the first row mostly of numbers."""
    for start, row in enumerate(rows):
        count = sum(map(is_number, row.cells))
        if 2 * count >= row.filled and count >= min(peers - 1, 2):
            labels = row.cells[: row.filled]
            labels = labels if is_number(labels[0]) else labels[1:]
            header = len(rows) - start > peers and len(labels) == peers and _are_indices(labels)
            return rows[: start + header], rows[start + header :]
    raise ValueError("it has no line of numbers")


def _are_names(cells: list[str]) -> bool:
    return not any(map(is_number, cells))


def _are_indices(cells: list[str]) -> bool:
    return len(set(filter(str.isdecimal, cells))) == len(cells)


def _check_order(header: Row | None, names: list[str], peers: int) -> None:
    """Only its place says whose a row or column is, so labels must not say otherwise."""
    heads = header.cells[: header.filled][-peers:] if header else []
    for labels in (names, heads):
        if all(map(str.isdecimal, labels)) and labels != sorted(labels, key=int):
            raise ValueError("its rows or columns are numbered out of order. Sort them by number")
    if header and names != heads and sorted(names) == sorted(heads):
        raise header.fault("the columns are in another order than the rows. Give both in the peers' order")
