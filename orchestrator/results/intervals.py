"""95% intervals, as expressions over a group of rows."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtrit

LEVEL = 0.975  # of each bound


class Interval(NamedTuple):
    value: pl.Expr
    low: pl.Expr
    high: pl.Expr

    def named(self, name: str) -> list[pl.Expr]:
        return [self.value.alias(name), self.low.alias(f"{name}_low"), self.high.alias(f"{name}_high")]


def student(values: pl.Expr, least: float = -np.inf, most: float = np.inf) -> Interval:
    """A mean, with bounds cut to the values that there can be. A single value gives no bounds."""
    count = values.count()
    factor = count.map_batches(_student_factors, pl.Float64, is_elementwise=True)
    mean, reach = values.mean(), factor * values.std() / count.sqrt()
    return Interval(mean, (mean - reach).clip(least, most), (mean + reach).clip(least, most))


def wilson(happened: pl.Expr) -> Interval:
    """A rate and its Wilson score interval, which stays honest at 0 and 1."""
    rate, slack = happened.mean(), float(ndtri(LEVEL)) ** 2 / happened.count()
    middle = (rate + slack / 2) / (1 + slack)
    reach = (slack * (rate * (1 - rate) + slack / 4)).sqrt() / (1 + slack)
    return Interval(rate, (middle - reach).clip(0, rate), (middle + reach).clip(rate, 1))


def _student_factors(counts: pl.Series) -> pl.Series:
    return pl.Series(stdtrit(counts.to_numpy() - 1.0, LEVEL), nan_to_null=True)
