"""The tables of a sweep."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtrit

from orchestrator.results.statistics import Metric
from orchestrator.scenario.grid import Grid

SWEEP_TABLES = ("timings", "aggregate", "runs")
_LEVEL = 0.975  # for 95% intervals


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
            columns += wilson_interval(pl.col("verdict") == verdict, f"{verdict}_rate")
        for name in metrics:
            columns += mean_interval(name, seeds)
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


def wilson_interval(happened: pl.Expr, name: str) -> list[pl.Expr]:
    """A rate and its Wilson score interval, which stays honest at 0 and 1."""
    rate, slack = happened.mean(), float(ndtri(_LEVEL)) ** 2 / happened.count()
    middle = (rate + slack / 2) / (1 + slack)
    reach = (slack * (rate * (1 - rate) + slack / 4)).sqrt() / (1 + slack)
    return _with_bounds(name, rate, (middle - reach).clip(0, rate), (middle + reach).clip(rate, 1))


def mean_interval(name: str, most_runs: int) -> list[pl.Expr]:
    """A mean and its Student interval, cut to the values that the metric can have."""
    values = pl.col(name)
    factors = pl.lit(
        pl.Series([None, None, *stdtrit(np.arange(1, most_runs), _LEVEL)], dtype=pl.Float64).implode()
    )
    reach = factors.first().list.get(values.count()) * values.std() / values.count().sqrt()
    top = 1.0 if name.endswith(("_rate", "agreement")) else np.inf
    return _with_bounds(
        name, values.mean(), (values.mean() - reach).clip(0, top), (values.mean() + reach).clip(0, top)
    )


def _with_bounds(name: str, value: pl.Expr, low: pl.Expr, high: pl.Expr) -> list[pl.Expr]:
    return [value.alias(name), low.alias(f"{name}_low"), high.alias(f"{name}_high")]
