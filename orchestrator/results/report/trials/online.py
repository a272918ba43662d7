"""How a policy learned from its own submissions."""

import altair as alt
import polars as pl

from orchestrator.results.report.charts import metric_axis
from orchestrator.results.report.page import Figure, Page
from orchestrator.results.report.style import curves
from orchestrator.results.report.trials.training import learning_curve
from orchestrator.words import number, percent


def learning(page: Page, trials: pl.DataFrame) -> None:
    """Add the learner's verdict and curves to the page of online."""
    own, frozen = trials.drop_nulls(["exploit_hashes", "reward"]), page.settings.get("policies", [""])[0]
    if own.is_empty():
        return
    quiet = f"{own['policy'][0]}, without noise"
    table = _work(trials, own, quiet)
    last = dict(table.filter(pl.col("repeat") == pl.col("repeat").max())["series", "value"].rows())
    if {quiet, frozen} <= last.keys():
        change = last[quiet] / last[frozen] - 1
        amount = f"{percent(abs(change))} {'more' if change > 0 else 'fewer'}" if change else "as many"
        page.sentence = (
            f"In repeat {max(table['repeat'])}, the learner's choices without noise needed {amount} expected "
            f"hashes {'than' if change else 'as'} {frozen} did frozen."
        )
    rewards = learning_curve(own.with_row_index("submission", 1), "submission", "reward", "Reward")
    page.sections = {
        "Learning": [_curves(table, [*trials["policy"].unique().sort(), quiet]), rewards]
    } | page.sections


def _work(trials: pl.DataFrame, own: pl.DataFrame, quiet: str) -> pl.DataFrame:
    """Only whole repeats, as part of one has other sizes."""
    table = pl.concat(
        [
            trials.select("repeat", series="policy", value="nominal_hashes"),
            own.select("repeat", series=pl.lit(quiet), value="exploit_hashes"),
        ]
    )
    whole = table.filter(pl.len().over("repeat") == trials["size"].n_unique() * table["series"].n_unique())
    return whole.group_by("series", "repeat").agg(pl.col("value").mean()).sort("series", "repeat")


def _curves(table: pl.DataFrame, names: list[str]) -> Figure:
    says = [f"{series}, repeat {repeat}: {number(value)}" for series, repeat, value in table.rows()]
    base = alt.Chart().encode(
        x=alt.X("repeat:Q", title="Repeat")
        .axis(tickMinStep=1, format="d")
        .scale(zero=False, nice=False, padding=12),
        y=alt.Y("value:Q", axis=metric_axis("expected_hashes")),
        description="says:N",
    )

    chart = curves(base, "series", names, "Policy").properties(
        data=table.with_columns(says=pl.Series(says, dtype=pl.String))
    )
    caption = (
        "The mean per message, with four parents. Without noise is what the learner would have chosen itself."
    )
    return Figure("learning", "Work from repeat to repeat", caption, chart)
