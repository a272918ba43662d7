"""The peers that disagree, and what they disagree on."""

import altair as alt
import polars as pl

from orchestrator.results.report.charts import HEIGHT
from orchestrator.results.report.page import Figure, Table
from orchestrator.results.report.run.folder import Run
from orchestrator.words import NOTHING, counted, listed, number

_ROWS = 10


def agreement(run: Run) -> list[Figure | Table]:
    held = ledgers(run)
    peers, shown = len(run.honest_peers), held.head(_ROWS)
    rows = [
        {
            "Ledger": row["ledger"],
            "Peers": number(row["count"]),
            "Which": listed(row["peer"], 3),
            "Confirmed": number(row["confirmed"][0]),
            "Rejected": _range(row["rejected"]),
            "Pending": _range(row["pending"]),
        }
        for row in shown.iter_rows(named=True)
    ]
    caption = f"{counted(peers, 'honest peer')} ended with {counted(len(held), 'ledger')}"
    caption += f", of which these are the {_ROWS} commonest." if len(held) > _ROWS else "."
    caption += (
        " A ledger is a set of confirmed transactions. Unlike the metric agreement, it includes attackers'."
    )
    title = "Peers that disagree" if len(held) > 1 else "No peer disagrees"
    parts: list[Figure | Table] = [Table("ledgers", title, caption, rows), *_breaches(run)]
    if len(held) > 1:
        caption = "Transactions that some honest peers had confirmed at the end, and others had not."
        parts.insert(0, Figure("disagreement", "How the peers divide", caption, _divisions(run)))
    return parts


def ledgers(run: Run) -> pl.DataFrame:
    """The commonest first."""
    groups = run.honest_peers.group_by("ledger_digest", maintain_order=True)
    table = groups.agg("peer", "confirmed", "rejected", "pending", count=pl.len())
    return table.sort("count", descending=True, maintain_order=True).rename({"ledger_digest": "ledger"})


def breaches(run: Run) -> pl.DataFrame:
    """The transactions whose final standing breaks safety, with `breach` in words."""
    confirmed = pl.col("confirmed_peers") > 0
    breach = (
        pl.when(pl.col("conflict").is_not_null() & confirmed.all().over("conflict"))
        .then(pl.lit("both sides confirmed"))
        .when(confirmed & (pl.col("kind") == "invalid"))
        .then(pl.lit("invalid, yet confirmed"))
        .when(confirmed & (pl.col("rejected_peers") > 0))
        .then(pl.lit("split verdict"))
    )
    return run.transactions.with_columns(breach=breach).drop_nulls("breach")


def _breaches(run: Run) -> list[Table]:
    table = breaches(run).sort(pl.coalesce("conflict", "tx"), "tx")
    rows = [
        {
            "Transaction": str(row["tx"]),
            "Conflict": NOTHING if row["conflict"] is None else str(row["conflict"]),
            "Breach": row["breach"],
            "Confirmed by": number(row["confirmed_peers"]),
            "Rejected by": number(row["rejected_peers"]),
        }
        for row in table.head(_ROWS).iter_rows(named=True)
    ]
    caption = "As they stood at the end." + (
        f" The first {_ROWS} of {len(table):,}." if len(table) > _ROWS else ""
    )
    return [Table("breaches", "Transactions that break safety", caption, rows)] if rows else []


def _divisions(run: Run) -> alt.Chart:
    peers = len(run.honest_peers)
    divided = run.transactions.filter(pl.col("confirmed_peers").is_between(0, peers, closed="none"))
    bars = (
        divided.group_by(twentieth=pl.col("confirmed_peers") * 20 // peers * 5).len("count").sort("twentieth")
    )
    start = pl.col("twentieth")
    bars = bars.with_columns(
        start=start / 100,
        end=(start + 5) / 100,
        says=pl.format("{} confirmed by {}% to under {}% of the peers", "count", start, start + 5),
    )
    share = alt.Axis(title="Honest peers that confirmed it", format="%")
    chart = alt.Chart(bars, height=HEIGHT).mark_rect(stroke="white", strokeWidth=1)
    return chart.encode(
        x=alt.X("start:Q", axis=share, scale=alt.Scale(domain=[0, 1])),
        x2="end:Q",
        y=alt.Y("count:Q", axis=alt.Axis(title="Transactions", tickMinStep=1, format=",d")),
        y2=alt.datum(0),
        description="says:N",
    )


def _range(counts: list[int]) -> str:
    return " to ".join(map(number, sorted({min(counts), max(counts)})))
