"""For each protocol and attack, the share of attackers at which it first stalls and first forks."""

from typing import Any

import polars as pl

from benchmarks.study import VOTE_ATTACKS, arguments, publish, show, sweep
from nodes.voting import PROTOCOLS

SCENARIO = {
    "network": {"peers": 500},
    "workload": {
        "preloaded": True,
        "transactions": 20,
        "like_share": 0.95,
        "invalid": 5,
        "double_spends": 10,
    },
}
VARY: dict[str, list[Any]] = {
    "voting.protocol": [name for name in PROTOCOLS if name != "none"],
    "attacks.0.strategy": VOTE_ATTACKS,
    "workload.split": [0.8, 0.5],
    "attacks.0.share": [0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45],
}


def first_share(condition: pl.Expr) -> pl.Expr:
    percent = (100 * pl.col("attacks.0.share").filter(condition).min()).round().cast(int)
    return percent.cast(str).fill_null("-")


if __name__ == "__main__":
    aggregate = sweep(SCENARIO, VARY, {}, 10, arguments(__doc__).actors).aggregate
    figures = pl.col("^(runs|forked_rate.*|stalled_rate.*|confirmed_rate|confirm_p50_s)$")
    publish("breaking-points", aggregate.select(*VARY, figures))
    rounds = (
        pl.col("confirm_p50_s").filter(pl.col("attacks.0.share") == 0.1).first().round().cast(int).cast(str)
    )
    cell = pl.format(
        "{} / {} / {}",
        first_share(pl.col("stalled_rate") > 0),
        first_share(pl.col("forked_rate") > 0),
        rounds.fill_null("-"),
    )
    cells = aggregate.group_by(
        "workload.split", "voting.protocol", "attacks.0.strategy", maintain_order=True
    ).agg(cell=cell)
    show(
        cells.pivot("attacks.0.strategy", values="cell").sort(
            "workload.split", descending=True, maintain_order=True
        )
    )
