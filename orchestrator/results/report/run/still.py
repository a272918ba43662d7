"""A window of the DAG as a chart, for a paper."""

from typing import Any

import altair as alt
import polars as pl

from orchestrator.results.report.charts import FULL_WIDTH
from orchestrator.results.report.run.blocks import LANES
from orchestrator.results.report.style import BLUE, GREY, INK, ORANGE, RED

FILLS = {"genesis": INK, "confirmed": BLUE, "undecided": "#ffffff", "rejected": "#f6cfb4", "disputed": RED}
_SIGNS = {
    "rejected": " (\N{MULTIPLICATION SIGN})",
    "disputed": " (\N{MINUS SIGN})",
}  # the marks, in the legend
_MARKS = {"rejected": "M-1,-1L1,1M-1,1L1,-1", "disputed": "M-1.2,0L1.2,0"}


def still(table: pl.DataFrame) -> alt.LayerChart:
    """As things stood at the end of the run."""
    ends = table.select(parent="tx", parent_lane="lane")
    edges = (
        table.select("tx", "lane", parent="parents")
        .explode("parent")
        .join(ends, "parent", maintain_order="left")
    )
    rivals = (
        table.filter(pl.col("conflict") != pl.col("tx"))
        .select("tx", "lane", parent="conflict", link=pl.lit("double spend"))
        .join(ends, "parent", maintain_order="left")
    )
    nodes = table.select(
        *("tx", "lane", "fate"),
        issuer=pl.when("honest").then(pl.lit("honest")).otherwise(pl.lit("attacker")),
        tip=pl.when(pl.col("first_approved_s").is_null()).then(pl.lit("tip")),
    )
    scale = alt.Scale(domain=[table["tx"][0] - 2, table["tx"][-1] + 2], nice=False)
    place: dict[str, Any] = {
        "x": alt.X("tx:Q", scale=scale, axis=alt.Axis(title="Transaction, in order of issue", format=",d")),
        "y": alt.Y("lane:Q", scale=alt.Scale(domain=[LANES, -1], nice=False), axis=None),
    }
    links = alt.Chart().encode(x2="parent:Q", y2="parent_lane:Q", **place)
    base = alt.Chart(nodes).encode(**place)
    fates = {fate: fill for fate, fill in FILLS.items() if fate in nodes["fate"]}
    signs = alt.Legend(title=None, labelExpr=f"datum.label + ({_SIGNS}[datum.label] || '')")
    spends = alt.StrokeDash(
        "link:N",
        scale=alt.Scale(domain=["double spend"], range=[[4, 2]]),
        legend=alt.Legend(title=None, symbolStrokeColor=RED, symbolSize=300),
    )
    shapes = alt.Scale(domain=["honest", "attacker"], range=["circle", "triangle-up"])
    layers = [
        links.properties(data=edges).mark_rule(color=GREY, strokeWidth=0.5, opacity=0.55),
        links.properties(data=rivals).mark_rule(color=RED, strokeWidth=1.6).encode(strokeDash=spends),
        base.mark_point(filled=False, size=260, strokeWidth=2)
        .encode(stroke=alt.Stroke("tip:N", scale=alt.Scale(domain=["tip"], range=[ORANGE]), title=None))
        .transform_filter(alt.datum.tip),
        base.mark_point(size=100, stroke=INK, strokeWidth=0.7).encode(
            fill=alt.Fill(
                "fate:N", scale=alt.Scale(domain=list(fates), range=[*fates.values()]), legend=signs
            ),
            shape=alt.Shape("issuer:N", scale=shapes, legend=alt.Legend(title=None, symbolFillColor="white")),
        ),
        *(
            base.mark_point(shape=path, size=26, filled=False, strokeWidth=1.4)
            .encode(stroke=alt.value(INK if fate == "rejected" else "white"))
            .transform_filter(alt.datum.fate == fate)
            for fate, path in _MARKS.items()
        ),
    ]
    return alt.LayerChart(layer=layers, width=FULL_WIDTH, height=340)
