"""pomdp over the paper's rates, agents and latencies, one at a time, with and without lazy attackers."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from benchmarks.study import publish, show, sweep

BASE = {"network.peers": 5, "workload.rate": 1.0, "network.latency": 1.0}
VARIED: dict[str, list[Any]] = {
    "network.peers": [2, 10, 20],
    "workload.rate": [0.5, 5.0, 20.0],
    "network.latency": [0.1, 0.5, 2.0, 5.0],
}
METRICS = ("embedded_rate", "orphan_rate", "lazy_rate")


def cases() -> Iterator[dict[str, Any]]:
    for point in [BASE, *(BASE | {key: value} for key, values in VARIED.items() for value in values)]:
        for transactions in (max(2000, int(100 * point["workload.rate"] * point["network.latency"])), 200):
            # A fifth of two peers is none, so there one of the two attacks.
            for share in (0.0, max(0.2, 1 / point["network.peers"])):
                yield point | {"workload.transactions": transactions, "attacks.0.share": share}


if __name__ == "__main__":
    fixed = {"attacks.0.strategy": "lazy", "voting.round_time": 1e9}
    figures = pl.col(f"^({'|'.join(METRICS)}).*$")
    table = pl.DataFrame(
        case | sweep("pomdp-rate", {}, case | fixed, 20, 0).aggregate.select(figures).row(0, named=True)
        for case in cases()
    )
    publish("pomdp", table)
    show(table.select(pl.exclude("^.*_(low|high)$")))
