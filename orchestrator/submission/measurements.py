"""Reads measured submissions: those of `trials collect`, or a user's own, as people save them."""

import csv
import io
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from orchestrator.errors import InputError

FORMAT = 1
_NEEDED = ("size", "blocks", "latency_s", "cpu_utilisation", "score")
_WHOLE = ("size", "blocks", "score", "format")
_FOR_LUCK = ("mining_s", "hashes", "nominal_hashes")


class Measurements(NamedTuple):
    """Arrays have an entry per submission."""

    size: np.ndarray
    blocks: np.ndarray
    latency_s: np.ndarray
    cpu_utilisation: np.ndarray
    luck_s: np.ndarray
    score: int


def luck(row: Mapping[str, Any]) -> float:
    """The seconds by which a submission's mining outlasted its expectation, or 0 if that is not known.

    The expectation is for four parents. To be handed fewer, and so slip under a step, is luck too.
    """
    mining_s, hashes, nominal = (row.get(name) for name in _FOR_LUCK)
    return mining_s * (1 - nominal / hashes) if mining_s and hashes and nominal else 0.0


def read_measurements(path: Path) -> Measurements:
    try:
        rows = _rows(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8") from None
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    scores = sorted({int(row["score"]) for row in rows})
    if len(scores) > 1:
        raise InputError(f"{path} mixes the scores {scores}. A policy is trained for one")
    size, blocks, latency_s, utilisation = (np.array([row[name] for row in rows]) for name in _NEEDED[:4])
    luck_s = np.array([luck(row) for row in rows])
    return Measurements(size.astype(int), blocks.astype(int), latency_s, utilisation, luck_s, scores[0])


def _rows(text: str) -> list[dict[str, float]]:
    """Where semicolons or tabs split the cells, a comma is a decimal mark."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    names = [name.strip().lower() for name in next(reader, [])]
    if missing := [name for name in _NEEDED if name not in names]:
        raise ValueError(f"its first line does not name {', '.join(missing)}. Needed: {', '.join(_NEEDED)}")
    rows = []
    for cells in reader:
        if any(map(str.strip, cells)):
            try:
                if len(cells) != len(names):
                    raise ValueError(f"it has {len(cells)} cells, and the first line has {len(names)}")
                rows.append(_row(dict(zip(names, map(str.strip, cells), strict=True))))
            except ValueError as error:
                raise ValueError(f"line {reader.line_num}: {error}") from None
    if len(rows) < 2:
        raise ValueError("it has fewer than two measurements")
    return rows


def _row(cells: dict[str, str]) -> dict[str, float]:
    given = [*_NEEDED, *(name for name in (*_FOR_LUCK, "format") if cells.get(name))]
    row = {name: _number(name, cells[name]) for name in given}
    if row.get("format", FORMAT) != FORMAT:
        raise ValueError(f"it has format {cells['format']}, and this version reads {FORMAT}")
    if not 1 <= row["blocks"] <= row["size"]:
        raise ValueError("blocks must be from 1 to size")
    return row


def _number(name: str, cell: str) -> float:
    """Whole numbers must be plain digits, since 5,000 and 5.000 could each mean five thousand."""
    if name in _WHOLE:
        if not cell.removesuffix(".0").isdecimal():
            raise ValueError(f"{name} is {cell!r}. Allowed: a whole number, with no separators")
        return float(cell)
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError(f"{name} is {cell!r}. Allowed: a number from 0")
    return number
