"""Learning curves of training, and the candidates of tuning."""

import math
from pathlib import Path

import altair as alt
import polars as pl

from orchestrator.results.files import slug
from orchestrator.results.report.page import Figure, Page, Table
from orchestrator.results.report.reading import altered, numbered, read_cells, read_table, typed
from orchestrator.results.report.style import by_shape
from orchestrator.words import counted, number

_POINTS = 100  # of a learning curve
_CURVES = {"reward": "Reward", "critic_loss": "Critics' loss", "actor_loss": "Actor's loss"}
_CANDIDATE = {"candidate": int, "pruned": bool, "episodes": int, "reward": float}
_BEST = 10


def training(page: Page, path: Path) -> None:
    """Fill in the page of train."""
    table = read_table(path, {"episode": int} | dict.fromkeys(_CURVES, float | None) | {"reward": float})
    table = numbered(path, table, "episode", range(1, page.settings.get("episodes", 0) + 1))
    tenth = max(len(table) // 10, 1)
    first, last = (number(sum(part["reward"]) / tenth) for part in (table.head(tenth), table.tail(tenth)))
    page.sentence = (
        f"Over {counted(len(table), 'episode')}, the mean reward went from {first} in the first tenth "
        f"to {last} in the last."
    )
    page.setting = f"seed {page.settings.get('seed')} · rewards include exploration"
    page.sections["Learning"] = [
        learning_curve(table, "episode", name, title)
        for name, title in _CURVES.items()
        if table[name].count()
    ]


def learning_curve(table: pl.DataFrame, step: str, column: str, title: str) -> Figure:
    """`step` counts from 1."""
    width, values = math.ceil(len(table) / _POINTS), pl.col(column)
    groups = table.drop_nulls(column).group_by(bucket=(pl.col(step) - 1) // width, maintain_order=True)
    quartiles = {"low": values.quantile(0.25, "linear"), "high": values.quantile(0.75, "linear")}
    points = groups.agg(step=pl.col(step).max(), value=values.mean(), **quartiles)
    base = alt.Chart().encode(
        x=alt.X("step:Q", axis=alt.Axis(title=step.title(), tickMinStep=1, format=",d"))
    )
    y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
    band = base.mark_area(opacity=0.2, aria=False).encode(y=alt.Y("low:Q", title=title), y2="high:Q")
    line = base.mark_line(aria=False, point=len(points) == 1).encode(y=y)
    caption = f"The mean of every {width:,} {step}s, in a band that holds the middle half of them."
    chart = alt.LayerChart(data=points, layer=[band, line])
    return Figure(column, title, caption if width > 1 else f"Of each {step}.", chart)


def tuning(page: Page, path: Path) -> None:
    """Fill in the page of tune."""
    cells, searched = read_cells(path), page.settings.get("searched", [])
    table = typed(path, cells, _CANDIDATE | dict.fromkeys(searched, float))
    table = numbered(path, table, "candidate", range(1, len(table) + 1))
    best = table.filter(pruned=False).sort("reward", descending=True, maintain_order=True).head(_BEST)
    if best.is_empty():
        altered(path, "no candidate in it was trained to the end")
    page.sentence = (
        f"Of {counted(len(table), 'candidate')}, number {best['candidate'][0]} did best, "
        f"with a mean reward of {number(best['reward'][0])}."
    )
    page.setting = f"seed {page.settings.get('seed')} · {table['pruned'].sum():,} pruned"
    rows = [
        {name: f"{value:.9f}".rstrip("0").rstrip(".") for name, value in row.items()}
        for row in best.select("candidate", "reward", *searched).iter_rows(named=True)
    ]
    caption = "Of those trained to the end. The reward is the mean over the last tenth of the episodes."
    page.sections["Candidates"] = [Table("best", "The best", caption, rows, wide=True)]
    page.sections["Reward"] = [_rewards(table, name) for name in ("candidate", *searched)]


def _rewards(table: pl.DataFrame, name: str) -> Figure:
    says = [
        f"Candidate {candidate}: {number(reward)}"
        for candidate, reward in table["candidate", "reward"].rows()
    ]
    fate = pl.when("pruned").then(pl.lit("pruned")).otherwise(pl.lit("trained to the end"))
    points = table.select("reward", x=name, fate=fate, says=pl.Series(says))
    rate = name.endswith("_rate")
    x = alt.X("x:Q", title=name).scale(type="log" if rate else "linear", zero=False, nice=False, padding=10)
    chart = alt.Chart(points, height=170).mark_point(opacity=0.85)
    chart = chart.encode(
        x=x.axis(format="~g", tickCount=3) if rate else x.axis(format=",d", tickMinStep=1),
        y=alt.Y("reward:Q", title="Reward").scale(zero=False),
        description="says:N",
        **by_shape("fate", ["trained to the end", "pruned"]),
    )
    caption = "A pruned candidate has the reward at which it was stopped." if table["pruned"].any() else ""
    return Figure(f"reward-by-{slug(name)}", f"By {name}", caption, chart)
