"""The kinds of chart that the papers' figures are made of. They take tables from `estimates.mean`."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from orchestrator.papers.units import NUMBER, SHARE, Unit
from orchestrator.results.report import style

WIDTH, HEIGHT = 250, 180
_LOG_TICKS = [digit * 10.0**power for power in range(-4, 5) for digit in (1, 3)]
_SERIES = ("color", "strokeDash", "fill", "shape")


def axis(field: str, title: str, levels: Sequence[float] | None = None, log: bool = False) -> alt.X:
    """Given the `levels` that were run, it has a tick at each."""
    ticks = alt.Axis() if levels is None else alt.Axis(format=",.3~f", values=sorted(levels))
    scale = alt.Scale(type="log" if log else "linear", zero=False, nice=False, padding=8)
    return alt.X(field, type="quantitative", title=title, axis=ticks, scale=scale)


def curves(
    means: pl.DataFrame,
    x: alt.X,
    title: str,
    series: str,
    names: Sequence[Any],
    unit: Unit = NUMBER,
    log: bool = False,
) -> alt.LayerChart:
    """A line through points with whiskers, for each series."""
    base, y = alt.Chart().encode(x=x), _measure(title, unit, log)
    whiskers = base.mark_rule().encode(y=alt.Y("low:Q", **y), y2="high:Q", **style.by_colour(series, names))
    lines = style.curves(base.encode(y=alt.Y("value:Q", **y)), series, names)
    if log:  # which has no place for a whisker that reaches 0
        means = means.with_columns(low=pl.when(pl.col("low") > 0).then("low"))
    return _layered(means, unit, whiskers, *lines.layer)


def bands(
    means: pl.DataFrame, x: alt.X, title: str, series: str, names: Sequence[Any], **line: Any
) -> alt.LayerChart:
    """A line in a pale band for each series, where there are too many points to mark."""
    base, y = alt.Chart().encode(x=x), _measure(title, NUMBER)
    band = base.mark_area(opacity=0.2, **line).encode(
        y=alt.Y("low:Q", **y), y2="high:Q", **style.by_colour(series, names)
    )
    lines = base.mark_line(**line).encode(y=alt.Y("value:Q", **y), **style.by_dash(series, names))
    return _layered(means, NUMBER, band, lines)


def dots(
    means: pl.DataFrame,
    rows: str,
    title: str,
    unit: Unit = NUMBER,
    series: str | None = None,
    names: Sequence[Any] = (),
) -> alt.LayerChart:
    """A point with whiskers for each entry of `rows`, in the table's order."""
    order, x = means[rows].unique(maintain_order=True).to_list(), _measure(title, unit)
    base = alt.Chart().encode(y=alt.Y(rows, type="nominal", title=None, sort=order))
    whiskers = base.mark_rule().encode(x=alt.X("low:Q", **x), x2="high:Q")
    points = base.mark_point().encode(x=alt.X("value:Q", **x))
    if series:
        offset = alt.YOffset(series, type="nominal", sort=list(names))
        whiskers = whiskers.encode(yOffset=offset, **style.by_colour(series, names))
        points = points.encode(yOffset=offset, **style.by_shape(series, names))
    return _layered(means, unit, whiskers, points)


def panels(*charts: alt.LayerChart) -> alt.HConcatChart:
    """Side by side, with the last one's legend."""
    for layer in (layer for chart in charts[:-1] for layer in chart.layer):
        for channel in _SERIES:
            if layer.encoding[channel] is not alt.Undefined:
                layer.encoding[channel]["legend"] = None
    return alt.HConcatChart(hconcat=list(charts), spacing=24)


def _measure(title: str, unit: Unit, log: bool = False) -> dict[str, Any]:
    ticks = alt.Axis(format=".2~%") if unit.scale == SHARE.scale else alt.Axis(format=",.4~f")
    if log:  # Vega's own grid has nine lines to a decade.
        ticks = alt.Axis(format=",.4~f", values=_LOG_TICKS)
    scale = alt.Scale(type="log") if log else alt.Scale(zero=unit != SHARE)  # Shares often crowd near 100%.
    return {"title": title, "axis": ticks, "scale": scale}


def _layered(means: pl.DataFrame, unit: Unit, *layers: Any) -> alt.LayerChart:
    """A whisker stops where the unit does. Legends are kept apart, or one that is off would hide all."""
    data = means.drop_nulls("value").with_columns(pl.col("low", "high").clip(unit.least, unit.most))
    apart = alt.Resolve(legend=dict.fromkeys(_SERIES, "independent"))
    return alt.LayerChart(data=data, layer=list(layers), resolve=apart, width=WIDTH, height=HEIGHT)
