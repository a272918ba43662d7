"""Mines blocks on several threads."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from nodes.stardust.block import Block
from nodes.stardust.search import Stop, search
from nodes.stardust.work import HASH_TRITS, zeros_needed

REFRESH = 5.0  # seconds before a search starts again on new tips; it has no progress to lose
_SHARE = 2**40  # batches set aside for each thread
_PROBE = 2048


class Effort(NamedTuple):
    hashes: int
    seconds: float


class Miner:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._threads = ThreadPoolExecutor(workers, "miner")

    def close(self) -> None:
        self._threads.shutdown()

    async def mine(self, draft: Callable[[], Awaitable[Block]], score: int) -> tuple[Block, Effort]:
        """A draft with a nonce that meets the score. Cancelling stops it at once."""
        tried, seconds = 0, 0.0
        while True:
            block = await draft()
            raw, began = bytes(block), time.perf_counter()
            nonce, hashes = await self._search(raw, zeros_needed(len(raw), score), _SHARE)
            tried, seconds = tried + hashes, seconds + time.perf_counter() - began
            if nonce is not None:
                return replace(block, nonce=nonce), Effort(tried, seconds)

    async def hash_rate(self) -> float:
        """Per second over all threads, from a brief search that cannot succeed."""
        await self._search(bytes(64), HASH_TRITS, 1)  # loads the kernel
        began = time.perf_counter()
        _, hashes = await self._search(bytes(64), HASH_TRITS, _PROBE, asyncio.ALL_COMPLETED)
        return hashes / (time.perf_counter() - began)

    async def _search(
        self, raw: bytes, zeros: int, batches: int, until: str = asyncio.FIRST_COMPLETED
    ) -> tuple[int | None, int]:
        loop, stop = asyncio.get_running_loop(), Stop()
        shares = (range(start, start + batches) for start in range(0, self._workers * _SHARE, _SHARE))
        searches = [loop.run_in_executor(self._threads, search, raw, zeros, share, stop) for share in shares]
        try:
            await asyncio.wait(searches, timeout=REFRESH, return_when=until)
        finally:
            stop.set()
        nonces, hashes = zip(*await asyncio.gather(*searches), strict=True)
        return next((nonce for nonce in nonces if nonce is not None), None), sum(hashes)
