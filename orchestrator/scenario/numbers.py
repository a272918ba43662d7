"""Reads a table of numbers as people save it."""

import re

import numpy as np


def read_numbers(content: bytes) -> np.ndarray:
    """Cells are split by semicolons or tabs, where a comma is a decimal mark, or else by commas or spaces.

    Comments, empty rows and lines mostly of words above the numbers are passed over.
    """
    rows: list[list[float]] = []
    for number, line in enumerate(content.decode("utf-8-sig").splitlines(), 1):
        cells = _cells(line.partition("#")[0])
        if not cells or (not rows and 2 * sum(map(_is_number, cells)) < len(cells)):
            continue
        for cell in cells:
            if not _is_number(cell):
                raise ValueError(f"line {number}: {cell!r} is not a number")
        if rows and len(cells) != len(rows[0]):
            raise ValueError(
                f"line {number} has {len(cells)} numbers, and the lines above have {len(rows[0])}"
            )
        rows.append([float(cell) for cell in cells])
    if not rows:
        raise ValueError("it has no line of numbers")
    return np.array(rows)


def _cells(line: str) -> list[str]:
    line = line.replace('"', "").strip().rstrip(";,\t ")
    if ";" in line or "\t" in line:
        return [cell.strip().replace(",", ".") for cell in re.split("[;\t]", line)]
    return re.split(r" *, *| +", line) if line else []


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", cell) is not None
