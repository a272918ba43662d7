"""iota-sdk. It holds the interpreter and ignores Ctrl-C while it mines, so this runs in a worker."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from nodes.stardust.block import TaggedData, from_hex, to_hex
from orchestrator.submission.endpoints import Endpoint
from orchestrator.submission.rest import NodeError


class Sdk:
    def __init__(self, endpoint: Endpoint, workers: int) -> None:
        import iota_sdk

        self._url = endpoint.url
        node = iota_sdk.Node(endpoint.url, jwt=endpoint.token)
        self._client = iota_sdk.Client(nodes=[node], local_pow=True, pow_worker_count=workers)

    async def post(self, payload: TaggedData) -> tuple[bytes, int]:
        """The block's id, and how many parents it has."""
        fields = {name: to_hex(value) for name, value in payload._asdict().items()}
        block_id, block = self._call(self._client.build_and_post_block, **fields)
        return from_hex(block_id), len(block.parents)

    async def read(self, block_id: bytes) -> bytes:
        return bytes(self._call(self._client.get_block_raw, block_id=to_hex(block_id)))

    def _call(self, method: Callable[..., Any], **arguments: str) -> Any:
        try:
            return method(**arguments)
        except Exception as error:
            raise NodeError(f"iota-sdk failed at the node at {self._url}: {error}") from None


@asynccontextmanager
async def iota_sdk_client(endpoint: Endpoint, workers: int) -> AsyncIterator[Sdk]:
    yield Sdk(endpoint, workers)
