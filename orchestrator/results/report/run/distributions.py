"""How long transactions waited, and what weight they reached."""

import math

import altair as alt
import polars as pl

from orchestrator.results.report.charts import HEIGHT, WIDTH, cumulative
from orchestrator.results.report.page import Figure
from orchestrator.results.report.run.folder import Run
from orchestrator.words import counted

_BARS = 30
_KINDS = ("valid", "double-spend", "invalid")


def distributions(run: Run) -> list[Figure]:
    own = run.transactions.filter(honest=True)
    valid, figures = own.filter(kind="valid"), []
    whose = f"Of the {counted(len(valid), 'valid, uncontested transaction')} from honest issuers."
    since_issue = alt.Axis(title="Time since issue (s)")
    if valid["first_confirmed_s"].count():
        by_all = pl.when(pl.col("confirmed_peers") == len(run.honest_peers)).then("last_confirmed_s")
        waits = valid.select(
            (pl.col("first_confirmed_s") - pl.col("issued_s")).alias("by one peer"),
            (by_all - pl.col("issued_s")).alias("by all"),
        )
        chart = cumulative(waits.to_dict(), since_issue, "Transactions confirmed")
        caption = f"{whose} A curve that ends under 100% leaves the rest unconfirmed."
        figures.append(Figure("confirmation", "Confirmation time", caption, chart))
    if own["weight_mean"].count():
        caption = (
            "Honest issuers' transactions that reached the vote, by their mean weight over the honest peers "
            "in the last episode."
        )
        figures.append(Figure("weights", "Weight", caption, _weights(own.drop_nulls("weight_mean"))))
    if valid["first_approved_s"].count():
        approvals = {"approved": valid["first_approved_s"] - valid["issued_s"]}
        chart = cumulative(approvals, since_issue, "Transactions approved")
        caption = f"{whose} The rest were still tips at the end."
        figures.append(Figure("approval", "Wait for the first approval", caption, chart))
    return figures


def _weights(table: pl.DataFrame) -> alt.FacetChart:
    """A histogram for each kind, as a few invalid transactions would vanish beside the valid ones."""
    top = max(1, *table["weight_mean"])
    step = math.ceil(top / _BARS)
    middle = (pl.col("weight_mean") / step + 0.5).floor() * step
    bars = table.group_by("kind", weight=middle).len("count").sort("kind", "weight")
    bars = bars.with_columns(
        start=pl.col("weight") - step * 0.45,
        end=pl.col("weight") + step * 0.45,
        says=pl.format("{} {} with a weight of about {}", "count", "kind", pl.col("weight").cast(pl.Int64)),
    )
    height = HEIGHT // bars["kind"].n_unique() - 14
    x = alt.X("start:Q", title="Weight", scale=alt.Scale(domain=[-step / 2, top + step], nice=False))
    y = alt.Y("count:Q", axis=alt.Axis(title=None, tickCount=2, tickMinStep=1, format=",d", minExtent=30))
    chart = alt.Chart(bars, width=WIDTH, height=height).mark_rect()
    chart = chart.encode(x=x.axis(tickMinStep=1), x2="end:Q", y=y, y2=alt.datum(0), description="says:N")
    header = alt.Header(
        title="Transactions", titleFontWeight="normal", labelFontSize=11, labelFontWeight="normal"
    )
    return chart.facet(row=alt.Row("kind:N", sort=_KINDS, header=header), spacing=18).resolve_scale(
        y="independent"
    )
