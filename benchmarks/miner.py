"""Hashes per CPU second, of the native miner and of iota-sdk's, taking turns at one embedded node.

python -m benchmarks.miner

iota-sdk does not tell how many hashes it tried, so both are credited with the expected number.
"""

import asyncio
from contextlib import AsyncExitStack

import polars as pl

from benchmarks.submission_trials import REFERENCE
from orchestrator.engine.gateway_node import NodeSettings, node_scenario
from orchestrator.results.files import write_csv
from orchestrator.submission.clients import ClientSettings
from orchestrator.submission.trials.crew import crew
from orchestrator.submission.trials.settings import Embedded, Site

SCORE = 300  # 177,147 hashes for a small block, beside which posting it costs little
TURNS = 10
BLOCKS = {"native": 50, "sdk": 10}  # in a turn


async def measure() -> pl.DataFrame:
    async with AsyncExitStack() as stack:
        embedded = Embedded(node_scenario(), NodeSettings(pow_score=SCORE))
        (native,) = await stack.enter_async_context(crew(Site(embedded)))
        settings = ClientSettings(client="sdk", workers=1)
        (sdk,) = await stack.enter_async_context(crew(Site([native.endpoint], settings)))
        await native.call("outlook")
        return pl.DataFrame(
            [
                (await member.call("measure", [200] * BLOCKS[name], SCORE)).columns | {"blocks": BLOCKS[name]}
                for _ in range(TURNS)
                for name, member in (("native", native), ("sdk", sdk))
            ]
        )


def main() -> None:
    totals = asyncio.run(measure()).group_by("client", maintain_order=True)
    table = totals.agg(pl.sum("blocks", "expected_hashes", "cpu_s")).with_columns(
        hashes_per_cpu_s=pl.col("expected_hashes") / pl.col("cpu_s"),
        relative_standard_error=pl.col("blocks") ** -0.5,
    )
    write_csv(REFERENCE / "submission-miner.csv", table)
    native, sdk = table["hashes_per_cpu_s"]
    print(f"native {native / 1e6:.2f} M/s, iota-sdk {sdk / 1e6:.2f} M/s: {native / sdk:.1f} times")


if __name__ == "__main__":
    main()
