"""Means with 95% intervals. The seed is the unit of chance: what one seed gave is averaged first."""

from collections.abc import Sequence

import polars as pl
from polars.dataframe.group_by import GroupBy

from orchestrator.results.intervals import student

OWN, RIVAL = pl.col("own"), pl.col("rival")
LEAD, RATIO, SAVING = OWN - RIVAL, OWN / RIVAL, 1 - OWN / RIVAL
_EACH = pl.col("value")


def mean(table: pl.DataFrame, value: str | pl.Expr, *cases: str) -> pl.DataFrame:
    """A row per case, with `value`, `low` and `high` from Student's t. One seed gives no interval."""
    return _seeds(table, value, cases).agg(**student(_EACH)._asdict()).drop("whole")


def span(table: pl.DataFrame, value: str | pl.Expr, *cases: str) -> pl.DataFrame:
    """As `mean`, from the lowest seed to the highest: for a chart that few seeds' intervals would swamp."""
    return _seeds(table, value, cases).agg(_EACH.mean(), low=_EACH.min(), high=_EACH.max()).drop("whole")


def paired(table: pl.DataFrame, value: str, column: str, own: object, on: Sequence[str] = ()) -> pl.DataFrame:
    """Each other entry of `column` as `rival`, beside the entry `own`, for equal seeds and equal `on`."""
    keys = [*on, "seed"]
    means = table.group_by(column, *keys, maintain_order=True).agg(pl.col(value).mean())
    ours = means.filter(pl.col(column) == own).select(*keys, own=value)
    others = means.filter(pl.col(column) != own).rename({value: "rival"})
    return others.join(ours, keys, maintain_order="left")


def only(table: pl.DataFrame, column: str, *values: object) -> pl.DataFrame:
    return table.filter(pl.col(column).is_in(values))


def _seeds(table: pl.DataFrame, value: str | pl.Expr, cases: Sequence[str]) -> GroupBy:
    """A group per case, with a row per seed."""
    return (
        table.with_columns(value=value, whole=True)
        .group_by("whole", *cases, "seed", maintain_order=True)
        .agg(_EACH.cast(pl.Float64).fill_nan(None).mean())
        .group_by("whole", *cases, maintain_order=True)
    )
