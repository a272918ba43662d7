"""What a run cost each machine."""

import altair as alt
import polars as pl

from orchestrator.results.report.page import Figure, Table
from orchestrator.results.report.run.folder import Run
from orchestrator.results.report.style import BLUE, ORANGE, PALE
from orchestrator.results.report.wording import quantity
from orchestrator.words import number

_PARTS = {"voting": BLUE, "selecting tips": ORANGE, "the rest": PALE}
_COLUMNS = {
    "actors": "Actors",
    "peers": "Peers",
    "cores": "Cores",
    "load": "Load",
    "cpu_s": "CPU time",
    "peak_memory_mb": "Memory (MB)",
    "max_lag_s": "Most lag",
    "lost_s": "An actor lost at",
}


def hosts(run: Run) -> list[Figure | Table]:
    summed = ("peers", "load", "cpu_s", "voting_cpu_s", "selecting_cpu_s", "peak_memory_mb")
    table = run.resources.group_by("host").agg(
        *(pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in summed),
        pl.col("cores", "max_lag_s").max(),
        pl.col("lost_s").min(),
        actors=pl.len(),
    )
    table = table.sort("host")
    rows = [
        {"Host": row["host"]}
        | {title: quantity(name, row[name]) for name, title in _COLUMNS.items() if table[name].count()}
        for row in table.iter_rows(named=True)
    ]
    caption = "Load is CPU seconds per second of the run. Memory is the sum of the actors' peaks."
    if table["lost_s"].count():
        caption += " What lost actors used is unknown, and left out."
    return [
        Figure("hosts", "CPU time", "Summed over each host's actors.", _bars(table)),
        Table("load", "Load", caption, rows, wide=True),
    ]


def _bars(table: pl.DataFrame) -> alt.Chart:
    voting, selecting = pl.col("voting_cpu_s"), pl.col("selecting_cpu_s")
    seconds = dict(zip(_PARTS, (voting, selecting, pl.col("cpu_s") - voting - selecting), strict=True))
    parts = table.select("host", **seconds).unpivot(index="host", variable_name="part").drop_nulls()
    says = [f"{host}, {part}: {number(value)} s" for host, part, value in parts.iter_rows()]
    parts = parts.with_columns(says=pl.Series(says, dtype=pl.String)).with_row_index("order")
    scale = alt.Scale(domain=list(_PARTS), range=list(_PARTS.values()))
    chart = alt.Chart(parts, height=alt.Step(30)).mark_bar(stroke="#555", strokeWidth=0.5)
    return chart.encode(
        y=alt.Y("host:N", title=None),
        x=alt.X("value:Q", title="CPU time (s)"),
        fill=alt.Fill("part:N", scale=scale, title=None),
        order="order:Q",
        description="says:N",
    )
