"""What submitting cost, by policy and size."""

from pathlib import Path

import altair as alt
import numpy as np
import polars as pl

from orchestrator.results.intervals import student
from orchestrator.results.report.charts import (
    PREFIXED,
    interval_curves,
    interval_panels,
    metric_axis,
    spread,
    with_words,
)
from orchestrator.results.report.page import Figure, Page
from orchestrator.results.report.reading import read_table
from orchestrator.results.report.trials.online import learning
from orchestrator.results.report.trials.savings import read_savings, savings, verdict
from orchestrator.results.report.trials.work import staircase
from orchestrator.results.report.wording import title
from orchestrator.words import counted, listed, percent

_COLUMNS = {
    "policy": str,
    **dict.fromkeys(("trial", "repeat", "size", "blocks", "largest_block", "score"), int),
    **dict.fromkeys(("latency_s", "cpu_s", "cpu_utilisation", "expected_hashes", "nominal_hashes"), float),
    **dict.fromkeys(("hashes", "inclusion_s", "reward", "exploit_hashes"), float | None),
    **dict.fromkeys(("client", "host"), str),
}
_DRAWN = ("latency_s", "cpu_s", "cpu_utilisation", "expected_hashes", "inclusion_s")
_MOST_SIZES = 12
_MOST_POINTS = 60  # in one panel
_INTERVALS = ", with 95% intervals if there are two or more"


def submissions(page: Page, path: Path, summarised: bool) -> None:
    """Fill in the page of collect, compare or online."""
    trials = read_table(path, _COLUMNS).sort("trial")
    if trials.is_empty():
        return
    sizes, collected = trials["size"].unique().sort().to_list(), page.name == "collect"
    page.sentence = f"{counted(len(trials), 'submission')} of {counted(len(sizes), 'size')} were made."
    places = {name: listed(trials[name].unique().sort().to_list(), 4) for name in ("score", "client", "host")}
    amounts = [counted(len(trials), "submission"), counted(trials["repeat"].n_unique(), "repeat")]
    page.setting = " · ".join([*amounts, *(f"{name} {value}" for name, value in places.items())])
    if summarised:
        summary = read_savings(path.with_name("summary.csv"), trials)
        page.sentence, page.sections["Savings"] = verdict(summary), savings(summary)
    elif collected:
        page.sentence = _best_split(trials)
    metrics = [metric for metric in _DRAWN if trials[metric].count()]
    if collected:
        shown = spread(sizes, _MOST_SIZES)
        page.sections["By size and number of blocks"] = [
            _by_blocks(trials, metric, shown) for metric in metrics
        ]
    else:
        if page.name == "online":
            learning(page, trials)
        page.sections["By policy and size"] = [_by_size(trials, metric) for metric in metrics]
    page.sections["Proof of work"] = [staircase(trials)]


def means(trials: pl.DataFrame, metric: str, *keys: str) -> pl.DataFrame:
    """`value` over the repeats, and its Student interval."""
    interval = student(pl.col(metric), 0, 1.0 if metric == "cpu_utilisation" else np.inf)
    return trials.drop_nulls(metric).group_by(keys).agg(**interval._asdict()).sort(keys)


def _by_size(trials: pl.DataFrame, metric: str) -> Figure:
    table = means(trials, metric, "policy", "size").rename({"policy": "series"})
    table = with_words(table.with_columns(place=pl.format("{} bytes", "size")), metric, "series", "place")
    names, crowded = trials["policy"].unique().sort().to_list(), len(table) > _MOST_POINTS
    x = alt.X(
        "size:Q", axis=alt.Axis(title="Message (bytes)", labelExpr=PREFIXED), scale=alt.Scale(zero=True)
    )
    y = alt.Y("value:Q", axis=metric_axis(metric))
    chart = interval_panels(table, x, y, names) if crowded else interval_curves(table, x, y, names, "Policy")
    return Figure(f"{metric}-by-size", title(metric), _caption(trials, metric, _INTERVALS), chart, crowded)


def _by_blocks(trials: pl.DataFrame, metric: str, sizes: list[int]) -> Figure:
    """Without intervals: those of its few repeats would dwarf the curves."""
    names = {size: f"{size:,} bytes" for size in sizes}
    table = means(trials.filter(pl.col("size").is_in(sizes)), metric, "size", "blocks").with_columns(
        series=pl.col("size").replace_strict(names, return_dtype=pl.String),
        place=pl.format("in {}", "blocks"),
        **dict.fromkeys(("low", "high"), pl.lit(None, pl.Float64)),
    )
    ticks = [count for count in (1, 3, 10, 30, 100, 1000, 10_000) if count <= max(trials["blocks"])]
    axis = alt.Axis(title="Equal blocks", values=ticks, tickCount=100, labelFlush=False)
    x = alt.X("blocks:Q", axis=axis, scale=alt.Scale(type="log", nice=False, padding=8))
    y = alt.Y("value:Q", axis=metric_axis(metric))
    chart = interval_panels(with_words(table, metric, "series", "place"), x, y, [*names.values()])
    caption = _caption(trials, metric)
    if (total := trials["size"].n_unique()) > len(sizes):
        caption += f" It shows {len(sizes)} of the {total:,} sizes."
    return Figure(f"{metric}-by-blocks", title(metric), caption, chart, wide=True)


def _caption(trials: pl.DataFrame, metric: str, intervals: str = "") -> str:
    caption = f"The mean of {metric} over the repeats{intervals}."
    missing = trials[metric].null_count()
    return caption + (f" It leaves out {counted(missing, 'submission')} without a value." if missing else "")


def _best_split(trials: pl.DataFrame) -> str:
    splits = trials.group_by("size", "blocks").agg(work=pl.col("nominal_hashes").mean()).sort("blocks")
    sizes = splits.group_by("size").agg(best=pl.col("work").min(), fewest=pl.col("work").first())
    saving = 1 - sum(sizes["best"]) / sum(sizes["fewest"])
    return (
        f"Over {counted(len(sizes), 'size')}, the best of the splits tried need {percent(saving)} "
        "fewer expected hashes in all than the fewest equal blocks."
    )
