"""Stardust blocks (TIP-24) that carry tagged data (TIP-23) or nothing.

A `Block` that exists is well formed. Whether its work suffices is a matter for `work`.
"""

import hashlib
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

PROTOCOL_VERSION = 2
MAX_BYTES = 32_768
MAX_PARENTS = 8
MAX_TAG_BYTES = 64
ID_BYTES = 32
NONCE_BYTES = 8
_TAGGED_DATA = 5


class BlockError(ValueError):
    """A node would refuse this block."""


class TaggedData(NamedTuple):
    tag: bytes
    data: bytes


@dataclass(frozen=True)
class Block:
    parents: tuple[bytes, ...]
    payload: TaggedData | None
    nonce: int = 0

    def __post_init__(self) -> None:
        if not 1 <= len(self.parents) <= MAX_PARENTS:
            raise BlockError(f"it has {len(self.parents)} parents, not 1 to {MAX_PARENTS}")
        if any(len(parent) != ID_BYTES for parent in self.parents):
            raise BlockError(f"a parent's id is not {ID_BYTES} bytes long")
        if list(self.parents) != sorted(set(self.parents)):
            raise BlockError("its parents are not sorted and distinct")
        if self.payload and len(self.payload.tag) > MAX_TAG_BYTES:
            raise BlockError(f"its tag is longer than {MAX_TAG_BYTES} bytes")
        if not 0 <= self.nonce < 2**64:
            raise BlockError("its nonce does not fit in 8 bytes")
        if (size := len(bytes(self))) > MAX_BYTES:
            raise BlockError(f"it has {size} bytes, and the limit is {MAX_BYTES}")

    @cached_property
    def id(self) -> bytes:
        return digest(bytes(self))

    def __bytes__(self) -> bytes:
        payload = b""
        if self.payload:
            tag, data = self.payload
            payload = struct.pack(f"<IB{len(tag)}sI", _TAGGED_DATA, len(tag), tag, len(data)) + data
        head = bytes([PROTOCOL_VERSION, len(self.parents)]) + b"".join(self.parents)
        return head + struct.pack("<I", len(payload)) + payload + struct.pack("<Q", self.nonce)

    @classmethod
    def from_bytes(cls, raw: bytes) -> Self:
        reader = _Reader(raw)
        _check_version(reader.number(1))
        parents = tuple(reader.take(ID_BYTES) for _ in range(reader.number(1)))
        body, nonce = reader.take(reader.number(4)), reader.number(NONCE_BYTES)
        reader.finish()
        return cls(parents, _parse_payload(body) if body else None, nonce)

    def to_json(self) -> dict[str, Any]:
        """As the REST API (TIP-25) writes it."""
        content: dict[str, Any] = {
            "protocolVersion": PROTOCOL_VERSION,
            "parents": [to_hex(parent) for parent in self.parents],
            "nonce": str(self.nonce),
        }
        if self.payload:
            fields = {name: to_hex(value) for name, value in self.payload._asdict().items() if value}
            content["payload"] = {"type": _TAGGED_DATA, **fields}
        return content

    @classmethod
    def from_json(cls, content: Any) -> Self:
        try:
            _check_version(content["protocolVersion"])
            payload = None
            if fields := content.get("payload"):
                _check_type(fields["type"])
                payload = TaggedData(*(from_hex(fields.get(name) or "0x") for name in TaggedData._fields))
            nonce = int(str(content.get("nonce", 0)))  # As text, so that no fraction is rounded.
            return cls(tuple(map(from_hex, content["parents"])), payload, nonce)
        except KeyError as error:
            raise BlockError(f"it has no {error}") from None
        except (TypeError, ValueError, AttributeError) as error:
            raise BlockError(str(error)) from None


def overhead(parents: int, tag: bytes) -> int:
    """The bytes of a tagged-data block that are not its data."""
    return 23 + ID_BYTES * parents + len(tag)


def digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=ID_BYTES).digest()


def to_hex(content: bytes) -> str:
    return f"0x{content.hex()}"


def from_hex(text: str) -> bytes:
    if not text.startswith("0x"):
        raise ValueError(f"{text[:20]!r} does not begin with 0x")
    return bytes.fromhex(text[2:])


class _Reader:
    def __init__(self, raw: bytes) -> None:
        self._raw, self._place = raw, 0

    def take(self, count: int) -> bytes:
        self._place += count
        if self._place > len(self._raw):
            raise BlockError("it ends in the middle of a field")
        return self._raw[self._place - count : self._place]

    def number(self, width: int) -> int:
        return int.from_bytes(self.take(width), "little")

    def finish(self) -> None:
        if self._place < len(self._raw):
            raise BlockError("it has bytes left over after the last field")


def _parse_payload(body: bytes) -> TaggedData:
    reader = _Reader(body)
    _check_type(reader.number(4))
    payload = TaggedData(reader.take(reader.number(1)), reader.take(reader.number(4)))
    reader.finish()
    return payload


def _check_version(version: int) -> None:
    if version != PROTOCOL_VERSION:
        raise BlockError(f"its protocol version is {version}, not {PROTOCOL_VERSION}")


def _check_type(kind: int) -> None:
    if kind != _TAGGED_DATA:
        raise BlockError(f"its payload has type {kind}, and only tagged data ({_TAGGED_DATA}) is supported")
