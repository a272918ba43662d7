"""A large run on Ray: its time and memory, and what a second core gives."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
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


def seconds_on(actors: int, peers: int) -> float:
    """From the actors' start to their last round."""
    usage = orchestrator.run(LARGE, {"network.peers": peers}, actors=actors).resources
    return max(usage["cpu_s"] / usage["load"])


def seconds_apart(peers: int) -> float:
    """Per run, when two run at once on an actor each. They share nothing, so this is what two cores give."""
    with ThreadPoolExecutor() as pool:
        return max(pool.map(seconds_on, (1, 1), (peers, peers))) / 2


def cores() -> Iterator[Figure]:
    """Runs are taken in turn and compared with their neighbours, as the machine's speed drifts."""
    with ray_session(None):
        for peers, turns in ((PEERS, 21), (4 * PEERS, 5)):
            two, one, apart = np.transpose(
                [[seconds_on(2, peers), seconds_on(1, peers), seconds_apart(peers)] for _ in range(turns)]
            )
            yield f"{peers:,} peers, one actor, median", np.median(one), "s"
            yield f"{peers:,} peers, two actors, median", np.median(two), "s"
            for what, gains in (("two actors", one / two), ("two separate runs", one / apart)):
                for name, share in (("lower quartile", 0.25), ("median", 0.5), ("upper quartile", 0.75)):
                    gain = np.quantile(gains, share)
                    yield f"{peers:,} peers, {what} against one, {name}", gain, "times as fast"


if __name__ == "__main__":
    publish_figures("scale", commands, cores)
