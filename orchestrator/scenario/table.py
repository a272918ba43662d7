"""The one reader of tables, as people and spreadsheets save them. A fault is a ValueError with its line."""

import csv
import io
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from orchestrator.scenario.text import decoded

_SEPARATORS = ";\t ,"  # of two that fit equally well, the earlier is taken
_SAMPLED_LINES, _SAMPLED_WIDTH = 20, 1000
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\d*[.,]\d+)([eE][+-]?\d+)?")
_WORD = re.compile(r"[^\W\d]{2}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # a little over one, or over a thousand
# A spreadsheet's errors, such as #N/A, are cells.
_COMMENT = re.compile(r"(^|(?<=\d))[ \t]*#(?![A-Z/0]{2,}(?:[!?,;\s]|$)|#+[,;\t]).*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """How many cells it has, without the empty ones at its end."""
        return next(place for place in range(len(self.cells), 0, -1) if self.cells[place - 1])

    def fault(self, complaint: str) -> ValueError:
        return ValueError(f"line {self.line}: {complaint}")


def read_rows(content: bytes) -> list[Row]:
    """Every row that holds anything, titles and headers included, without comments."""
    lines = [
        (_COMMENT.sub("", line) if "#" in line else line).strip(" \n") + "\n"
        for line in io.StringIO(decoded(content), newline=None)
    ]
    sample = [line[:_SAMPLED_WIDTH] for line in lines if line.strip(_SEPARATORS + "\n")][-_SAMPLED_LINES:]
    separator = max(_SEPARATORS, key=lambda separator: _count_numbers(sample, separator))
    if separator == " ":
        lines = [line.replace("\t", " ") for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(stripped := list(map(str.strip, cells))):
                rows.append(Row(line, stripped))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: a quote is out of place, or is not closed ({error})") from None
    return rows


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None and math.isfinite(float(cell.replace(",", ".")))


def numbers(rows: Sequence[Row]) -> np.ndarray:
    """The cells of rows of one length. The decimal mark is a point or a comma: see `check_marks`."""
    with suppress(ValueError):
        table = np.fromiter((float(cell.replace(",", ".")) for row in rows for cell in row.cells), float)
        if np.isfinite(table).all():
            return table.reshape(len(rows), -1)
    row, cell = next((row, cell) for row in rows for cell in row.cells if not is_number(cell))
    raise row.fault(f"{cell!r} is not a number")


def whole_numbers(rows: Sequence[Row]) -> np.ndarray:
    for row in rows:
        for cell in row.cells:
            if not cell.isdecimal() and not _is_whole(cell):
                raise row.fault(f"{cell!r} is not a whole number with no separators")
    return numbers(rows)


def check_marks(rows: Sequence[Row]) -> None:
    """Beside commas, 1,250 or 1.250 counts as 1.25 only where the other cells show that decimal mark."""
    if not any("," in "".join(row.cells) for row in rows):
        return
    cells = [(row, cell) for row in rows for cell in row.cells]
    shown = {mark for _, cell in cells for mark in ".," if mark in cell and not _GROUPED.fullmatch(cell)}
    for row, cell in cells:
        if _GROUPED.fullmatch(cell) and shown != {cell[-4]}:
            raise row.fault(
                f"{cell!r} could hold decimals or thousands. Save with decimal points and no thousands marks"
            )


def _is_whole(cell: str) -> bool:
    return is_number(cell) and not _GROUPED.fullmatch(cell) and float(cell.replace(",", ".")).is_integer()


def _count_numbers(lines: list[str], separator: str) -> int:
    if separator == " ":  # Tabs may stand among spaces. In a line with words, spaces may be the words'.
        lines = [line if _WORD.search(line) else line.replace("\t", " ") for line in lines]
    cells = (cell for line in lines for cell in next(csv.reader([line], delimiter=separator)))
    return sum(is_number(cell.strip()) for cell in cells)
