"""A metric across a sweep, as curves and as a heat map."""

from typing import Any

import altair as alt
import numpy as np
import polars as pl

from orchestrator.results.files import slug
from orchestrator.results.report import wording
from orchestrator.results.report.charts import (
    FULL_WIDTH,
    WIDTH,
    interval_curves,
    interval_dots,
    metric_axis,
    with_words,
)
from orchestrator.results.report.page import Figure
from orchestrator.results.report.style import INK, PALE
from orchestrator.results.report.sweep.layout import Layout

_CELL = 64  # pixels across, where there is room
_RAMPS = {"forked_rate": ["#fdf4ec", "#ee8f45", "#7f2704"]}
_RAMP = ["#f1f6fb", "#6aaed6", "#08306b"]


def curves(layout: Layout, metric: str) -> Figure:
    table = with_words(layout.table(metric), metric, "panel", "series", "place").drop_nulls("value")
    whole = {"domain": [0, 1]} if metric in ("forked_rate", "stalled_rate") else {"zero": True}
    value: dict[str, Any] = {"axis": metric_axis(metric), "scale": alt.Scale(**whole)}
    if layout.numeric:
        table = table.with_columns(x=pl.col("along").cast(pl.Float64))
        chart = interval_curves(table, _along(layout), alt.Y("value:Q", **value), layout.names, layout.series)
    else:
        rows = alt.Y(
            "along:N", title=layout.x, scale=alt.Scale(domain=layout.along), axis=alt.Axis(grid=False)
        )
        value["axis"].grid = True
        chart = interval_dots(table, rows, alt.X("value:Q", **value), layout.names, layout.series)
    caption = f"Column {metric}, with 95% intervals.{layout.omission}"
    name = f"{slug(metric)}-by-{slug(layout.x)}"
    return Figure(name, wording.title(metric), caption, _panels(chart, layout, WIDTH), len(layout.panels) > 1)


def heat_map(layout: Layout, metric: str) -> Figure:
    table = with_words(layout.table(metric), metric, "panel", "series", "place")
    top = 1.0 if wording.is_share(metric) else max([*table["value"].drop_nulls(), 0]) or 1.0
    labels = pl.Series([wording.quantity(metric, value) for value in table["value"]])
    table = table.with_columns(label=labels, dark=(pl.col("value") > top * 0.58).fill_null(False))
    cell = min(_CELL, (FULL_WIDTH - 60) // len(layout.along))
    turned = max(map(len, layout.along)) * 6.5 > cell
    x_axis = alt.Axis(
        title=layout.x, labelAngle=-45 if turned else 0, ticks=False, domain=False, labelPadding=5
    )
    y_axis = alt.Axis(title=layout.series, ticks=False, domain=False, labelPadding=6)
    base = alt.Chart().encode(
        x=alt.X("along:N", scale=alt.Scale(domain=layout.along), axis=x_axis),
        y=alt.Y("series:N", scale=alt.Scale(domain=layout.names), axis=y_axis if layout.series else None),
    )
    ramp = alt.Scale(domain=[0, top / 2, top], range=_RAMPS.get(metric, _RAMP), interpolate="lab")
    numbered = cell >= 40
    legend = alt.Legend(
        title=wording.axis_title(metric),
        titleLimit=240,
        tickCount=2,
        format="~%" if wording.is_share(metric) else ",~r",
        gradientLength=56,
    )
    colour = alt.Color("value:Q", scale=ramp, legend=legend)
    cells = base.mark_rect(stroke="white", strokeWidth=2, invalid="show").encode(
        color=alt.when("isValid(datum.value)").then(colour).otherwise(alt.value(PALE)), description="says:N"
    )
    ink = alt.when(alt.datum.dark).then(alt.value("white")).otherwise(alt.value(INK))
    layers = [cells, base.mark_text(aria=False).encode(text="label:N", color=ink)][: 1 + numbered]
    width = cell * len(layout.along)
    chart = _panels(alt.LayerChart(data=table, layer=layers, height=alt.Step(30)), layout, width)
    caption = f"Column {metric}. {layout.omission}"
    name = f"{slug(metric)}-map-by-{slug(layout.x)}"
    return Figure(name, wording.title(metric), caption, chart, len(layout.panels) > 1 or width > WIDTH)


def _along(layout: Layout) -> alt.X:
    """Where values would crowd a linear axis, it is logarithmic or, with a zero among them, evenly spaced."""
    values = np.array(layout.along, float)
    crowded = len(values) > 2 and np.diff(values).min() < np.ptp(values) / len(values) / 3
    if len(values) == 1 or (crowded and values[0] <= 0):
        scale = alt.Scale(type="point", domain=layout.along, padding=0.3)
        return alt.X("along:O", scale=scale, axis=alt.Axis(title=layout.x, labelOverlap=True))
    scale = alt.Scale(type="log" if crowded else "linear", zero=False, nice=False, padding=18)
    ticks: dict[str, Any] = {"values": values.tolist(), "tickCount": 100} if len(values) <= 10 else {}
    return alt.X("x:Q", scale=scale, axis=alt.Axis(title=layout.x, format=",~r", labelFlush=False, **ticks))


def _panels(chart: alt.LayerChart, layout: Layout, width: int) -> alt.TopLevelMixin:
    if len(layout.panels) == 1:
        return chart.properties(width=width)
    header = alt.Header(title=None, labelLimit=width, labelExpr="split(datum.value, ', ')")
    panels = chart.properties(width=width).facet(
        alt.Facet("panel:N", sort=layout.panels, header=header), columns=max(FULL_WIDTH // width, 1)
    )
    return panels.resolve_axis(x="independent")
