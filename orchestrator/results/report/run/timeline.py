"""A run through time, under its attacks and faults."""

from typing import Any

import altair as alt
import polars as pl

from orchestrator.results.report.charts import FULL_WIDTH
from orchestrator.results.report.page import Figure
from orchestrator.results.report.run.folder import Run
from orchestrator.results.report.style import BLUE, DASHES, GREY, INK, ORANGE, RED
from orchestrator.words import counted, listed, number

_STANDINGS = {"issued": GREY, "confirmed": BLUE, "pending": ORANGE, "rejected": RED}
_BUCKETS = FULL_WIDTH  # of rounds, so that each is a pixel wide at most
_EVENT = pl.Schema({"label": str, "attack": bool, "start": float, "end": float})


def timeline(run: Run) -> list[Figure]:
    if run.timeline.is_empty():
        return []
    marks, scale = events(run), alt.Scale(domain=[0, run.end_s], nice=False)
    dashes = [DASHES[2], DASHES[0], DASHES[1], DASHES[3]]
    legend = alt.Legend(title=None, symbolType="stroke", symbolSize=700, symbolStrokeWidth=1.8)
    names = list(_STANDINGS)
    standings = _lines(run, names, "Transactions", 220).encode(
        color=alt.Color(
            "series:N", scale=alt.Scale(domain=names, range=[*_STANDINGS.values()]), legend=legend
        ),
        strokeDash=alt.StrokeDash("series:N", scale=alt.Scale(domain=names, range=dashes), legend=legend),
    )
    lower = [
        _lines(run, [name], name.title(), 80) for name in ("tips", "health") if run.timeline[name].count()
    ]
    panels: list[Any] = [_event_bars(marks, scale)] if len(marks) else []
    for lines in (every := [standings, *lower]):
        axis = alt.Axis(title="Time (s)" if lines is every[-1] else None, tickCount=10)
        panels.append(alt.layer(*_backdrop(marks), lines.encode(x=alt.X("time_s:Q", scale=scale, axis=axis))))
    caption = "At the end of each round. Confirmed, pending and rejected are means over the honest peers."
    caption += " A dashed line starts an attack." * marks["attack"].any()
    caption += " Shading lasts as long as a fault." * (not marks["attack"].all())
    return [Figure("timeline", "Transactions through time", caption, alt.vconcat(*panels, spacing=8), True)]


def events(run: Run) -> pl.DataFrame:
    """The attacks and faults that began before the end."""
    rows = [
        (f"Attack {attack.strategy} from {number(attack.start)} s", True, attack.start, None)
        for attack in run.attacks
    ]
    for fault in run.faults.filter(pl.col("peers") > 0).iter_rows(named=True):
        kind = fault["kind"].title() if fault["planned"] else f"Unplanned {fault['kind']}"
        where = f" on {listed(fault['hosts'].split(), 3)}" if fault["hosts"] else ""
        until = "" if fault["end_s"] is None else f" to {number(fault['end_s'])}"
        label = f"{kind} of {counted(fault['peers'], 'peer')}{where} from {number(fault['start_s'])}{until} s"
        rows.append((label, False, fault["start_s"], fault["end_s"]))
    table = pl.DataFrame(rows, _EVENT, orient="row").filter(pl.col("start") <= run.end_s)
    table = table.with_columns(
        end=pl.min_horizontal("end", run.end_s), late=pl.col("start") > run.end_s * 0.6
    )
    return table.sort("start", maintain_order=True).with_row_index("row")


def _lines(run: Run, columns: list[str], title: str, height: int) -> alt.Chart:
    """Of a long run, only the rounds that are the lowest or highest of their bucket, and both ends."""
    table = run.timeline.unpivot(columns, index=["round", "time_s"], variable_name="series").drop_nulls()
    rounds, value = len(run.timeline), pl.col("value")
    place = pl.int_range(pl.len())
    extreme = (place == value.arg_min()) | (place == value.arg_max())
    kept = extreme.over("series", (pl.col("round") - 1) * _BUCKETS // rounds) | pl.col("round").is_in(
        [1, rounds]
    )
    axis = alt.Axis(title=title, minExtent=52, tickCount=max(height // 40, 3), format=",~r")
    chart = alt.Chart(table.filter(kept), width=FULL_WIDTH, height=height)
    return chart.mark_line(color=INK, aria=False, point=rounds == 1).encode(y=alt.Y("value:Q", axis=axis))


def _backdrop(marks: pl.DataFrame) -> list[alt.Chart]:
    faults = alt.Chart(marks.filter(attack=False)).mark_rect(color=GREY, opacity=0.12, aria=False)
    attacks = alt.Chart(marks.filter(attack=True)).mark_rule(color=INK, strokeDash=[3, 3], aria=False)
    return [faults.encode(x="start:Q", x2="end:Q"), attacks.encode(x="start:Q")]


def _event_bars(marks: pl.DataFrame, scale: alt.Scale) -> alt.LayerChart:
    """A row each, so that no label hides another."""
    base = alt.Chart().encode(y=alt.Y("row:O", axis=None), x=alt.X("start:Q", scale=scale, axis=None))
    colour = alt.when(alt.datum.attack).then(alt.value(RED)).otherwise(alt.value(GREY))
    bars = base.mark_rule(strokeWidth=4, yOffset=8).encode(x2="end:Q", color=colour, description="label:N")
    early = base.mark_text(align="left", dy=-2, aria=False).transform_filter(~alt.datum.late)
    late = base.mark_text(align="right", dy=-2, aria=False).transform_filter(alt.datum.late).encode(x="end:Q")
    layers = [bars, early.encode(text="label:N"), late.encode(text="label:N")]
    return alt.LayerChart(data=marks, layer=layers, width=FULL_WIDTH, height=alt.Step(22))
