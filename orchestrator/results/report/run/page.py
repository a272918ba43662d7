"""A run's page."""

from pathlib import Path
from typing import Any

from orchestrator.results.report.page import Page, metric_tables
from orchestrator.results.report.run.agreement import agreement
from orchestrator.results.report.run.dag import dag
from orchestrator.results.report.run.distributions import distributions
from orchestrator.results.report.run.folder import Run
from orchestrator.results.report.run.hosts import hosts
from orchestrator.results.report.run.timeline import timeline
from orchestrator.results.report.wording import quantity, title
from orchestrator.results.verdict import notes, verdict
from orchestrator.words import counted

_TILES = ("confirmed_rate", "agreement", "forks", "confirm_p50_s", "tips_mean", "orphan_rate", "rounds")
_TONES: dict[str, Any] = {"pass": "good", "stalled": "doubtful", "forked": "bad"}
_UNFINISHED = {
    "running": "This run has not finished: it is still going, or it was killed. It has no results yet.",
    "interrupted": "This run was interrupted, so it has no results.",
    "failed": "This run failed, so it has no results.",
}


def run_page(folder: Path) -> Page:
    run = Run(folder)
    settings = run.scenario.model_dump() | {"versions": run.about.versions}
    page = Page("Run", run.scenario.name, "", "doubtful", _setting(run), settings=settings)
    if run.about.status != "finished":
        page.sentence, page.notes = _UNFINISHED[run.about.status], list(filter(None, [run.about.error]))
    else:
        values = {
            name: quantity(name, value)
            for name, value in run.summary.items()
            if name != "verdict" and value is not None
        }
        page.sentence, page.tone = verdict(run.summary, run), _TONES[run.summary["verdict"]]
        page.notes = notes(run.summary, run, run.scenario.voting.round_time)
        page.tiles = {title(name): values[name] for name in _TILES if name in values}
        page.sections = {
            "Timeline": timeline(run),
            "DAG": [dag(run)] if run.has_dag else [],
            "Distributions": distributions(run),
            "Agreement": agreement(run),
            "Hosts": hosts(run),
            "Summary": metric_tables(
                {name: {"Value": value} for name, value in values.items()}, "From summary.csv."
            ),
        }
    return page


def _setting(run: Run) -> str:
    scenario = run.scenario
    tips = (
        "preloaded, so without a DAG" if scenario.workload.preloaded else f"selector {scenario.tips.selector}"
    )
    parts = (counted(scenario.network.peers, "peer"), f"protocol {scenario.voting.protocol}", tips)
    return " · ".join([*parts, f"{scenario.clock} clock", f"seed {scenario.seed}"])
