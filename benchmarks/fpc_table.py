"""FPC against the IOTA Foundation's simulator, on every row of results/reference/fpc-sim.csv.

Exits with 1 if a rate is more than 7 points off, or the mean of the rounds more than 4 standard errors.
"""

import sys
from typing import Any

import polars as pl

import orchestrator
from benchmarks.study import REFERENCE, publish, show

RATES = ("agreement", "integrity", "termination")
_CAP = 100
_PER_RUN = 20  # transactions; each has its own starting opinions, thresholds and lies, so each is a trial


def reference() -> pl.DataFrame:
    return pl.read_csv(REFERENCE / "fpc-sim.csv")


def compare(row: dict[str, Any]) -> dict[str, Any]:
    """Our figures for one row of the reference, and how far off they are."""
    keys = {
        "network.peers": row["peers"],
        "workload.like_share": row["like_share"],
        "workload.transactions": _PER_RUN,
    }
    if row["share"]:
        keys["attacks"] = [{"strategy": row["strategy"], "share": row["share"]}]
    seeds = range(1, row["runs"] // _PER_RUN + 1)
    trials = pl.concat(
        orchestrator.run("fpc", keys | {"seed": seed}, actors=0).transactions for seed in seeds
    )
    honest, liking = round(row["peers"] * (1 - row["share"])), pl.col("liking_peers")
    all_decided = pl.col("confirmed_peers") + pl.col("rejected_peers") == honest
    rounds = pl.when(all_decided).then(pl.col("last_decided_s")).otherwise(_CAP)
    ours = trials.select(
        agreement=liking.is_in([0, honest]).mean(),
        integrity=(liking == honest * (row["like_share"] > 0.5)).mean(),
        termination=(rounds < _CAP).mean(),
        rounds_mean=rounds.mean(),
        rounds_sd=rounds.std(),
    ).row(0, named=True)
    error = ((ours["rounds_sd"] ** 2 + row["rounds_sd"] ** 2) / row["runs"]) ** 0.5
    gap = abs(ours["rounds_mean"] - row["rounds_mean"])
    misses = {
        "points_off": 100 * max(abs(ours[rate] - row[rate]) for rate in RATES),
        "errors_off": gap and gap / error,
    }
    return row | ours | misses | {"matches": misses["points_off"] <= 7 and misses["errors_off"] <= 4}


if __name__ == "__main__":
    table = pl.DataFrame(compare(row) for row in reference().iter_rows(named=True))
    publish("fpc", table)
    show(table)
    sys.exit(not table["matches"].all())
