"""A sweep's folder, read back."""

import itertools
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel, Field

from orchestrator.results.report.page import setting
from orchestrator.results.report.reading import altered, read_cells, read_record, typed

Value = bool | int | float | str


class About(BaseModel):
    status: Literal["unfinished", "finished"]
    versions: dict[str, str]
    vary: dict[str, list[Value]]
    seeds: int
    scenarios: list[dict[str, Any]] = Field(min_length=1)


class Sweep:
    """The tables are there only if it has finished."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about = read_record(folder / "sweep.json", About)
        self.vary, self.total = self.about.vary, len(self.about.scenarios) * self.about.seeds

    @cached_property
    def aggregate(self) -> pl.DataFrame:
        """In the order of the combinations, with each key's value spelt as in sweep.json."""
        path = self.folder / "aggregate.csv"
        cells = read_cells(path)
        metrics = [name for name in cells.columns if f"{name}_low" in cells.columns]
        names = [
            name + end for name in ("forked_rate", "stalled_rate", *metrics) for end in ("", "_low", "_high")
        ]
        table = typed(
            path, cells, dict.fromkeys(self.vary, str) | {"failed": int} | dict.fromkeys(names, float | None)
        )
        combinations = list(itertools.product(*self.vary.values()))
        wanted = [tuple(map(_likeness, values)) for values in combinations]
        found = [tuple(map(_likeness, row[: len(self.vary)])) for row in table.iter_rows()]
        if sorted(found) != sorted(wanted):
            altered(path, "its rows are not the combinations of sweep.json")
        row_of = dict(zip(_ranked(wanted), _ranked(found), strict=True))
        labels = (
            pl.Series(key, map(setting, values))
            for key, *values in zip(self.vary, *combinations, strict=True)
        )
        return table[[row_of[place] for place in range(len(wanted))]].with_columns(labels)

    @cached_property
    def metrics(self) -> list[str]:
        """Those that apply to some run."""
        table = self.aggregate
        return [name for name in table.columns if f"{name}_low" in table.columns and table[name].count()]

    @cached_property
    def runs(self) -> pl.DataFrame:
        path = self.folder / "runs.csv"
        cells = read_cells(path)
        metrics = {name: float | None for name in self.metrics if name in cells.columns and not self.vary}
        table = typed(path, cells, {"verdict": str | None, "error": str | None} | metrics)
        if len(table) != self.total:
            altered(path, "rows are missing or added")
        return table

    def journalled(self) -> int:
        """Runs that have ended well so far."""
        path = self.folder / "journal.jsonl"
        return path.read_bytes().count(b'"error": null}\n') if path.is_file() else 0


def _likeness(value: Value) -> str:
    """Equal for a value and for its cell, however a spreadsheet spells that."""
    text = setting(value)
    try:
        return str(round(float(text), 9))
    except ValueError:
        return text.lower() if text in ("TRUE", "FALSE") else text


def _ranked(items: list[tuple[str, ...]]) -> list[int]:
    return sorted(range(len(items)), key=items.__getitem__)
