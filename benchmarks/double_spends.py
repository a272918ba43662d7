"""The parasite chain and the splitting attack against the weighted walk, as alpha grows from 0."""

from typing import Any

import polars as pl

import orchestrator
from benchmarks.study import publish, show
from orchestrator.results.aggregate import mean_interval

ALPHAS = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
_SEEDS = 20


def trial(attack: str, alpha: float, seed: int) -> dict[str, Any]:
    walk = (
        {"tips.selector": "weighted", "tips.weighted.alpha": alpha}
        if alpha
        else {"tips.selector": "unweighted"}
    )
    results = orchestrator.run(attack, walk | {"seed": seed}, actors=0)
    first, second = results.transactions.filter(kind="double-spend")["confirmed_peers"]
    outcome = {"first_side_wins": first > second, "second_side_wins": second > first}
    return {"attack": attack, "alpha": alpha} | outcome | results.metrics


if __name__ == "__main__":
    trials = pl.DataFrame(
        trial(attack, alpha, seed)
        for attack in ("parasite-chain", "splitting")
        for alpha in ALPHAS
        for seed in range(1, _SEEDS + 1)
    )
    means = [
        column
        for name in ("reversals", "conflict_p50_s", "attacker_approval_rate")
        for column in mean_interval(name)
    ]
    table = trials.group_by("attack", "alpha", maintain_order=True).agg(
        pl.len().alias("runs"), pl.col("^.*_wins$").sum(), *means
    )
    publish("double-spends", table)
    show(table)
