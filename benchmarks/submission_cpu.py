"""CPU time: of whole submit commands against iota-sdk, and of training and deciding.

python -m benchmarks.submission_cpu submit|learning
"""

import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from cyclopts import App

from benchmarks.submission_trials import REFERENCE
from orchestrator.engine.gateway_node import NodeSettings, embedded_node, node_scenario
from orchestrator.results.files import write_csv
from orchestrator.submission.abs_td3.settings import VARIANTS
from orchestrator.submission.policies import POLICIES, policy_named
from orchestrator.submission.sdk import sdk_python
from orchestrator.submission.terms import CAPACITY, TAG, Terms, blocks_for, equal_split
from orchestrator.submission.trials.settings import OFFLINE_SIZES, ONLINE_SIZES

# iota-sdk by itself, as its own users run it, so that none of this project's start-up counts against it.
_SDK_WITH_MAX = """
import sys, iota_sdk
file, url, tag, *chunks = sys.argv[1:]
client, data = iota_sdk.Client(nodes=[url], local_pow=True), open(file, "rb")
for chunk in chunks:
    client.build_and_post_block(tag="0x" + tag, data="0x" + data.read(int(chunk)).hex())
"""
_TANGLEBED = (sys.executable, "-m", "orchestrator.cli")

app = App()


@app.command
async def submit(pow_score: int = 500) -> None:
    """Whole processes, start-up included. At a third of Shimmer's work, that favours iota-sdk."""
    rows, sdk = [], (str(await sdk_python()), "-I", "-c", _SDK_WITH_MAX)
    async with embedded_node(node_scenario(), NodeSettings(pow_score=pow_score, lifetime=7200.0)) as node:
        with tempfile.TemporaryDirectory() as folder:
            for size in [1, *OFFLINE_SIZES]:  # The first fills the caches, and is dropped.
                file = Path(folder, str(size))
                file.write_bytes(os.urandom(size))
                ours = await asyncio.to_thread(_cpu_of, *_TANGLEBED, "submit", str(file), "--node", node.url)
                chunks = map(str, equal_split(size, blocks_for(size, CAPACITY)))
                theirs = await asyncio.to_thread(_cpu_of, *sdk, str(file), node.url, TAG.hex(), *chunks)
                rows.append({"score": pow_score, "size": size, "submit_cpu_s": ours, "sdk_max_cpu_s": theirs})
    table = pl.DataFrame(rows[1:])
    write_csv(REFERENCE / "submission-submit.csv", table)
    ours, theirs = table.select("submit_cpu_s", "sdk_max_cpu_s").sum().row(0)
    print(f"submit {ours:.1f} s, iota-sdk with max {theirs:.1f} s: {ours / theirs:.1%}")


@app.command
def learning() -> None:
    """The whole command for 10,000 episodes, and the mean time of a decision over the 30 sizes."""
    rows = []
    for name in POLICIES:
        policy, rng, sizes = policy_named(name), np.random.default_rng(1), ONLINE_SIZES * 20
        began = time.perf_counter()
        for size in sizes:
            policy.split(size, Terms(1500), rng)
        decision_s = (time.perf_counter() - began) / len(sizes)
        with tempfile.TemporaryDirectory() as folder:
            command = (*_TANGLEBED, "trials", "train", "--variant", name, "--out", folder)
            training_cpu_s = _cpu_of(*command) if name in VARIANTS else None
        rows.append({"policy": name, "decision_s": decision_s, "training_cpu_s": training_cpu_s})
    write_csv(REFERENCE / "submission-learning.csv", table := pl.DataFrame(rows))
    print(table)


def _cpu_of(*command: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    app()
