"""The staircase: a block's work triples at certain sizes, and is flat between them."""

import math

import altair as alt
import polars as pl

from nodes.stardust.block import MAX_BYTES, overhead
from nodes.stardust.work import expected_hashes
from orchestrator.results.report.charts import PREFIXED
from orchestrator.results.report.page import Figure
from orchestrator.results.report.style import INK, by_dash, by_shape
from orchestrator.words import counted, number

OVERHEAD = overhead(4, bytes(8))  # of a chunk's block: four parents and its tag


def staircase(trials: pl.DataFrame) -> Figure:
    scores = trials["score"].unique().sort().to_list()
    even = trials.filter(pl.col("largest_block") == -(-pl.col("size") // pl.col("blocks"))).drop_nulls(
        "hashes"
    )
    measured = even.group_by("score", data="largest_block").agg(
        hashes=pl.col("hashes").sum() / pl.col("blocks").sum(), blocks=pl.col("blocks").sum()
    )
    measured = measured.sort("score", "data")
    says = [
        f"{data:,} bytes: {number(hashes)} hashes, the mean of {counted(blocks, 'block')}"
        for _, data, hashes, blocks in measured.rows()
    ]
    measured = measured.with_columns(says=pl.Series(says, dtype=pl.String))
    least = max(min(500, *trials["largest_block"]) // 2, 1)
    steps = pl.concat(_steps(score, least) for score in scores)
    hashes = pl.concat([steps["hashes"], measured["hashes"]]).clip(1).log10()
    decades = [10**power for power in range(math.floor(min(hashes)), math.ceil(max(hashes)) + 1)]
    ticks = [10, 100, 300, 1000, 3000, 10_000, 30_000]
    base = alt.Chart().encode(
        x=alt.X("data:Q", title="Data in a block (bytes)")
        .scale(type="log", nice=False)
        .axis(values=[tick for tick in ticks if tick >= least], tickCount=100, format="~s"),
        y=alt.Y("hashes:Q", title="Hashes per block")
        .scale(type="log")
        .axis(values=decades, labelExpr=PREFIXED),
    )
    line = base.properties(data=steps).mark_line(interpolate="step-after", color=INK, aria=False)
    dots = base.properties(data=measured).mark_point(size=28, opacity=0.75).encode(description="says:N")
    if len(scores) > 1:
        line, dots = (
            line.encode(**by_dash("score", scores, "Score")),
            dots.encode(**by_shape("score", scores, "Measured")),
        )
    caption = "The line is the work to expect at the node's score, with four parents."
    if len(measured):
        caption += " Points are the mean hashes tried, for the messages that were split into equal blocks."
    chart = alt.layer(line, dots)
    return Figure("staircase", "The staircase of work", caption, chart)


def _steps(score: int, least: int) -> pl.DataFrame:
    """Its two ends, and each size that needs more than the one before."""
    sizes = range(least, MAX_BYTES - OVERHEAD + 1)
    hashes = [float(expected_hashes(size + OVERHEAD, score)) for size in sizes]
    table = pl.DataFrame({"score": score, "data": sizes, "hashes": hashes})
    return table.filter(pl.col("hashes").is_first_distinct() | (pl.col("data") == sizes[-1]))
