"""What each policy saved over the baseline."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from orchestrator.results.report.charts import interval_dots, with_words, zero_line
from orchestrator.results.report.page import Figure, Table
from orchestrator.results.report.reading import altered, read_table
from orchestrator.results.report.wording import METRICS, estimate, quantity, title
from orchestrator.words import NOTHING, percent

_COLUMNS = dict.fromkeys(("policy", "metric", "baseline"), str) | {
    "trials": int,
    "missing": int,
    "mean": float,
}
_SAVING = ("saving", "saving_low", "saving_high")
_DRAWN = ("latency_s", "cpu_s", "expected_hashes")


def read_savings(path: Path, trials: pl.DataFrame) -> pl.DataFrame:
    table = read_table(path, _COLUMNS | dict.fromkeys(_SAVING, float | None)).sort("policy", "metric")
    for metric in _DRAWN:
        if table.filter(metric=metric)["trials"].sum() != len(trials):
            altered(path.with_name("trials.csv"), f"its rows are not those that {path.name} counts")
    return table


def verdict(summary: pl.DataFrame) -> str:
    """Expected work picks the policy, as the luck of mining would pick one by latency."""
    baseline, work = summary["baseline"][0], summary.filter(metric="expected_hashes").drop_nulls("saving")
    if work.is_empty():
        took = quantity("latency_s", summary.filter(metric="latency_s")["mean"][0])
        return f"With {baseline}, the only policy, a message took {took} on average."
    best = work.sort("saving", descending=True, maintain_order=True).row(0, named=True)
    if best["saving"] <= 0:
        return f"No policy needed fewer expected hashes than {baseline}."
    latency = summary.filter(metric="latency_s", policy=best["policy"]).row(0, named=True)
    return (
        f"Policy {best['policy']} needed the fewest expected hashes, {percent(best['saving'])} fewer than "
        f"{baseline}; {_latency(latency)}."
    )


def savings(summary: pl.DataFrame) -> list[Figure | Table]:
    means = _table(summary, _mean)
    parts: list[Figure | Table] = [Table("means", "Mean per message", "From summary.csv.", means, True)]
    saved, heading = summary.drop_nulls("saving"), f"Saving over {summary['baseline'][0]}"
    if saved.is_empty():
        return parts
    caption = "Of totals, with 95% intervals. One that crosses zero cannot be told from chance."
    chart = Figure("savings", heading, caption, _dots(saved, heading), True)
    return [
        chart,
        Table("saved", "The savings in figures", "From summary.csv.", _table(saved, _saving), True),
        *parts,
    ]


def _dots(saved: pl.DataFrame, heading: str) -> alt.LayerChart:
    table = saved.filter(pl.col("metric").is_in(_DRAWN)).select(
        "policy",
        series=pl.col("metric").replace(METRICS),
        value="saving",
        low="saving_low",
        high="saving_high",
    )
    x = alt.X("value:Q", axis=alt.Axis(title=heading, format="~%", grid=True))
    rows, names = alt.Y("policy:N", title=None), [title(metric) for metric in _DRAWN]
    dots = interval_dots(with_words(table, "saving", "policy", "series"), rows, x, names, None)
    return (dots + zero_line()).properties(width=640)


def _table(summary: pl.DataFrame, cell: Callable[[dict[str, Any]], str]) -> list[dict[str, str]]:
    metrics = [metric for metric in METRICS if metric in summary["metric"]]
    cells = {(row["policy"], row["metric"]): cell(row) for row in summary.iter_rows(named=True)}
    return [
        {"Policy": policy} | {title(metric): cells.get((policy, metric), NOTHING) for metric in metrics}
        for policy in summary["policy"].unique().sort()
    ]


def _latency(row: dict[str, Any]) -> str:
    saving, low, high = (row[name] for name in _SAVING)
    if low is None:
        return "one repeat cannot tell what that did to latency"
    if low <= 0 <= high:
        return "their difference in latency cannot be told from chance"
    return f"its latency was {percent(abs(saving))} {'lower' if saving > 0 else 'higher'}"


def _mean(row: dict[str, Any]) -> str:
    return quantity(row["metric"], row["mean"]) + (
        f"\nwithout {row['missing']:,} missing" if row["missing"] else ""
    )


def _saving(row: dict[str, Any]) -> str:
    return estimate("saving", *(row[name] for name in _SAVING)).replace(" (", "\n(")
