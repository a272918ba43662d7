"""The POMDP paper's Figures 5 to 10 and its Table 3, drawn from their descriptions in its text."""

from collections.abc import Iterator

import polars as pl

from orchestrator.papers.charts import axis, curves, dots, panels
from orchestrator.papers.claims import Tables
from orchestrator.papers.estimates import mean
from orchestrator.papers.paper import Figure
from orchestrator.papers.pomdp.experiments import LAZY_SHARE, SELECTORS, TIMED_RATES
from orchestrator.papers.units import SECONDS, SHARE

_STUDIES = {
    "transactions": (5, "Transactions"),
    "agents": (6, "Agents"),
    "rate": (7, "Transactions per second"),
    "alpha": (8, "Alpha"),
    "latency": (9, "Latency (s)"),
}
_MEASURES = (
    ("confirmed_rate", "Confirmed", 0.0),
    ("orphan_rate", "Orphans", 0.0),
    ("lazy_rate", "Lazy choices", LAZY_SHARE),
)
_LAZY = "Lazy choices are from runs in which one agent of five, or a quarter of many, is lazy."


def draw(tables: Tables) -> Iterator[Figure]:
    for study, (number, title) in _STUDIES.items():
        runs = tables["studies"].filter(study=study)
        x = axis("level", title, runs["level"].unique().to_list(), log=True)
        charts = (
            curves(
                mean(runs.filter(lazy_share=share), metric, "level", "selector"),
                x,
                name,
                "selector",
                SELECTORS,
                SHARE,
            )
            for metric, name, share in _MEASURES
        )
        yield Figure(f"fig-{number:02}-{study}", f"Fig. {number}. By {study}. {_LAZY}", panels(*charts))
    x = axis("rate", "Transactions per second", TIMED_RATES, log=True)
    charts = (
        curves(
            mean(tables["times"], 1000 * pl.col(metric), "rate", "selector"),
            x,
            name,
            "selector",
            SELECTORS,
            log=True,
        )
        for metric, name in (("cpu_s", "CPU for a run (ms)"), ("selecting_cpu_s", "CPU for selecting (ms)"))
    )
    yield Figure("fig-10-run-time", "Fig. 10. Run time, for 200 transactions.", panels(*charts))
    charts = (
        dots(mean(tables["studies"].filter(lazy_share=share), metric, "selector"), "selector", name, SHARE)
        for metric, name, share in _MEASURES
    )
    yield Figure("table-3-summary", f"Table 3. Means over all the settings above. {_LAZY}", panels(*charts))
    charts = (
        dots(
            mean(tables["attacks"].filter(strategy=attack), metric, "selector"), "selector", name, unit
        ).properties(title=attack)
        for attack, metric, name, unit in (
            ("sybil", "attacker_approval_rate", "Approvals of attackers", SHARE),
            ("selfish", "attacker_approval_rate", "Approvals of attackers", SHARE),
            ("flood", "wait_p99_s", "Wait, 99th percentile (s)", SECONDS),
        )
    )
    yield Figure(
        "attacks", "Not in the paper: the attacks of its section 5.3, by 2 of 10 agents.", panels(*charts)
    )
