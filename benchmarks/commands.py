"""Wall time of each command as a user types it, start-up included, on a small input and a large one."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import tomli_w

from benchmarks.study import Figure, publish_figures

TANGLEBED = [sys.executable, "-m", "orchestrator.cli"]
_REPEATS = 3


def long_run(parents: int) -> dict[str, Any]:
    return {
        "network": {"peers": 20},
        "workload": {"transactions": 100_000, "rate": 200.0, "double_spends": 50},
        "voting": {"allc": {"quorum": 10}},
        "tips": {"selector": "uniform", "parents": parents},
        "attacks": [{"start": 200.0}],
    }


def timed(command: str, note: str = "") -> Figure:
    """The median, after a run that is not counted. {n} stands for the number of the run."""
    seconds = []
    for number in range(_REPEATS + 1):
        began = time.monotonic()
        subprocess.run([*TANGLEBED, *command.format(n=number).split()], check=True, capture_output=True)
        seconds.append(time.monotonic() - began)
    return note or command.partition(" --out")[0], statistics.median(seconds[1:]), "s"


def runs() -> Iterator[Figure]:
    yield timed("--help")
    yield timed("scenarios")
    yield timed("run")
    yield timed("run --actors 0 --out small{n}")
    yield timed("report small0")
    yield timed("report small0 --export pdf --export graphml")
    for parents in (2, 8):
        Path("long.toml").write_text(tomli_w.dumps(long_run(parents)))
        size, out = f"100,000 transactions of {parents} parents", f"long-{parents}-"
        yield timed(f"run long.toml --actors 0 --out {out}{{n}}", f"run --actors 0, {size}")
        yield timed(f"report {out}0", f"report, {size}")
        yield f"report, {size}", Path(f"{out}0/report.html").stat().st_size / 1e6, "MB"
    for seeds in (5, 1000):
        yield timed(f"sweep fpc --vary attacks.0.share=0,0.1 --seeds {seeds} --out sweep{seeds}-{{n}}")
        yield timed(f"report sweep{seeds}-0")


def submissions() -> Iterator[Figure]:
    """With no proof of work, which would hide all else, and no wait for inclusion."""
    with _serving() as node:
        for size in (1000, 10_000_000):
            Path("file").write_bytes(os.urandom(size))
            submit = f"submit file --node {node} --wait 0 --manifest {size}-{{n}}"
            yield timed(submit, f"submit, {size:,} bytes")
            yield timed(
                f"retrieve {size}-0 --node {node} --out copy{size}-{{n}}", f"retrieve, {size:,} bytes"
            )
        for name in ("collect", "compare", "online"):
            trials = f"trials {name} --node {node} --wait 0 --repeats 1 --out {name}{{n}}"
            yield timed(trials, f"trials {name} --repeats 1")
    yield timed("report compare0")
    yield timed("trials tune --candidates 3 --hyper episodes=500 --out tune{n}")


@contextmanager
def _serving() -> Iterator[str]:
    command = [*TANGLEBED, "serve", "--port", "0", "--pow-score", "0"]
    command += ["--slots", "1000", "--lifetime", "600"]  # or its queue, not the command, would be timed
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node:
        assert node.stdout
        try:
            yield node.stdout.readline().split()[1]
        finally:
            node.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        publish_figures("commands", runs, submissions)
