"""Means and savings, with 95% intervals.

The sizes are chosen, not drawn, so only the spread between repeats of one size counts as error.
With one repeat there is no interval.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtrit

from orchestrator.results.intervals import LEVEL
from orchestrator.submission.measurements import FORMAT

METRICS = ("latency_s", "cpu_s", "cpu_utilisation", "hashes", "expected_hashes", "inclusion_s")
_GROUP = ["size", "repeat"]


def summarise(trials: pl.DataFrame, baseline: str) -> pl.DataFrame:
    """A row per policy and metric. A saving compares two policies' totals over the same groups."""
    return pl.DataFrame(list(_rows(trials, baseline)), infer_schema_length=None)


def describe(summary: pl.DataFrame) -> list[str]:
    lines = [f"Means per message, and savings over {summary['baseline'][0]} with 95% intervals:"]
    for (metric,), rows in summary.partition_by("metric", as_dict=True).items():
        lines.append(f"  {metric}")
        for row in rows.iter_rows(named=True):
            line = f"    {row['policy']:<12} {row['mean']:>12,.{0 if 'hashes' in metric else 3}f}"
            if row["saving"] is not None:
                line += f"  {row['saving']:>7.1%}"
            if row["saving_low"] is not None:
                line += f"  ({row['saving_low']:.1%} to {row['saving_high']:.1%})"
            lines.append(line + (f"  without {row['missing']} that lack it" if row["missing"] else ""))
    return lines


def margin(values: np.ndarray, sizes: np.ndarray) -> float | None:
    """Half the interval of the values' mean, with Satterthwaite's degrees of freedom."""
    strata = [values[sizes == size] for size in np.unique(sizes)]
    counts = np.array([len(stratum) for stratum in strata])
    if counts.min() < 2:
        return None
    parts = counts * np.array([stratum.var(ddof=1) for stratum in strata]) / len(values) ** 2
    if not parts.any():
        return 0.0
    freedom = parts.sum() ** 2 / (parts**2 / (counts - 1)).sum()
    return float(stdtrit(freedom, LEVEL) * np.sqrt(parts.sum()))


def _rows(trials: pl.DataFrame, baseline: str) -> Iterator[dict[str, Any]]:
    for policy in trials["policy"].unique().sort():
        for metric in METRICS:
            own, base = (
                trials.filter(policy=name).select(*_GROUP, value=metric).drop_nulls()
                for name in (policy, baseline)
            )
            if len(own):
                values = own["value"].to_numpy()
                yield {
                    "format": FORMAT,
                    "policy": policy,
                    "metric": metric,
                    "trials": len(own),
                    "missing": len(trials.filter(policy=policy)) - len(own),
                    "median": float(np.median(values)),
                    **_with_interval("mean", values.mean(), margin(values, own["size"].to_numpy())),
                    "baseline": baseline,
                    **_saving(own.join(base, _GROUP).head(0 if policy == baseline else len(own))),
                }


def _saving(pairs: pl.DataFrame) -> dict[str, float | None]:
    """The interval is the delta method's."""
    own, base = pairs["value"].to_numpy(), pairs["value_right"].to_numpy()
    if not base.sum():
        return _with_interval("saving", None, None)
    ratio = own.sum() / base.sum()
    residuals = (own - ratio * base) / base.mean()
    return _with_interval("saving", 1 - ratio, margin(residuals, pairs["size"].to_numpy()))


def _with_interval(name: str, value: float | None, half: float | None) -> dict[str, float | None]:
    low, high = (None, None) if value is None or half is None else (value - half, value + half)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
