"""The embedded node: a live network, its ledger and the REST gateway, started and stopped as one."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from aiohttp import web
from pydantic import Field

from nodes.algorithm import Parameters
from orchestrator.engine.gateway import gateway
from orchestrator.engine.live import LiveNetwork
from orchestrator.engine.live_ledger import Ledger
from orchestrator.errors import RunError
from orchestrator.scenario.loading import Scenario, Source, load

# Small and quick, so that the node leaves the machine to the client that is being measured.
QUIET_SCENARIO = {
    "name": "quiet",
    "network": {"peers": 12, "degree": 4, "latency": 0.02},
    "workload": {"rate": 10.0},
    "voting": {"round_time": 0.2},
    "tips": {"parents": 4},
}
_MAX_AGE = 75.0  # Shimmer's depth: 15 milestones, 5 s apart
_MAX_AGE_ROUNDS = 75  # if that is longer, so that a slow vote has time to end


class NodeSettings(Parameters):
    port: int = Field(0, ge=0, le=65_535)  # 0 takes a free one
    pow_score: int = Field(1500, ge=0, lt=2**32)
    lifetime: float = Field(3600.0, ge=1)
    slots: float = Field(50.0, ge=1, le=10_000)  # per second


class Node(NamedTuple):
    url: str
    ended: asyncio.Future[None]  # done when the network stops, with its error if it failed


def node_scenario(source: Source = None, overrides: Mapping[str, Any] | None = None) -> Scenario:
    return load(QUIET_SCENARIO if source is None else source, overrides)


@asynccontextmanager
async def embedded_node(scenario: Scenario, settings: NodeSettings) -> AsyncIterator[Node]:
    """A node on loopback. Its blocks are in memory, and go with it."""
    network = LiveNetwork(scenario, settings.lifetime, settings.slots)
    ledger = Ledger(network, settings.pow_score, max(_MAX_AGE, _MAX_AGE_ROUNDS * scenario.round_time))
    runner = web.AppRunner(gateway(ledger), access_log=None, shutdown_timeout=1)
    await runner.setup()
    ended = asyncio.get_running_loop().run_in_executor(None, network.run)
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", settings.port).start()
        except OSError as error:
            raise RunError(
                f"cannot listen on port {settings.port}: {os.strerror(error.errno or 0)}"
            ) from None
        yield Node(f"http://127.0.0.1:{runner.addresses[0][1]}", asyncio.shield(ended))
    finally:
        with network.lock:
            network.stop()
        await runner.cleanup()
        await ended
