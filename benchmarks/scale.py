"""A large run on Ray: its time and memory, and what a second core gives."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import tomli_w

import orchestrator
from benchmarks.study import Figure, publish_figures
from orchestrator.engine.cluster import ray_session

PEERS = 1000
LARGE = {
    "network": {"peers": PEERS},
    "workload": {"transactions": 10_000, "rate": 100.0},
    "voting": {"protocol": "allc"},
    "tips": {"selector": "pomdp"},
    "attacks": [{"strategy": "berserk-split", "share": 0.2}],
}


def command(*options: str) -> tuple[float, float]:
    """Seconds and peak GB of `tanglebed run` with all that it starts. Shared memory counts once."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "large.toml").write_text(tomli_w.dumps(LARGE))
        began, peak = time.monotonic(), 0
        arguments = [sys.executable, "-m", "orchestrator.cli", "run", "large.toml", "--check", *options]
        process = psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            with contextlib.suppress(psutil.TimeoutExpired):
                assert process.wait(0.5) == 0
        return time.monotonic() - began, peak / 1e9


def commands() -> Iterator[Figure]:
    command("--actors", "0", "--set", "network.peers=100")  # compiles
    for peers, actors in ((PEERS, 0), (PEERS, 1), (PEERS, 2), (10_000, 2)):
        seconds, memory = command("--actors", str(actors), "--set", f"network.peers={peers}")
        yield f"{peers:,} peers, --actors {actors}, time", seconds, "s"
        yield f"{peers:,} peers, --actors {actors}, peak memory", memory, "GB"


def cores() -> Iterator[Figure]:
    """Medians of runs taken in turn, from the actors' start to their last round."""
    with ray_session(None):
        for peers, repeats in ((PEERS, 5), (4 * PEERS, 3)):
            seconds: dict[int, list[float]] = {1: [], 2: []}
            for actors in (1, 2) * repeats:
                usage = orchestrator.run(LARGE, {"network.peers": peers}, actors=actors).resources
                seconds[actors].append(max(usage["cpu_s"] / usage["load"]))
            one, two = map(statistics.median, seconds.values())
            yield f"{peers:,} peers, one actor", one, "s"
            yield f"{peers:,} peers, two actors", two, "s"
            yield f"{peers:,} peers, two actors against one", one / two, "times as fast"


if __name__ == "__main__":
    publish_figures("scale", commands, cores)
