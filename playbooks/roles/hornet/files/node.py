"""The Hornet on this host, for the scripts beside this one. They need only Python's own library."""

import hashlib
import json
from functools import cache
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple

CONFIG = Path("/etc/hornet")
BINARY = "application/vnd.iota.serializer-v1"
POLL = 0.5  # seconds
_SIGNATURE_BYTES = 97


class NodeError(Exception):
    """The node is down, or refused a request."""


class NotFoundError(NodeError):
    pass


class Status(NamedTuple):
    """The numbers are milestone indexes."""

    healthy: bool
    latest: int
    confirmed: int
    pruned: int


class Milestone(NamedTuple):
    id: str
    timestamp: int
    parents: list[str]
    block: bytes
    block_id: str


@cache
def settings() -> Any:
    return json.loads((CONFIG / "config.json").read_text())


def request(route: str, body: bytes | None = None, kind: str = BINARY, method: str = "GET") -> bytes:
    headers = {
        "Authorization": f"Bearer {(CONFIG / 'token').read_text()}",
        "Accept": kind,
        "Content-Type": kind,
    }
    connection = HTTPConnection(settings()["restAPI"]["bindAddress"], timeout=60)
    try:
        connection.request(method if body is None else "POST", f"/api/core/v2/{route}", body, headers)
        reply = connection.getresponse()
        content = reply.read()
    except (OSError, HTTPException) as error:
        raise NodeError(f"the node does not answer: {error}") from None
    finally:
        connection.close()
    if reply.status >= 300:
        failure = NotFoundError if reply.status == 404 else NodeError
        raise failure(f"the node refused {route}: {content.decode(errors='replace').strip()}")
    return content


def ask(route: str, body: Any = None) -> Any:
    return json.loads(request(route, body and json.dumps(body).encode(), "application/json"))


def status() -> Status:
    found = ask("info")["status"]
    latest, confirmed = (found[name]["index"] for name in ("latestMilestone", "confirmedMilestone"))
    return Status(found["isHealthy"], latest, confirmed, found["pruningIndex"])


def listed_peers() -> dict[str, Any]:
    return {peer["alias"]: peer for peer in json.loads((CONFIG / "peering.json").read_text())["peers"]}


def peers() -> dict[str, int | None]:
    """Each peer's latest milestone, or None if it has not been heard from."""
    heard = {
        peer.get("alias"): peer["gossip"]["heartbeat"]["latestMilestoneIndex"]
        for peer in ask("peers") or []
        if peer["connected"] and peer.get("gossip", {}).get("heartbeat")
    }
    return {name: heard.get(name) for name in listed_peers()}


def milestone(index: int) -> Milestone:
    """The API serves only the payload (TIP-29), which fixes the block around it."""
    payload = request(f"milestones/by-index/{index}")
    timestamp, version, count = int.from_bytes(payload[8:12], "little"), payload[12], payload[45]
    parents = [payload[46 + 32 * place :][:32] for place in range(count)]
    head = bytes([version, count]) + b"".join(parents) + len(payload).to_bytes(4, "little")
    block = head + payload + bytes(8)
    essence = payload[4 : -1 - _SIGNATURE_BYTES * settings()["protocol"]["milestonePublicKeyCount"]]
    return Milestone(_id(essence), timestamp, [f"0x{parent.hex()}" for parent in parents], block, _id(block))


def _id(content: bytes) -> str:
    return "0x" + hashlib.blake2b(content, digest_size=32).hexdigest()


class Log:
    """Prints a message unless it has just done so, for loops that wait."""

    last = ""

    def __call__(self, message: str) -> None:
        if message != self.last:
            self.last = message
            print(message)
