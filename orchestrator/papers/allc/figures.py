"""The ALLC paper's Figures 9 to 16, drawn from their descriptions in its text."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from orchestrator.papers.allc.experiments import (
    CONFLICTS,
    EPISODE,
    EPSILONS,
    PRIORS,
    PROTOCOLS,
    RATES,
    SNAPSHOTS,
)
from orchestrator.papers.charts import HEIGHT, WIDTH, axis, bands, curves, dots, panels
from orchestrator.papers.claims import Tables
from orchestrator.papers.estimates import mean
from orchestrator.papers.paper import Figure
from orchestrator.papers.units import SECONDS, SHARE, Unit

_BINS = 20


def draw(tables: Tables) -> Iterator[Figure]:
    yield from _honest(tables)
    yield from _attacked(tables)
    yield from _episodic(tables)


def _honest(tables: Tables) -> Iterator[Figure]:
    weights = {"weight_mean": "Mean weight", "weight_min": "Lowest weight at any peer"}
    histograms = [
        _histogram(tables["weights"].filter(prior=prior), column, title).properties(title=f"Prior: {prior}")
        for column, title in weights.items()
        for prior in PRIORS.values()
    ]
    yield Figure(
        "fig-09-weights",
        "Fig. 9. Weights after one episode with seed 1: the mean over peers, and the lowest at any one peer.",
        alt.ConcatChart(concat=histograms, columns=len(PRIORS)).resolve_scale(y="shared"),
    )
    health = mean(tables["epsilons"], "health", "epsilon").with_columns(protocol=pl.lit("epsilon-greedy"))
    yield Figure(
        "fig-10-epsilon",
        "Fig. 10. Health, the likes that selected transactions got per peer. An epsilon of 0 is greedy.",
        curves(health, axis("epsilon", "Epsilon", EPSILONS), "Health", "protocol", ["epsilon-greedy"]),
    )
    priors = tables["priors"].select("seed", "cpu_s", protocol="allc, " + pl.col("prior"))
    bandits = tables["bandits"].filter(pl.col("protocol") != "allc").select(priors.columns)
    rates, names = (
        tables["rates"].with_columns(pl.col("protocol").replace("none", "MCMC")),
        [*PROTOCOLS, "MCMC"],
    )
    by_rate = axis("rate", "Transactions per second", RATES)
    yield Figure(
        "fig-11-approval-time",
        "Fig. 11. Left: scenario 1. MCMC needs a DAG, so the other panels compare on scenario 3.",
        panels(
            dots(
                mean(pl.concat([priors, bandits]), "cpu_s", "protocol"),
                "protocol",
                "CPU for a run (s)",
                SECONDS,
            ),
            *(
                curves(mean(rates, metric, "rate", "protocol"), by_rate, title, "protocol", names, SECONDS)
                for metric, title in (
                    ("cpu_s", "CPU for a run (s)"),
                    ("confirm_p50_s", "Simulated time to confirm (s)"),
                )
            ),
        ),
    )


def _attacked(tables: Tables) -> Iterator[Figure]:
    def by_attack(metric: str, title: str, unit: Unit) -> alt.LayerChart:
        means = mean(tables["attacks"], metric, "strategy", "protocol")
        return dots(means, "strategy", title, unit, "protocol", PROTOCOLS)

    yield Figure(
        "fig-12-agreement",
        "Fig. 12. After one episode with 20% attackers.",
        panels(by_attack("agreement", "Agreement", SHARE), by_attack("confirmed_rate", "Confirmed", SHARE)),
    )
    yield Figure(
        "fig-13-time-under-attack",
        "Fig. 13. The CPU includes the attackers' own.",
        panels(
            by_attack("cpu_s", "CPU for a run (s)", SECONDS),
            by_attack("confirm_p50_s", "Simulated time to confirm (s)", SECONDS),
        ),
    )
    names = {0.8: "split 80/20", 0.5: "split 50/50"}
    conflicts = tables["conflicts"].with_columns(pl.col("split").replace_strict(names))
    forks = mean(conflicts, pl.col("forks") / CONFLICTS, "strategy", "split")
    yield Figure(
        "double-spends",
        "Not in the paper: ALLC under the same attacks, on double spends.",
        dots(forks, "strategy", "Both sides confirmed", SHARE, "split", list(names.values())),
    )


def _episodic(tables: Tables) -> Iterator[Figure]:
    ledger = mean(tables["ledger"].with_columns(at=pl.format("round {}", "round")), "weight", "tx", "at")
    rounds = [f"round {round}" for round in SNAPSHOTS]
    yield Figure(
        "fig-14-cumulative-weight",
        "Fig. 14. Cumulative weights as the ledger grows.",
        bands(ledger, axis("tx", "Transaction, in order of issue"), "Cumulative weight", "at", rounds),
    )
    for name, caption, counts in (
        ("fig-15-input", "Fig. 15. Transactions in the vote, at five a round.", ["pending"]),
        (
            "fig-16-confirmation",
            "Fig. 16. Transactions issued and confirmed so far.",
            ["issued", "confirmed"],
        ),
    ):
        long = tables["episodes"].unpivot(counts, index=["round", "seed"], variable_name="state")
        means, x = mean(long, "value", "round", "state"), axis("round", "Round")
        yield Figure(
            name, caption, bands(means, x, "Transactions", "state", counts, interpolate="step-after")
        )


def _histogram(weights: pl.DataFrame, column: str, title: str) -> alt.Chart:
    counts = weights.group_by(weight=(pl.col(column) / EPISODE * _BINS).round() / _BINS).len()
    x = alt.X(
        "weight:Q", title=title, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1.05], nice=False)
    )
    bars = alt.Chart(counts, width=WIDTH, height=HEIGHT * 2 // 3).mark_bar(size=WIDTH / _BINS - 2)
    return bars.encode(x=x, y=alt.Y("len:Q", title="Transactions"))
