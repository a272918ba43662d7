"""allc-guarded on 1,000 peers with 20% attackers: 10,000 double spends for each attack, split and loss."""

import itertools
from typing import Any

import polars as pl

import orchestrator
from benchmarks.study import VOTE_ATTACKS, publish, show

_SEEDS, _PAIRS, _VALID, _EPISODE = 10, 1000, 300, 10


def measure(protocol: str, strategy: str, split: float, loss: float, seeds: int) -> dict[str, Any]:
    keys = {
        "voting.protocol": protocol,
        "attacks.0.strategy": strategy,
        "workload.split": split,
        "network.loss": loss,
    }
    sizes = {
        "workload.double_spends": _PAIRS,
        "workload.transactions": _VALID,
        "voting.max_rounds": 10 * _EPISODE,
    }
    summaries, valid = [], []
    for seed in range(1, seeds + 1):
        results = orchestrator.run("allc-fork", keys | sizes | {"seed": seed}, actors=0)
        summaries.append(results.summary)
        valid.append(results.transactions.filter(kind="valid"))
    totals, pairs = pl.concat(summaries).sum().row(0, named=True), seeds * _PAIRS
    everywhere_in_time = (pl.col("confirmed_peers") == 800) & (pl.col("last_confirmed_s") <= 4 * _EPISODE)
    return keys | {
        "pairs": pairs,
        "forks": totals["forks"],
        "split_verdicts": totals["split_verdicts"],
        "settled_in_10_episodes": 1 - totals["unsettled_conflicts"] / pairs,
        "voided": totals["voided_conflicts"] / pairs,
        "valid_in_4_episodes": pl.concat(valid).select(everywhere_in_time.mean()).item(),
    }


if __name__ == "__main__":
    cases = itertools.product(VOTE_ATTACKS, (0.5, 0.6), (0.0, 0.05))
    rows = [measure("allc-guarded", *case, _SEEDS) for case in cases]
    rows += [measure("allc", *case, 0.0, 1) for case in itertools.product(VOTE_ATTACKS, (0.5, 0.6))]
    publish("guarded", pl.DataFrame(rows))
    show(pl.DataFrame(rows))
