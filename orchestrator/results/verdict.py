"""A run's outcome in words, for the command line and for its report."""

from collections.abc import Mapping
from typing import Any, Protocol

import polars as pl

from orchestrator.words import counted, listed, number, percent

Summary = Mapping[str, Any]

_BREACHES = {
    "forks": ("double spend", "confirmed on both sides"),
    "split_verdicts": ("transaction", "confirmed by one peer and rejected by another"),
    "invalid_confirmed": ("invalid transaction", "confirmed"),
}


class Tables(Protocol):
    """Those of a run that has just ended, or of its folder."""

    @property
    def peers(self) -> pl.DataFrame: ...
    @property
    def transactions(self) -> pl.DataFrame: ...
    @property
    def resources(self) -> pl.DataFrame: ...
    @property
    def faults(self) -> pl.DataFrame: ...


def describe(summary: Summary, tables: Tables, round_time: float) -> str:
    figures = {
        "confirmed": ("confirmed_rate", percent),
        "agreement": ("agreement", percent),
        "median confirmation": ("confirm_p50_s", "{:.1f} s".format),
    }
    shown = (
        f"{name} {show(summary[key])}" for name, (key, show) in figures.items() if summary[key] is not None
    )
    lines = verdict(summary, tables), ", ".join(shown).capitalize(), *notes(summary, tables, round_time)
    return "\n".join(filter(None, lines))


def verdict(summary: Summary, tables: Tables) -> str:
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
        which = "valid" if tables.transactions["honest"].all() else "honest, valid"
        peers = counted(len(tables.peers.filter(role="honest", alive=True)), "honest peer")
        scope = "" if summary.get("rounds") else " of the first half"
        return f"Passed: {peers} confirmed every {which} transaction{scope}, and none contradicted another."
    lacking = []
    if summary["confirmed_rate"] not in (None, 1):
        lacking.append("some valid transactions unconfirmed")
    if summary["unsettled_conflicts"]:
        lacking.append(f"{counted(summary['unsettled_conflicts'], 'conflict')} unsettled")
    return f"Stalled: no honest peer contradicted another, but the run ended with {listed(lacking)}."


def notes(summary: Summary, tables: Tables, round_time: float) -> list[str]:
    """What one should know before quoting the run's figures."""
    found = []
    if summary["forks"] and summary.get("reversals"):
        found.append("Without a vote, a fork includes one side confirmed after the other was undone.")
    if late := (tables.peers["role"] != "honest").sum() - summary["attackers"]:
        found.append(f"The run ended before {late:,.0f} of the attackers had begun.")
    found += map(_mishap, tables.faults.filter(planned=False).iter_rows(named=True))
    behind = tables.resources.filter(pl.col("max_lag_s") > round_time / 4)
    for host, lag in behind.group_by("host", maintain_order=True).agg(pl.col("max_lag_s").max()).rows():
        found.append(
            f"{host} could not keep time: it fell {number(lag)} s behind, so votes may have come late."
        )
    return found


def _mishap(fault: Mapping[str, Any]) -> str:
    hosts, start = listed((fault["hosts"] or "").split()), number(fault["start_s"])
    if fault["kind"] == "crash":
        return (
            f"The run lost {counted(fault['peers'], 'peer')} on {hosts} at {start} s. They count as crashed."
        )
    end = "the end" if fault["end_s"] is None else f"{number(fault['end_s'])} s"
    return f"No mail passed between actors on {hosts} from {start} s until {end}."
