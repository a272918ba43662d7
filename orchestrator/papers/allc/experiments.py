"""The paper's three scenarios, and what its claims of safety need beside them."""

from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import polars as pl

from orchestrator.papers.lab import Lab

PRIORS = {1.0: "all likes", 0.0: "all dislikes", 0.5: "uniform"}
EPSILONS = [0.0, 0.05, 0.1, 0.2, 0.5]  # the text names the first two
ATTACKS = ["oppose-initial", "oppose-majority", "berserk-split", "berserk-uncertain", "berserk-median"]
PROTOCOLS = ["allc", "greedy", "epsilon-greedy"]
RATES = [5.0, 10.0, 25.0]
EPISODE = 10  # rounds
CONFLICTS = 100
SNAPSHOTS = [40, 70, 100]  # rounds at which the ledger is weighed


class Size(NamedTuple):
    seeds: int
    honest_peers: int  # in scenario 1
    attacked_peers: int  # in scenario 2
    transactions: int  # in both
    episodic_peers: int  # in scenario 3


def perform(lab: Lab, size: Size) -> Iterator[tuple[str, pl.DataFrame]]:
    yield from _honest(lab, size)
    yield from _attacked(lab, size)
    yield from _episodic(lab, size)


def _honest(lab: Lab, size: Size) -> Iterator[tuple[str, pl.DataFrame]]:
    keys = {"network.peers": size.honest_peers, "workload.transactions": size.transactions}
    priors = lab.sweep("priors", "allc-1", {"voting.allc.prior": list(PRIORS)}, keys, size.seeds)
    yield "priors", priors.with_columns(pl.col("prior").replace_strict(PRIORS))
    weights = (
        lab.runs(f"weights-prior-{prior:g}", "allc-1", keys | {"voting.allc.prior": prior}, 1)[
            1
        ].transactions.select("tx", "weight_min", "weight_mean", prior=pl.lit(name))
        for prior, name in PRIORS.items()
    )
    yield "weights", pl.concat(weights)
    vary, tossing = {"voting.epsilon-greedy.epsilon": EPSILONS}, {"voting.protocol": "epsilon-greedy"}
    yield "epsilons", lab.sweep("epsilons", "allc-1", vary, keys | tossing, size.seeds)
    yield "bandits", lab.sweep("bandits", "allc-1", {"voting.protocol": PROTOCOLS}, keys, size.seeds)


def _attacked(lab: Lab, size: Size) -> Iterator[tuple[str, pl.DataFrame]]:
    peers, attacks = {"network.peers": size.attacked_peers}, {"attacks.0.strategy": ATTACKS}
    vary, keys = attacks | {"voting.protocol": PROTOCOLS}, {"workload.transactions": size.transactions}
    yield "attacks", lab.sweep("attacks", "allc-2", vary, peers | keys, size.seeds)
    keys = {"workload.transactions": CONFLICTS, "workload.invalid": CONFLICTS, "voting.max_rounds": 100}
    yield "invalid", lab.sweep("invalid", "allc-2", attacks, peers | keys, size.seeds)
    splits, keys = {"workload.split": [0.8, 0.5]}, {"workload.double_spends": CONFLICTS}
    yield "conflicts", lab.sweep("conflicts", "allc-fork", {**attacks, **splits}, peers | keys, size.seeds)


def _episodic(lab: Lab, size: Size) -> Iterator[tuple[str, pl.DataFrame]]:
    peers = {"network.peers": size.episodic_peers}
    runs = lab.runs("episodes", "allc-3", peers, size.seeds).items()
    yield "episodes", pl.concat(run.timeline.with_columns(seed=seed) for seed, run in runs)
    yield "ledger", pl.concat(_weighed(run.transactions).with_columns(seed=seed) for seed, run in runs)
    walking = peers | {"tips.selector": "weighted"}  # With no vote, that is the paper's MCMC.
    yield (
        "rates",
        lab.sweep(
            "rates",
            "allc-3",
            {"workload.rate": RATES, "voting.protocol": [*PROTOCOLS, "none"]},
            walking,
            size.seeds,
        ),
    )
    starving = {"tips.weighted.alpha": 1.0, "workload.rate": 50.0, "workload.arrivals": "poisson"}
    lazy = {"attacks.0.strategy": "lazy", "attacks.0.share": 0.2}
    yield "starved", lab.sweep("starved", "allc-3", {}, {**walking, **starving, **lazy}, size.seeds)


def _weighed(transactions: pl.DataFrame) -> pl.DataFrame:
    """Cumulative weights at some rounds: one, and one more for each direct or indirect approver."""
    rows = []
    for round in SNAPSHOTS:
        issued = transactions.filter(pl.col("issued_s") < round).select("tx", "parents")
        dag = nx.DiGraph(
            (int(parent), tx) for tx, parents in issued.iter_rows() for parent in parents.split()
        )
        rows += [(round, tx, 1 + len(nx.descendants(dag, tx))) for tx in issued["tx"]]
    return pl.DataFrame(rows, ["round", "tx", "weight"], orient="row")
