"""The part of Stardust's REST API (TIP-25) that data needs, in front of a ledger."""

import json
import time
from importlib import metadata
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from nodes.stardust.api import BINARY, CORE
from nodes.stardust.block import (
    ID_BYTES,
    MAX_BYTES,
    PROTOCOL_VERSION,
    Block,
    BlockError,
    digest,
    from_hex,
    to_hex,
)
from orchestrator.engine.live_ledger import Ledger, UnavailableError

NETWORK_NAME = "tanglebed"
MAX_REQUEST_BYTES = 262_144  # four times the largest block as JSON

# Clients refuse a node that leaves these out. This one has no tokens, so nothing else reads them.
_UNUSED_PROTOCOL = {
    "bech32Hrp": "tst",
    "belowMaxDepth": 15,
    "rentStructure": {"vByteCost": 100, "vByteFactorData": 1, "vByteFactorKey": 10},
    "tokenSupply": "1000000000",
}
_UNUSED_TOKEN = {
    "name": "Test",
    "tickerSymbol": "TST",
    "unit": "TST",
    "subunit": "microTST",
    "decimals": 6,
    "useMetricPrefix": False,
}


def gateway(ledger: Ledger) -> web.Application:
    routes = _Routes(ledger)
    app = web.Application(middlewares=[_errors_as_json], client_max_size=MAX_REQUEST_BYTES)
    app.add_routes(
        [
            web.get("/health", routes.health),
            web.get(f"{CORE}/info", routes.info),
            web.get(f"{CORE}/tips", routes.tips),
            web.post(f"{CORE}/blocks", routes.post),
            web.get(f"{CORE}/blocks/{{id}}", routes.block),
            web.get(f"{CORE}/blocks/{{id}}/metadata", routes.metadata),
        ]
    )
    return app


class _Routes:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._version = metadata.version("tanglebed")

    async def health(self, _: web.Request) -> web.Response:
        return web.Response(status=200 if self._ledger.healthy else 503)

    async def info(self, _: web.Request) -> web.Response:
        """There are no milestones, so the last voting round stands in for one."""
        totals = self._ledger.totals()
        milestone = {
            "index": totals.rounds,
            "timestamp": int(time.time()),
            "milestoneId": to_hex(digest(b"%d" % totals.rounds)),
        }
        protocol = {
            "version": PROTOCOL_VERSION,
            "networkName": NETWORK_NAME,
            "minPowScore": self._ledger.pow_score,
        }
        return web.json_response(
            {
                "name": "tanglebed",
                "version": self._version,
                "status": {
                    "isHealthy": self._ledger.healthy,
                    "latestMilestone": milestone,
                    "confirmedMilestone": milestone,
                    "pruningIndex": 0,
                },
                "supportedProtocolVersions": [PROTOCOL_VERSION],
                "protocol": protocol | _UNUSED_PROTOCOL,
                "pendingProtocolParameters": [],
                "baseToken": _UNUSED_TOKEN,
                "metrics": {
                    "blocksPerSecond": totals.seen / totals.seconds,
                    "referencedBlocksPerSecond": totals.confirmed / totals.seconds,
                    "referencedRate": 100 * totals.confirmed / max(totals.seen, 1),
                },
                "features": [],
            }
        )

    async def tips(self, _: web.Request) -> web.Response:
        return web.json_response({"tips": [to_hex(tip) for tip in self._ledger.tips()]})

    async def post(self, request: web.Request) -> web.Response:
        if request.content_type not in (BINARY, "application/json"):
            raise web.HTTPUnsupportedMediaType(text=f"a block must be {BINARY} or application/json")
        if (size := request.content_length or 0) > MAX_REQUEST_BYTES:  # Refused without waiting for it.
            raise web.HTTPRequestEntityTooLarge(MAX_REQUEST_BYTES, size)
        body = await request.read()
        block = Block.from_bytes(body) if request.content_type == BINARY else Block.from_json(_parsed(body))
        self._ledger.attach(block)
        name = to_hex(block.id)
        return web.json_response({"blockId": name}, status=201, headers={"Location": name})

    async def block(self, request: web.Request) -> web.Response:
        block = self._find(request)
        if BINARY in request.headers.get("Accept", ""):
            return web.Response(body=bytes(block), content_type=BINARY)
        return web.json_response(block.to_json())

    async def metadata(self, request: web.Request) -> web.Response:
        block = self._find(request)
        standing = self._ledger.standing(block.id)
        known = {"blockId": to_hex(block.id), "parents": list(map(to_hex, block.parents)), "isSolid": True}
        if standing.confirmed_in is None:
            return web.json_response(known | {"shouldPromote": False, "shouldReattach": standing.left_behind})
        included = {
            "referencedByMilestoneIndex": standing.confirmed_in,
            "ledgerInclusionState": "noTransaction",
        }
        return web.json_response(known | included)

    def _find(self, request: web.Request) -> Block:
        try:
            # Hornet pads or cuts an id of the wrong length.
            block_id = from_hex(request.match_info["id"]).ljust(ID_BYTES, b"\0")[:ID_BYTES]
        except ValueError:
            raise web.HTTPBadRequest(
                text=f"a block's id is 0x and {2 * ID_BYTES} hexadecimal digits"
            ) from None
        if block := self._ledger.block(block_id):
            return block
        raise web.HTTPNotFound(text=f"block not found: {to_hex(block_id)}")


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError, RecursionError:
        raise BlockError("it is not JSON") from None


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except BlockError as error:
        status, message = 400, f"invalid block: {error}"
    except UnavailableError as error:
        status, message = 503, str(error)
    except web.HTTPRequestEntityTooLarge:
        status, message = 413, f"a request may hold {MAX_REQUEST_BYTES} bytes, and a block {MAX_BYTES}"
    except web.HTTPError as error:
        status, message = error.status, error.text or error.reason
    return web.json_response({"error": {"code": str(status), "message": message}}, status=status)
