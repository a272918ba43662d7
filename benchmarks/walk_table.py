"""Tip selection on one peer against res-sim-tangle, and against the G-IOTA and E-IOTA authors' code.

Exits with 1 if any figure is more than 4 standard errors off.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

import orchestrator
from benchmarks.study import REFERENCE, publish, show

# Tips at the end of 300 transactions at rate 10 with alpha 1: the mean and its standard error.
AUTHORS = {"g-iota": (31.3, 1.8), "e-iota": (31.4, 1.1)}


def lone_peer(selector: str, alpha: float | None, transactions: int, rate: float) -> dict[str, Any]:
    """A scenario in which a block comes into view a second after its parents were chosen."""
    return {
        "network": {"peers": 1},
        "workload": {"transactions": transactions, "rate": rate, "issue_delay": 1.0},
        "voting": {"protocol": "none", "round_time": 1e9},
        "tips": {"selector": selector} | ({selector: {"alpha": alpha}} if alpha else {}),
    }


def runs(scenario: dict[str, Any], count: int) -> Iterator[orchestrator.Results]:
    return (orchestrator.run(scenario, {"seed": seed}, actors=0) for seed in range(1, count + 1))


def against(ours: list[Any], theirs: float, their_error: float | None) -> dict[str, float]:
    """Where the reference gives no error, or none but 0, it is taken to equal ours."""
    mean, error = float(np.mean(ours)), float(np.std(ours, ddof=1) / np.sqrt(len(ours)))
    off = abs(mean - theirs) / np.hypot(error, their_error or error) if mean != theirs else 0.0
    return {"theirs": theirs, "ours": mean, "error": error, "errors_off": float(off)}


def reference() -> pl.DataFrame:
    return pl.read_csv(REFERENCE / "res-sim-tangle.csv")


def compare(row: dict[str, Any]) -> list[dict[str, Any]]:
    case = {key: row[key] for key in ("selector", "alpha", "transactions", "rate")}
    tips, waits, never, count = [], [], [], row["transactions"]
    for results in runs(lone_peer(**case), row["runs"]):
        wait = (results.transactions["first_approved_s"] - results.transactions["issued_s"])[
            count // 4 : count // 2
        ]
        tips.append(results.metrics["tips_mean"])
        waits.append(wait.mean())
        never.append(wait.is_null().mean())
    return [
        case | {"figure": "tips_mean"} | against(tips, row["tips_mean"], row["tips_mean_se"]),
        case | {"figure": "wait_mean_s"} | against(waits, row["wait_mean_s"], None),
        case | {"figure": "never_approved"} | against(never, row["never_approved"], row["never_approved_se"]),
    ]


def compare_with_authors(selector: str) -> dict[str, Any]:
    case: dict[str, Any] = {
        "selector": selector,
        "alpha": 1.0 if selector == "g-iota" else None,
        "transactions": 300,
        "rate": 10,
    }
    tips = [results.transactions["first_approved_s"].null_count() for results in runs(lone_peer(**case), 100)]
    return case | {"figure": "tips_at_end"} | against(tips, *AUTHORS[selector])


if __name__ == "__main__":
    rows = [line for row in reference().iter_rows(named=True) for line in compare(row)]
    table = pl.DataFrame(rows + [compare_with_authors(selector) for selector in AUTHORS])
    publish("walks", table)
    show(table)
    sys.exit(bool((table["errors_off"] > 4).any()))
