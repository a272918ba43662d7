"""Reads measured submissions: those of `trials collect`, or a user's own."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from orchestrator.errors import InputError, closest
from orchestrator.scenario.table import Row, check_marks, numbers, read_rows, whole_numbers

FORMAT = 1
_NEEDED = ("size", "blocks", "latency_s", "cpu_utilisation", "score")
_FOR_LUCK = ("mining_s", "hashes", "nominal_hashes")
_WHOLE = ("size", "blocks", "score", "format", "hashes", "nominal_hashes")
_KNOWN = (*_NEEDED, *_FOR_LUCK, "format")
_MOST_TITLES = 100  # lines above the header
_SLIP = 0.8  # how alike an unknown column must be to an absent one, to be taken for a misspelling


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
        return _measurements(*_table(read_rows(path.read_bytes())))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _table(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The columns' names, from the first line that has most of the needed ones, and the rows below it."""
    if len(rows) < 3:
        raise ValueError("it has fewer than a header and two measurements")
    places = range(min(len(rows) - 2, _MOST_TITLES))
    start = max(places, key=lambda place: len(set(_NEEDED) & set(_names(rows[place]))))
    names = _names(rows[start])
    unknown = [name for name in names if name not in _KNOWN]
    for name in _KNOWN:
        if names.count(name) > 1:
            raise rows[start].fault(f"two columns are named {name}")
        if name not in names and (slip := closest(name, unknown, _SLIP)):
            raise rows[start].fault(f"the column {slip} is unknown; did you mean {name}?")
    if missing := [name for name in _NEEDED if name not in names]:
        raise ValueError(f"no line names {', '.join(missing)}. Needed: {', '.join(_NEEDED)}")
    for row in rows[start + 1 :]:
        if len(row.cells) != len(names):
            raise row.fault(f"it has {len(row.cells)} cells, and the header has {len(names)}")
    return names, rows[start + 1 :]


def _names(row: Row) -> list[str]:
    """`Latency (s)` is latency_s."""
    return ["_".join(re.findall(r"[^\W_]+|%", cell.lower())) for cell in row.cells]


def _measurements(names: list[str], rows: list[Row]) -> Measurements:
    columns = {name: _column(name, names.index(name), rows) for name in _KNOWN if name in names}
    places = [names.index(name) for name in columns]
    check_marks([Row(row.line, [row.cells[place] for place in places]) for row in rows])
    size, blocks, latency_s, utilisation, score = (columns[name] for name in _NEEDED)
    version = columns.get("format", np.zeros(len(rows)))
    _refuse(rows, (version != FORMAT) & (version != 0), f"this version reads format {FORMAT} only")
    _refuse(rows, (blocks < 1) | (blocks > size), "blocks must be from 1 to size")
    _refuse(rows, score != score[0], "it mixes the scores of two nodes. A policy is trained for one")
    if np.median(utilisation) > 1.5:  # A single short trial can pass 1, as CPU time comes in ticks.
        raise ValueError("cpu_utilisation looks like percentages. Allowed: shares from 0 to 1")
    luck_s = [luck(dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
    return Measurements(
        size.astype(int), blocks.astype(int), latency_s, utilisation, np.array(luck_s), int(score[0])
    )


def _column(name: str, place: int, rows: list[Row]) -> np.ndarray:
    blank = "" if name in _NEEDED else "0"
    cells = [Row(row.line, [row.cells[place] or blank]) for row in rows]
    try:
        values = (whole_numbers if name in _WHOLE else numbers)(cells)[:, 0]
        _refuse(rows, (values < 0) | (values > 2**53), "it is below 0, or too large")
    except ValueError as error:
        raise ValueError(f"column {name}, {error}") from None
    return values


def _refuse(rows: list[Row], wrong: np.ndarray, complaint: str) -> None:
    if wrong.any():
        raise rows[wrong.argmax()].fault(complaint)
