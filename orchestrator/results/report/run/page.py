"""A run's page, and its verdict in a sentence."""

from pathlib import Path
from typing import Any

from orchestrator.results.report.page import Page, metric_tables
from orchestrator.results.report.run.agreement import agreement
from orchestrator.results.report.run.dag import dag
from orchestrator.results.report.run.distributions import distributions
from orchestrator.results.report.run.folder import Run
from orchestrator.results.report.run.hosts import hosts
from orchestrator.results.report.run.timeline import timeline
from orchestrator.results.report.wording import counted, listed, number, quantity, title

_TILES = ("confirmed_rate", "agreement", "forks", "confirm_p50_s", "tips_mean", "orphan_rate", "rounds")
_TONES: dict[str, Any] = {"pass": "good", "stalled": "doubtful", "forked": "bad"}
_UNFINISHED = {
    "running": "This run has not finished: it is still going, or it was killed. It has no results yet.",
    "interrupted": "This run was interrupted, so it has no results.",
    "failed": "This run failed, so it has no results.",
}
_BREACHES = {
    "forks": ("double spend", "confirmed on both sides"),
    "split_verdicts": ("transaction", "confirmed by one peer and rejected by another"),
    "invalid_confirmed": ("invalid transaction", "confirmed"),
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
        page.sentence, page.tone, page.notes = _verdict(run), _TONES[run.summary["verdict"]], _notes(run)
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


def _verdict(run: Run) -> str:
    summary = run.summary
    scope = "" if summary.get("rounds") else " of the first half"
    if summary["verdict"] == "forked":
        breaches = [
            f"{counted(summary[name], noun)} {'was' if summary[name] == 1 else 'were'} {fate}"
            for name, (noun, fate) in _BREACHES.items()
            if summary[name]
        ]
        return f"Forked: {listed(breaches)}."
    if summary["verdict"] == "pass" and summary["confirmed_rate"] is None:
        return "Passed: no honest peer contradicted another, but there was no valid, uncontested transaction."
    if summary["verdict"] == "pass":
        which = "valid" if run.transactions["honest"].all() else "honest, valid"
        peers = counted(len(run.honest_peers), "honest peer")
        return f"Passed: {peers} confirmed every {which} transaction{scope}, and none contradicted another."
    lacking = []
    if summary["confirmed_rate"] not in (None, 1):
        lacking.append("some valid transactions unconfirmed")
    if summary["unsettled_conflicts"]:
        lacking.append(f"{counted(summary['unsettled_conflicts'], 'conflict')} unsettled")
    return f"Stalled: no honest peer contradicted another, but the run ended with {listed(lacking)}."


def _notes(run: Run) -> list[str]:
    notes = []
    if run.summary["forks"] and run.summary.get("reversals"):
        notes.append("Without a vote, a fork includes one side confirmed after the other was undone.")
    if late := (run.peers["role"] != "honest").sum() - run.summary["attackers"]:
        notes.append(f"The run ended before {late:,} of the attackers had begun.")
    if len(lost := run.resources.drop_nulls("lost_s")):
        names, peers = listed(lost["host"].unique().sort().to_list()), counted(sum(lost["peers"]), "peer")
        notes.append(f"The run lost {peers} on {names}. The verdict is that of the peers that remained.")
    lag = max(run.resources["max_lag_s"].drop_nulls(), default=0)
    if lag > run.scenario.voting.round_time / 4:
        notes.append(f"A host fell {number(lag)} s behind the wall clock, so votes may have come late.")
    return notes
