"""Charts that several kinds of report draw.

Users' text reaches them as data and titles only, never as a field's name or in an expression.
A column `says` is what a mark tells the pointer and a screen reader.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from orchestrator.results.report import wording
from orchestrator.results.report.style import BLUE, GREY, by_colour, by_dash, by_shape, curves

WIDTH, FULL_WIDTH, HEIGHT = 380, 860, 230
PREFIXED = "format(datum.value, '~s')"  # labels such as 500k and 2M
_STEPS = 400  # of a cumulative curve: more than its height in pixels
_NUDGE = 3  # pixels between the marks of series that would hide each other


def metric_axis(metric: str) -> alt.Axis:
    if metric.endswith("hashes"):
        return alt.Axis(title=wording.axis_title(metric), labelExpr=PREFIXED)
    style = "~%" if wording.is_share(metric) else ",~r"
    return alt.Axis(title=wording.axis_title(metric), format=style)


def with_words(table: pl.DataFrame, metric: str, *labels: str) -> pl.DataFrame:
    """Adds `says` to a table with `value`, `low` and `high`."""
    says = [
        ", ".join(str(row[label]) for label in labels if row[label])
        + f": {wording.estimate(metric, row['value'], row['low'], row['high'])}"
        for row in table.iter_rows(named=True)
    ]
    return table.with_columns(says=pl.Series(says, dtype=pl.String))


def interval_curves(
    table: pl.DataFrame, x: alt.X, y: alt.Y, names: Sequence[str], legend: str | None
) -> alt.LayerChart:
    """A curve of `value` for each `series`, with whiskers from `low` to `high`."""
    step = min(_NUDGE, WIDTH / table["place"].n_unique() / len(names) / 2)
    nudges = {name: (place - (len(names) - 1) / 2) * step for place, name in enumerate(names)}
    table = table.with_columns(nudge=pl.col("series").replace_strict(nudges, return_dtype=pl.Float64))
    base, nudge = alt.Chart().encode(x=x, y=y, description="says:N"), alt.ExprRef("datum.nudge")
    whiskers = base.mark_rule(strokeWidth=1, color=BLUE, opacity=0.7, aria=False, xOffset=nudge)
    whiskers = whiskers.encode(y="low:Q", y2="high:Q")
    if len(names) == 1 and not names[0]:
        layers: list[Any] = [whiskers, base.mark_line(aria=False), base.mark_point()]
    else:
        layers = [
            whiskers.encode(**by_colour("series", names)),
            curves(base, "series", names, legend, xOffset=nudge),
        ]
    return alt.LayerChart(data=table, layer=layers)


def interval_panels(table: pl.DataFrame, x: alt.X, y: alt.Y, names: Sequence[str]) -> alt.FacetChart:
    """The same with a panel for each series, where they would tangle in one."""
    base = alt.Chart().encode(x=x, y=y)
    layers = [
        base.mark_area(opacity=0.22, aria=False).encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=1.3, aria=False),
        base.mark_point(size=16).encode(description="says:N"),
    ]
    panels = alt.Facet("series:N", sort=list(names), header=alt.Header(title=None, labelLimit=220))
    chart = alt.LayerChart(data=table, layer=layers, width=220, height=120).facet(panels, columns=4)
    return chart.resolve_axis(x="independent")


def interval_dots(
    table: pl.DataFrame, rows: alt.Y, x: alt.X, names: Sequence[str], legend: str | None
) -> alt.LayerChart:
    """The same for categories, which no line should join."""
    base = alt.Chart().encode(y=rows, x=x, yOffset=alt.YOffset("series:N", sort=list(names)))
    whiskers, dots = (
        base.mark_rule(strokeWidth=1.4, color=BLUE, aria=False).encode(x="low:Q", x2="high:Q"),
        base.mark_point(),
    )
    if len(names) > 1:
        whiskers = whiskers.encode(**by_colour("series", names))
        dots = dots.encode(**by_shape("series", names, legend))
    layers = [whiskers, dots.encode(description="says:N")]
    return alt.LayerChart(data=table, layer=layers, height=alt.Step(max(26 // len(names), 11)))


def cumulative(samples: Mapping[str, pl.Series], x_axis: alt.Axis, y_title: str) -> alt.Chart:
    """The share of each sample that is at most x. Empty values never count, so they keep it under 100%."""
    parts, end = [], max(max(sample.drop_nulls(), default=0) for sample in samples.values()) * 1.03 or 1.0
    for name, sample in samples.items():
        values = sample.drop_nulls().cast(pl.Float64).sort().to_numpy()
        steps = np.unique(values[spread(range(len(values)), _STEPS)])
        shares = [0.0, *np.searchsorted(values, steps, side="right") / len(sample)]
        parts.append(pl.DataFrame({"series": name, "x": [0.0, *steps, end], "share": [*shares, shares[-1]]}))
    chart = alt.Chart(pl.concat(parts).with_row_index("order")).mark_line(
        interpolate="step-after", aria=False
    )
    return chart.encode(
        x=alt.X("x:Q", axis=x_axis, scale=alt.Scale(nice=False)),
        y=alt.Y("share:Q", axis=alt.Axis(title=y_title, format="%"), scale=alt.Scale(domain=[0, 1])),
        order="order:Q",
        **(by_dash("series", list(samples)) if len(samples) > 1 else {}),
    )


def zero_line() -> alt.Chart:
    return alt.Chart(pl.DataFrame({"zero": [0]})).mark_rule(color=GREY, aria=False).encode(x="zero:Q")


def spread(values: Sequence[Any], most: int) -> list[Any]:
    """All of them, or `most` at even steps from the first to the last."""
    return [
        values[place] for place in np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)
    ]
