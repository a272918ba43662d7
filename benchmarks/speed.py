"""How fast runs are: warm, in CPU time, each from its scenario to its summary. Needs a quiet machine."""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import orchestrator
from benchmarks.study import VOTE_ATTACKS, Figure, publish_figures
from benchmarks.walk_table import lone_peer
from nodes.tips import SELECTORS
from nodes.voting import PROTOCOLS
from orchestrator.engine.cluster import ray_session


def cpu_seconds(scenario: Any, overrides: dict[str, Any] | None = None, repeats: int = 3) -> float:
    """The median, after a run that is not counted."""
    times = []
    for _ in range(repeats + 1):
        began = time.process_time()
        assert orchestrator.run(scenario, overrides, actors=0).metrics
        times.append(time.process_time() - began)
    return statistics.median(times[1:])


def voting() -> Iterator[Figure]:
    votes = 10_000 * 1000 * 50 * 9  # peers, transactions, quorum, rounds that ask
    yield "allc-1", votes / cpu_seconds("allc-1") / 1e9, "billion votes/s"
    for strategy in VOTE_ATTACKS:
        yield f"allc-2, {strategy}", cpu_seconds("allc-2", {"attacks.0.strategy": strategy}), "s"
    for protocol in (name for name in PROTOCOLS if name != "none"):
        yield f"default, {protocol}", cpu_seconds("default", {"voting.protocol": protocol}, repeats=1), "s"


def sweeps() -> Iterator[Figure]:
    orchestrator.sweep("fpc", seeds=2, actors=0)
    began = time.process_time()
    assert len(orchestrator.sweep("fpc", seeds=1100, actors=0).aggregate)
    yield "fpc, sweep of 1,100 runs", (time.process_time() - began) / 1100 * 1000, "ms/run"
    with ray_session(None):
        seconds = {}
        for actors, seeds in ((2, 200), (1, 6000), (2, 6000)):
            began = time.monotonic()
            orchestrator.sweep("fpc", seeds=seeds, actors=actors)
            seconds[actors] = time.monotonic() - began
    yield (
        "fpc, sweep of 6,000 runs on two cores against one, Ray started",
        seconds[1] / seconds[2],
        "times as fast",
    )


def tips() -> Iterator[Figure]:
    yield (
        "one peer, weighted, 50,000 transactions",
        cpu_seconds(lone_peer("weighted", 0.01, 50_000, 50.0)),
        "s",
    )
    five = {"network": {"peers": 5, "topology": "complete", "latency": 1.0}, "workload.issue_delay": 0.0}
    yield (
        "five peers, weighted, 1,000 transactions",
        cpu_seconds(lone_peer("weighted", 0.01, 1000, 50.0), five, 9),
        "s",
    )
    yield (
        "one peer, uniform, a million transactions",
        1 / cpu_seconds(lone_peer("uniform", None, 10**6, 50.0)),
        "million/s",
    )
    cases: dict[str, dict[str, Any]] = {name: {"tips.selector": name} for name in SELECTORS}
    for label, keys in (cases | {"pomdp without planning": {"tips.pomdp.simulations": 0}}).items():
        costs = orchestrator.run("lazy", keys, actors=0).resources.row(0, named=True)
        yield f"lazy, {label}", 1e6 * costs["selecting_cpu_s"] / costs["selections"], "us/selection"


def scaling() -> Iterator[Figure]:
    for selector, keys in (("uniform", {}), ("weighted", {"tips.weighted.entry_depth": 20}), ("pomdp", {})):
        costs = []
        for transactions in (10**4, 10**5, 10**6):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                costs.append(fresh.submit(_cost, selector, transactions, keys).result())
            yield f"{selector}, {transactions:,} transactions, time", costs[-1][0], "s"
            yield f"{selector}, {transactions:,} transactions, peak memory", costs[-1][1], "MB"


def _cost(selector: str, transactions: int, keys: dict[str, Any]) -> tuple[float, float]:
    """A long run is timed once. A short one is repeated, as its first touch of memory would weigh on it."""
    scenario = lone_peer(selector, None, transactions, 50.0)
    cpu_seconds(lone_peer(selector, None, 1000, 50.0), keys, repeats=1)
    began = time.process_time()
    assert orchestrator.run(scenario, keys, actors=0).metrics
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return seconds if seconds > 5 else cpu_seconds(scenario, keys), peak


if __name__ == "__main__":
    publish_figures("speed", voting, sweeps, tips, scaling)
