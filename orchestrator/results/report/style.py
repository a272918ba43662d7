"""The look of every chart. No series is told from another by colour alone, so figures survive grey print."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import altair as alt
import vl_convert

INK, GREY, PALE = "#1c2430", "#6b7480", "#e4e7eb"
# From Okabe and Ito's and Paul Tol's palettes for colour blindness. Neighbours differ in lightness.
BLUE, ORANGE, GREEN, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00"
COLOURS = (BLUE, ORANGE, INK, SKY, RED, GREEN, "#cc79a7", "#332288", "#999933", "#882255", GREY)
DASHES = ([1, 0], [6, 3], [2, 2], [9, 3, 2, 3], [12, 4], [4, 4], [6, 2, 2, 2, 2, 2], [1, 4], [10, 2, 5, 2])
_SALTIRE = "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z"
_STAR = "M0,-1.3L.35,-.45L1.25,-.4L.55,.2L.75,1.05L0,.6L-.75,1.05L-.55,.2L-1.25,-.4L-.35,-.45Z"
SHAPES = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross"),
    *(_SALTIRE, _STAR, "triangle-left", "triangle-right"),
)

_TEXT = {"labelFontSize": 11, "titleFontSize": 12, "labelColor": INK, "titleColor": INK}
_CONFIG: dict[str, Any] = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "view": {"continuousWidth": 380, "continuousHeight": 230, "stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "color": INK, "subtitleColor": GREY},
    "axis": _TEXT | {"titleFontWeight": "normal", "gridColor": PALE, "domainColor": GREY, "tickColor": GREY},
    "axisX": {"grid": False, "labelAngle": 0},
    "axisQuantitative": {"tickCount": 6},
    "legend": _TEXT | {"titleFontWeight": "normal", "labelLimit": 260, "symbolOpacity": 1},
    "header": _TEXT | {"labelFontSize": 12, "labelFontWeight": "bold"},
    "mark": {"color": BLUE},
    "line": {"strokeWidth": 1.8},
    "point": {"filled": True, "size": 55, "opacity": 1},
    "text": {"color": INK, "fontSize": 11},
}


def themed[Drawn: alt.TopLevelMixin](chart: Drawn) -> Drawn:
    """Apply it to the outermost chart only."""
    return chart.configure(**_CONFIG)


def by_dash(field: str, names: Sequence[Any], title: str | None = None) -> dict[str, Any]:
    """Encodings for lines. Equal `names` give equal looks from chart to chart."""
    legend = alt.Legend(title=title, symbolType="stroke", symbolSize=700, symbolStrokeWidth=1.8)
    return {
        "color": alt.Color(field, type="nominal", scale=_scale(names, COLOURS), legend=legend),
        "strokeDash": alt.StrokeDash(field, type="nominal", scale=_scale(names, DASHES), legend=legend),
    }


def by_shape(field: str, names: Sequence[Any], title: str | None = None) -> dict[str, Any]:
    """Encodings for points."""
    legend = alt.Legend(title=title, symbolSize=70, values=list(names))
    # Vega-Lite merges legends of equal domains, and would hide this one with that of `by_colour`.
    domain = [*names, None]
    return {
        "fill": alt.Fill(field, type="nominal", scale=_scale(domain, COLOURS), legend=legend),
        "shape": alt.Shape(field, type="nominal", scale=_scale(domain, SHAPES), legend=legend),
    }


def by_colour(field: str, names: Sequence[Any]) -> dict[str, Any]:
    """Encodings for what only goes with a series, such as its intervals."""
    return {"color": alt.Color(field, type="nominal", scale=_scale(names, COLOURS), legend=None)}


def curves(
    base: alt.Chart, field: str, names: Sequence[Any], title: str | None = None, **mark: Any
) -> alt.LayerChart:
    """A dashed line through shaped points for each series of `base`, which has its x and y already."""
    dashes = alt.StrokeDash(field, type="nominal", scale=_scale(names, DASHES), legend=None)
    lines = base.mark_line(aria=False, **mark).encode(strokeDash=dashes, **by_colour(field, names))
    points = base.mark_point(**mark).encode(**by_shape(field, names, title))
    return alt.LayerChart(layer=[lines, points])


def render(chart: alt.TopLevelMixin, kind: str) -> bytes:
    with alt.data_transformers.enable("default", max_rows=None):
        spec = themed(chart).to_dict(validate=False)
    if kind == "svg":
        return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
    if kind == "pdf":
        return vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])
    raise ValueError(f"a chart is svg or pdf, not {kind!r}")


def _scale(names: Sequence[Any], looks: Sequence[Any]) -> alt.Scale:
    return alt.Scale(domain=list(names), range=list(islice(cycle(looks), len(names))))
