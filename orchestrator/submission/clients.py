"""The two clients of a node, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Literal, NamedTuple

import psutil
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.stardust.block import Block, BlockError, TaggedData, from_hex, overhead, to_hex
from nodes.stardust.work import expected_hashes
from orchestrator.errors import InputError
from orchestrator.submission.endpoints import Endpoint
from orchestrator.submission.miner import Effort, Miner
from orchestrator.submission.rest import Info, Rest, State
from orchestrator.submission.sdk import iota_sdk_client
from orchestrator.submission.terms import PARENTS, TAG, Terms
from orchestrator.submission.worker import Call

Announce = Callable[[bytes], None]

# It cannot be asked. This is its order of size on a desktop core, and serves plans and forecasts only.
_SDK_HASH_RATE = 500_000
_FIRST_TRIPS = 5  # A plan rests on the shortest round trip, and the first few are slow.


class ClientSettings(Parameters):
    client: Literal["native", "sdk"] = "native"
    workers: int = Field(default_factory=lambda: psutil.cpu_count() or 1, ge=1, le=1024)


class Posted(NamedTuple):
    id: bytes
    effort: Effort | None  # iota-sdk does not tell
    expected_hashes: int


class Outlook(NamedTuple):
    """How a node and a client stand now."""

    info: Info
    terms: Terms
    hash_rate: float

    def seconds(self, chunks: list[int]) -> float:
        return self.terms.cost(chunks) / self.hash_rate


class Client(ABC):
    def __init__(self, rest: Rest) -> None:
        self.rest = rest
        self._rate: float | None = None

    async def outlook(self) -> Outlook:
        """Fails unless the node is fit to take blocks."""
        info = await self.rest.info()
        if not info.healthy:
            raise self.rest.error(
                "is unhealthy: it is out of sync, has no peer, or is embedded and past its lifetime"
            )
        for _ in range(1 if self._rate else _FIRST_TRIPS):
            await self.rest.tips()
        self._rate = self._rate or await self._hash_rate()
        return Outlook(info, Terms(info.score, 2 * self.rest.round_trip * self._rate), self._rate)

    @abstractmethod
    async def post(self, data: bytes, score: int, announce: Announce = lambda block_id: None) -> Posted:
        """Mine and post one block. `announce` gets its id as early as that is known."""

    @abstractmethod
    async def read(self, block_id: bytes) -> Block | None: ...

    @abstractmethod
    async def _hash_rate(self) -> float: ...


class NativeClient(Client):
    def __init__(self, rest: Rest, miner: Miner) -> None:
        super().__init__(rest)
        self._miner = miner

    async def post(self, data: bytes, score: int, announce: Announce = lambda block_id: None) -> Posted:
        async def draft() -> Block:
            try:
                return Block(tuple(sorted(set(await self.rest.tips()))[:PARENTS]), TaggedData(TAG, data))
            except BlockError as error:
                raise self.rest.error(f"gave tips on which no block can be built: {error}") from None

        block, effort = await self._miner.mine(draft, score)
        announce(block.id)
        await self.rest.post(block)
        return Posted(block.id, effort, expected_hashes(len(bytes(block)), score))

    async def read(self, block_id: bytes) -> Block | None:
        return await self.rest.block(block_id)

    async def _hash_rate(self) -> float:
        return await self._miner.hash_rate()


class SdkClient(Client):
    """Posts and reads through iota-sdk. The rest goes by REST, since its errors do not name their cause."""

    def __init__(self, rest: Rest, call: Call, workers: int) -> None:
        super().__init__(rest)
        self._call, self._workers = call, workers

    async def post(self, data: bytes, score: int, announce: Announce = lambda block_id: None) -> Posted:
        hex_id, parents = await self._call("post", to_hex(TAG), to_hex(data))
        announce(block_id := from_hex(hex_id))
        return Posted(block_id, None, expected_hashes(len(data) + overhead(parents, TAG), score))

    async def read(self, block_id: bytes) -> Block | None:
        if await self.rest.state(block_id) is State.UNKNOWN:
            return None
        return self.rest.verified(await self._call("read", to_hex(block_id)), block_id)

    async def _hash_rate(self) -> float:
        return _SDK_HASH_RATE * self._workers


@asynccontextmanager
async def open_client(endpoint: Endpoint, settings: ClientSettings) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        rest = Rest(endpoint)
        stack.push_async_callback(rest.aclose)
        if settings.client == "native":
            miner = Miner(settings.workers)
            stack.callback(miner.close)
            yield NativeClient(rest, miner)
            return
        if endpoint.ca and endpoint.url.startswith("https:"):
            raise InputError("iota-sdk trusts no private CA. Allowed with one: --client native")
        await rest.info()
        call = await stack.enter_async_context(iota_sdk_client(endpoint, settings.workers))
        yield SdkClient(rest, call, settings.workers)
