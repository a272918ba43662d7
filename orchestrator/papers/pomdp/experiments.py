"""The paper's six studies, and the attacks that it argues about without running them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from orchestrator.papers.lab import Lab

SELECTORS = ["pomdp", "uniform", "unweighted", "weighted", "hybrid-1", "hybrid-2", "e-iota", "g-iota"]
STUDIES: Mapping[str, tuple[str, Sequence[float]]] = {
    "transactions": ("workload.transactions", [100, 200, 500, 1000]),
    "agents": ("network.peers", [2, 10, 20]),
    "rate": ("workload.rate", [0.5, 5.0, 20.0]),
    "latency": ("network.latency", [0.1, 1.0, 5.0]),
}
ALPHAS = [0.1, 0.5, 1.0]
TIMED_RATES = [0.05, 0.5, 5.0, 20.0]
ATTACKS = ["sybil", "selfish", "flood"]
LAZY_SHARE = 0.25  # which rounds to one agent of two, and one of five

_AT_THE_END = {"voting.round_time": 1e9}  # Confidence is checked once, when every agent has every block.
_EVERY_SELECTOR = {"tips.selector": SELECTORS}
# At lower rates there are too few tips to search among.
_SEARCHES: Mapping[str, Sequence[float]] = {"tips.pomdp.simulations": [0, 128], "workload.rate": [5.0, 20.0]}


class Size(NamedTuple):
    """The studies have the paper's sizes in any case."""

    seeds: int


def perform(lab: Lab, size: Size) -> Iterator[tuple[str, pl.DataFrame]]:
    yield "studies", pl.concat(_studies(lab, size), how="diagonal_relaxed")
    usual = _alphas(ALPHAS[0]) | _AT_THE_END
    rates = {"workload.rate": TIMED_RATES}
    yield "times", lab.sweep("times", "pomdp-run-time", {**rates, **_EVERY_SELECTOR}, usual, size.seeds)
    yield "planning", lab.sweep("planning", "pomdp-rate", _SEARCHES, _AT_THE_END, size.seeds)
    attacked = {
        "network.peers": 10,
        "workload.transactions": 500,
        "workload.rate": 5.0,
        "attacks.0.share": 0.2,
    }
    attacks = {"attacks.0.strategy": ATTACKS, **_EVERY_SELECTOR}
    yield "attacks", lab.sweep("attacks", "pomdp-agents", attacks, usual | attacked, size.seeds)
    both, keys = {"tips.selector": ["pomdp", "weighted"]}, _alphas(ALPHAS[0]) | {"voting.round_time": 10.0}
    yield "double-spends", lab.sweep("double-spends", "parasite-chain", both, keys, size.seeds)


def _studies(lab: Lab, size: Size) -> Iterator[pl.DataFrame]:
    """Each runs with no attacker, as in the paper, and with lazy agents, so that tips can be lazy."""

    def sweep(name: str, study: str, vary: Mapping[str, Sequence[Any]], alpha: float) -> pl.DataFrame:
        vary = {**vary, "attacks.0.share": [0.0, LAZY_SHARE], **_EVERY_SELECTOR}
        keys = {"attacks.0.strategy": "lazy", **_alphas(alpha), **_AT_THE_END}
        return lab.sweep(name, f"pomdp-{study}", vary, keys, size.seeds)

    for study, (key, levels) in STUDIES.items():
        runs = sweep(study, study, {key: levels}, ALPHAS[0])
        yield _labelled(runs.rename({key.rpartition(".")[2]: "level"}), study)
    for alpha in ALPHAS:
        yield _labelled(sweep(f"alpha-{alpha:g}", "alpha", {}, alpha).with_columns(level=alpha), "alpha")


def _labelled(runs: pl.DataFrame, study: str) -> pl.DataFrame:
    setting = pl.Series([f"{study} {level:g}" for level in runs["level"]])
    return runs.with_columns(study=pl.lit(study), setting=setting).rename({"share": "lazy_share"})


def _alphas(alpha: float) -> dict[str, float]:
    """The paper states alpha only where it varies. Elsewhere walks get its lowest, which orphans least."""
    walks = ("weighted.alpha", "hybrid-1.alpha", "hybrid-2.alpha", "g-iota.alpha", "e-iota.low_alpha")
    return {f"tips.{key}": alpha for key in walks}
