"""CPU time of every protocol, selector and attack: small and large, and under both clocks."""

import sys
import time
from typing import Any

import polars as pl

import orchestrator
from benchmarks.study import publish, show
from nodes.attacks import ATTACKS
from nodes.tips import SELECTORS
from nodes.voting import PROTOCOLS
from orchestrator.engine.rehearsal import rehearse
from orchestrator.scenario.loading import load


def scenario(peers: int, transactions: int, rate: float, pace: float = 1.0, **more: Any) -> dict[str, Any]:
    """Rough links and some conflicts, unlike any bundled scenario. `pace` scales every time."""
    links = {"topology": "random-regular", "degree": 6, "latency": 0.03 * pace, "jitter": 0.04 * pace}
    troubles = {"invalid": transactions // 100, "double_spends": transactions // 100}
    return more | {
        "seed": 2027,
        "network": links | {"peers": peers, "loss": 0.01},
        "workload": troubles | {"transactions": transactions, "rate": rate / pace},
        "voting": {"round_time": pace},
    }


SIZES = {
    "small_s": scenario(30, 300, 15.0),
    "large_s": scenario(300, 3000, 60.0),
    "small_wall_s": scenario(30, 300, 15.0, pace=0.1, clock="wall"),
    "large_wall_s": scenario(300, 3000, 60.0, pace=0.2, clock="wall"),
}
KEYS = {"voting.protocol": PROTOCOLS, "tips.selector": SELECTORS, "attacks.0.strategy": ATTACKS}


def cpu_seconds(source: dict[str, Any], key: str, name: str) -> float:
    checked = load(source, {key: name})
    rehearse(checked)
    began = time.process_time()
    assert orchestrator.run(checked, actors=0).metrics
    return time.process_time() - began


if __name__ == "__main__":
    sizes = {name: SIZES[name] for name in sys.argv[1:] or SIZES}
    cpu_seconds(SIZES["small_s"], "name", "loads what judges a run")
    table = pl.DataFrame(
        {"key": key, "name": name} | {size: cpu_seconds(source, key, name) for size, source in sizes.items()}
        for key, names in KEYS.items()
        for name in names
    )
    show(table)
    if sizes == SIZES:
        publish("speed-wide", table)
