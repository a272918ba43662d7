"""What a run costs with P peers on A actors: fitted on some sizes, checked on others, and extrapolated."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from ipaddress import ip_address
from typing import Any
from unittest import mock

import numpy as np
import polars as pl
from scipy.optimize import nnls

import orchestrator
from benchmarks.scale import LARGE
from benchmarks.study import Figure, publish, publish_figures, show
from orchestrator.engine.actor import HostActor
from orchestrator.engine.cluster import ray_session
from orchestrator.engine.memory import Size
from orchestrator.scenario.loading import load

Term = Callable[[int, int], float]  # of P and A

FITTED = list(itertools.product((250, 1000, 4000), (1, 2, 8)))
CHECKED = [(500, 4), (2000, 4), (8000, 4), (500, 16), (2000, 16)]
CPU_MS: dict[str, Term] = {  # of one actor in one round
    "own peers": lambda p, a: p / a,
    "all peers": lambda p, a: p,
    "windows": lambda p, a: 1,
    "barrier": lambda p, a: a - 1,
}
MAIL_BYTES: dict[str, Term] = {  # of one peer in one round
    "messages": lambda p, a: (a - 1) / a,
    "snapshots": lambda p, a: a - 1,
    "letters": lambda p, a: a * (a - 1) / p,
}
CORES, OFFERED_BYTES = 4, 5600 * 2**20  # of a machine with 8 GB


class Apart(HostActor):
    """Has a loopback address of its own, so its mail is compressed as between machines."""

    def __init__(self, secret: bytes, wall: bool) -> None:
        own = str(ip_address("127.0.0.0") + os.getpid())
        with mock.patch("ray.util.get_node_ip_address", return_value=own):
            super().__init__(secret, wall)


def measure(peers: int, actors: int) -> dict[str, float]:
    results: Any = orchestrator.run(LARGE, {"network.peers": peers}, actors=actors)
    began = time.process_time()
    assert len(results.transactions) + len(results.peers)
    judging, rounds, usage = time.process_time() - began, results.metrics["rounds"], results.resources
    return {
        "peers": peers,
        "actors": actors,
        "cpu_ms": 1000 * sum(usage["cpu_s"]) / actors / rounds,
        "mail_bytes": sum(usage["mail_bytes"]) / peers / rounds,
        "judging_s": judging,
    }


def fit(terms: dict[str, Term], measured: pl.DataFrame, column: str) -> tuple[dict[str, float], Term]:
    """The costs, none below zero, with the least relative error; and what they predict."""
    rows = measured.filter(pl.col("fitted"), pl.col(column) > 0).select("peers", "actors", column).rows()
    shares = [[term(p, a) / value for term in terms.values()] for p, a, value in rows]
    costs = dict(zip(terms, nnls(shares, np.ones(len(rows)))[0].tolist(), strict=True))
    return costs, lambda p, a: sum(cost * terms[name](p, a) for name, cost in costs.items())


def most_that_fit(actors: int) -> Size:
    sizes = (Size.of(load(LARGE))._replace(peers=peers) for peers in range(1000, 10**6, 1000))
    return max(
        size
        for size in sizes
        if size.per_actor + size.per_peer * size.peers / actors <= OFFERED_BYTES / CORES
    )


def model() -> Iterator[Figure]:
    with ray_session(None), mock.patch("orchestrator.engine.crew.HostActor", Apart):
        measured = pl.DataFrame(measure(*size) | {"fitted": size in FITTED} for size in FITTED + CHECKED)
    cpu_costs, cpu = fit(CPU_MS, measured, "cpu_ms")
    mail_costs, mail = fit(MAIL_BYTES, measured, "mail_bytes")
    checks = measured.with_columns(
        model_cpu_ms=pl.Series([cpu(*size) for size in FITTED + CHECKED]),
        model_mail_bytes=pl.Series([mail(*size) for size in FITTED + CHECKED]),
    )
    publish("scale-checks", checks)
    show(checks)
    yield from ((name, cost, "CPU ms") for name, cost in cpu_costs.items())
    yield from ((name, cost, "bytes") for name, cost in mail_costs.items())
    for machines in (1, 10, 100):
        actors = CORES * machines
        size, name = most_that_fit(actors), f"{machines} machines"
        yield name, size.peers, "peers"
        yield name, cpu(size.peers, actors) / 1000, "CPU s a round"
        yield name, mail(size.peers, actors) * size.peers / machines / 1e6, "MB from each a round"
        yield name, size.to_judge / 2**30, "GB to judge"


if __name__ == "__main__":
    publish_figures("scale", model)
