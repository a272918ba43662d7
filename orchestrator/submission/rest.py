"""A Stardust node's REST API, with time-outs, bounded retries, and errors that name their cause."""

import asyncio
import json
import math
import ssl
import time
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

import aiohttp

from nodes.stardust.api import BINARY, CORE
from nodes.stardust.block import PROTOCOL_VERSION, Block, BlockError, digest, from_hex, to_hex
from orchestrator.errors import RunError
from orchestrator.submission.endpoints import Endpoint

TIMEOUT = 30.0  # seconds, for each attempt
PAUSES = (0.25, 1.0, 4.0)  # before each further attempt
_PASSING = (408, 429, 500, 502, 503, 504)


class NodeError(RunError):
    pass


class Info(NamedTuple):
    network: str
    score: int
    healthy: bool


class State(Enum):
    UNKNOWN = "unknown"  # never arrived, or pruned
    PENDING = "pending"
    LEFT_BEHIND = "left behind"
    INCLUDED = "included"


class Rest:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.round_trip = math.inf  # the shortest so far
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {endpoint.token}"} if endpoint.token else {},
            connector=aiohttp.TCPConnector(
                ssl=ssl.create_default_context(cadata=endpoint.ca) if endpoint.ca else True
            ),
            timeout=aiohttp.ClientTimeout(total=TIMEOUT),
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def info(self) -> Info:
        return self._parse(await self._request("GET", "info"), _info)

    async def tips(self) -> list[bytes]:
        return self._parse(
            await self._request("GET", "tips"), lambda reply: list(map(from_hex, reply["tips"]))
        )

    async def post(self, block: Block) -> None:
        """Safe to repeat: the same bytes are the same block."""
        body = await self._request("POST", "blocks", data=bytes(block), headers={"Content-Type": BINARY})
        if self._parse(body, lambda reply: from_hex(reply["blockId"])) != block.id:
            raise self.error("stored another block than the one that was posted")

    async def block(self, block_id: bytes) -> Block | None:
        raw = await self._request("GET", f"blocks/{to_hex(block_id)}", headers={"Accept": BINARY})
        return None if raw is None else self.verified(raw, block_id)

    async def state(self, block_id: bytes) -> State:
        body = await self._request("GET", f"blocks/{to_hex(block_id)}/metadata")
        return State.UNKNOWN if body is None else self._parse(body, _state)

    def verified(self, raw: bytes, block_id: bytes) -> Block:
        if digest(raw) != block_id:
            raise self.error(f"sent bytes that are not block {to_hex(block_id)}")
        try:
            return Block.from_bytes(raw)
        except BlockError as error:
            raise self.error(f"has block {to_hex(block_id)}, but {error}") from None

    def error(self, complaint: str) -> NodeError:
        return NodeError(f"the node at {self.endpoint.url} {complaint}")

    async def _request(self, method: str, route: str, **options: Any) -> bytes | None:
        """The reply's body, or None for 404."""
        for pause in (0, *PAUSES):
            await asyncio.sleep(pause)
            try:
                status, body = await self._attempt(method, route, options)
            except aiohttp.ClientSSLError as error:
                raise self.error(_tls_complaint(error)) from None
            except TimeoutError:
                complaint = f"did not answer within {TIMEOUT:g} s"
            except aiohttp.ClientError as error:
                complaint = f"is down or cannot be reached: {error}"
            else:
                if status < 300 or status == 404:
                    return None if status == 404 else body
                complaint = self._complaint(status, route, body)
                if status not in _PASSING:
                    raise self.error(complaint)
        raise self.error(f"{complaint} (tried {len(PAUSES) + 1} times)")

    async def _attempt(self, method: str, route: str, options: dict[str, Any]) -> tuple[int, bytes]:
        began, url = time.perf_counter(), f"{self.endpoint.url}{CORE}/{route}"
        async with self._session.request(method, url, allow_redirects=False, **options) as reply:
            body = await reply.read()
        self.round_trip = min(self.round_trip, time.perf_counter() - began)
        return reply.status, body

    def _complaint(self, status: int, route: str, body: bytes) -> str:
        try:
            said = str(json.loads(body)["error"]["message"])
        except ValueError, KeyError, TypeError:
            said = body.decode(errors="replace")
        detail = f"HTTP {status} on {route}: {said[:200]!r}"
        if status in (401, 403) or "jwt" in said.lower():  # Hornet answers a missing token with 400.
            if self.endpoint.token:
                return f"refused the token ({detail})"
            return f"needs a token: set TANGLEBED_TOKEN, or use an endpoints file ({detail})"
        return (
            f"is unhealthy or overloaded ({detail})" if status == 503 else f"refused the request ({detail})"
        )

    def _parse[Parsed](self, body: bytes | None, parse: Callable[[Any], Parsed]) -> Parsed:
        if body is None:
            raise self.error(f"does not serve {CORE}, so it is not a Stardust node")
        try:
            return parse(json.loads(body))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.error(f"sent a reply that no Stardust node would: {error!r}") from None


def _info(reply: Any) -> Info:
    protocol = reply["protocol"]
    if protocol["version"] != PROTOCOL_VERSION:
        raise ValueError(f"protocol version {protocol['version']}")
    return Info(str(protocol["networkName"]), int(protocol["minPowScore"]), reply["status"]["isHealthy"])


def _state(reply: Any) -> State:
    if reply.get("referencedByMilestoneIndex"):
        return State.INCLUDED
    return State.LEFT_BEHIND if reply.get("shouldReattach") else State.PENDING


def _tls_complaint(error: aiohttp.ClientSSLError) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return (
            f"has a certificate that is not trusted: {error.certificate_error}. "
            "Name its CA in TANGLEBED_CA, or in the endpoints file"
        )
    return f"failed the TLS handshake; it may speak plain http: {error.os_error}"
