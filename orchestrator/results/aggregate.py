"""The tables of a sweep."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from orchestrator.results.intervals import student, wilson
from orchestrator.results.statistics import Metric
from orchestrator.scenario.grid import Grid

SWEEP_TABLES = ("timings", "aggregate", "runs")


class Outcome(NamedTuple):
    run: int
    metrics: dict[str, Metric]  # empty if it failed
    timing: dict[str, Any]
    error: str | None = None


class SweepResults:
    """Each table is a Polars data frame."""

    def __init__(self, grid: Grid, outcomes: list[Outcome], folder: Path | None) -> None:
        self.folder = folder
        self._grid, self._outcomes = grid, sorted(outcomes, key=lambda outcome: outcome.run)

    @property
    def errors(self) -> list[str]:
        return [outcome.error for outcome in self._outcomes if outcome.error]

    @cached_property
    def runs(self) -> pl.DataFrame:
        rows = [self._identity(outcome) | {"verdict": None} | outcome.metrics for outcome in self._outcomes]
        errors = pl.Series("error", [outcome.error for outcome in self._outcomes], pl.String)
        return self._labelled(rows).cast({"verdict": pl.String}).with_columns(errors)

    @cached_property
    def timings(self) -> pl.DataFrame:
        return self._labelled([self._identity(outcome) | outcome.timing for outcome in self._outcomes])

    @cached_property
    def aggregate(self) -> pl.DataFrame:
        """Failed runs are counted, and left out of every mean and rate."""
        keys, seeds = list(self._grid.vary), self._grid.seeds
        table = self.runs.with_columns(combination=pl.int_range(pl.len()) // seeds)
        metrics = [
            name for name in self.runs.columns if name not in (*keys, "name", "seed", "verdict", "error")
        ]
        columns = [
            pl.col(keys).first(),
            pl.col("verdict").count().alias("runs"),
            pl.col("error").count().alias("failed"),
        ]
        for verdict in ("forked", "stalled"):
            columns += wilson(pl.col("verdict") == verdict).named(f"{verdict}_rate")
        for name in metrics:
            columns += mean_interval(name)
        return table.group_by("combination", maintain_order=True).agg(columns).drop("combination")

    def _identity(self, outcome: Outcome) -> dict[str, Any]:
        settings = self._grid.scenarios[outcome.run // self._grid.seeds].settings
        return {"name": settings.name, "seed": settings.seed + outcome.run % self._grid.seeds}

    def _labelled(self, rows: list[dict[str, Any]]) -> pl.DataFrame:
        combination = np.arange(len(rows)) // self._grid.seeds
        labels = [
            pl.Series(key, [changes[key] for changes in self._grid.combinations], strict=False).gather(
                combination
            )
            for key in self._grid.vary
        ]
        table = pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col(pl.Null).cast(pl.Float64))
        return table.select(*labels, pl.all())


def mean_interval(name: str) -> list[pl.Expr]:
    top = 1.0 if name.endswith(("_rate", "agreement")) else np.inf
    return student(pl.col(name), 0, top).named(name)
