"""A run's outcome in words."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from orchestrator.results.tables import Results

_FAULTS = {
    "forks": "double spends confirmed on both sides",
    "split_verdicts": "transactions that one peer confirmed and another rejected",
    "invalid_confirmed": "invalid transactions confirmed",
}


def describe(results: Results, round_time: float) -> str:
    metrics: Mapping[str, Any] = results.metrics
    lines = [f"Verdict: {metrics['verdict']}. {_reason(metrics)}"]
    figures = {
        "Confirmed": _percent(metrics["confirmed_rate"]),
        "agreement": _percent(metrics["agreement"]),
        "median confirmation": metrics["confirm_p50_s"] and f"{metrics['confirm_p50_s']:.1f} s",
    }
    lines.append(", ".join(f"{name} {value}" for name, value in figures.items() if value).capitalize())
    if late := (results.peers["role"] != "honest").sum() - metrics["attackers"]:
        lines.append(f"The run ended before {late} of the attackers had begun.")
    lines += map(_mishap, results.faults.filter(~pl.col("planned")).iter_rows(named=True))
    behind = results.resources.filter(pl.col("max_lag_s") > round_time / 4)
    for host, lag in behind.group_by("host", maintain_order=True).agg(pl.col("max_lag_s").max()).rows():
        lines.append(f"{host} could not keep time: it fell {lag:.2f} s behind, so votes may have come late.")
    return "\n".join(filter(None, lines))


def _mishap(fault: Mapping[str, Any]) -> str:
    if fault["kind"] == "crash":
        return (
            f"An actor on {fault['hosts']} was lost at {fault['start_s']:.1f} s. "
            f"Its {fault['peers']:,} peers count as crashed."
        )
    until = "the end" if fault["end_s"] is None else f"{fault['end_s']:.1f} s"
    between = fault["hosts"].replace(" ", " and ")
    return f"No mail passed between actors on {between} from {fault['start_s']:.1f} s until {until}."


def _reason(metrics: Mapping[str, Any]) -> str:
    if metrics["verdict"] == "forked":
        return (
            "Safety broke: "
            + "; ".join(f"{metrics[key]:,} {words}" for key, words in _FAULTS.items() if metrics[key])
            + "."
        )
    if metrics["verdict"] == "pass":
        scope = "every valid transaction" + ("" if metrics["rounds"] else " of the first half")
        return f"The honest peers confirmed {scope}, and none contradicted another."
    lacking = []
    if metrics["confirmed_rate"] not in (None, 1):
        lacking.append("some valid transactions are unconfirmed")
    if metrics["unsettled_conflicts"]:
        lacking.append(f"{metrics['unsettled_conflicts']:,} conflicts are unsettled")
    return f"No honest peer contradicted another, but {' and '.join(lacking)}."


def _percent(share: float | None) -> str | None:
    """Rounded down, so that 100% means all."""
    return None if share is None else f"{math.floor(share * 1e4 + 1e-9) / 100:g}%"
