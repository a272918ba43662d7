"""Makes submissions and measures them. It has a process to itself, so all of that process's CPU is theirs."""

import os
import socket
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from orchestrator.submission.clients import Client, ClientSettings, Outlook, open_client
from orchestrator.submission.endpoints import Endpoint

# Where Raspberry Pi OS shows them.
_TEMPERATURE = Path("/sys/class/thermal/thermal_zone0/temp")
_THROTTLED = Path("/sys/devices/platform/soc/soc:firmware/get_throttled")


class Measured(NamedTuple):
    ids: list[bytes]
    columns: dict[str, Any]


class Submitter:
    def __init__(self, client: Client, settings: ClientSettings) -> None:
        self._client, self._settings = client, settings

    async def outlook(self) -> Outlook:
        return await self._client.outlook()

    async def measure(self, chunks: list[int], score: int) -> Measured:
        """Post random data. Latency runs from the first request for tips to the last block's acceptance."""
        data = [os.urandom(chunk) for chunk in chunks]
        started, cores = datetime.now(UTC), psutil.cpu_count() or 1
        helpers = psutil.Process().children()
        psutil.cpu_percent()
        cpu_before, began = _cpu_seconds(helpers), time.perf_counter()
        posted = [await self._client.post(part, score) for part in data]
        latency, cpu = time.perf_counter() - began, _cpu_seconds(helpers) - cpu_before
        effort = [block.effort for block in posted if block.effort]
        columns = {
            "latency_s": latency,
            "cpu_s": cpu,
            "cpu_utilisation": cpu / latency / cores,
            "machine_utilisation": psutil.cpu_percent() / 100,
            "mining_s": sum(part.seconds for part in effort) if effort else None,
            "hashes": sum(part.hashes for part in effort) if effort else None,
            "expected_hashes": sum(block.expected_hashes for block in posted),
            "score": score,
            "node": self._client.rest.endpoint.url,
            "host": socket.gethostname(),
            "cores": cores,
            "started": started.isoformat(timespec="milliseconds"),
        }
        return Measured([block.id for block in posted], columns | self._settings.model_dump() | board_state())


@asynccontextmanager
async def submitter(endpoint: Endpoint, settings: ClientSettings) -> AsyncIterator[Submitter]:
    async with open_client(endpoint, settings) as client:
        yield Submitter(client, settings)


class SubmitterActor:
    """A submitter as a Ray actor."""

    async def open(self, endpoint: Endpoint, settings: ClientSettings) -> None:
        self._stack = AsyncExitStack()
        self._submitter = await self._stack.enter_async_context(submitter(endpoint, settings))

    async def call(self, method: str, *arguments: Any) -> Any:
        return await getattr(self._submitter, method)(*arguments)


def board_state() -> dict[str, Any]:
    """A Pi's temperature and its firmware's throttling flags. Other machines have neither."""
    if not _THROTTLED.exists():
        return {}
    return {
        "temperature_c": int(_TEMPERATURE.read_text()) / 1000,
        "throttled": int(_THROTTLED.read_text(), 16),
    }


def _cpu_seconds(helpers: list[psutil.Process]) -> float:
    """psutil counts in ticks of 10 ms, too coarse for a short trial, so it reads only iota-sdk's process."""
    return time.process_time() + sum(sum(helper.cpu_times()[:2]) for helper in helpers)
