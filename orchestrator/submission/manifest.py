"""The record of where a file's chunks are. Without it they cannot be found again.

It is JSON Lines: a header, then a line for each block, which is only ever appended to. A chunk that was
posted again has several. A line that a crash cut short is passed over.
"""

import codecs
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from nodes.algorithm import Parameters
from nodes.stardust.block import from_hex, to_hex
from orchestrator.errors import InputError
from orchestrator.results.disk import append_line, claimed, writing
from orchestrator.submission.terms import CAPACITY

Record = Callable[[int, bytes], None]  # takes a chunk and its block's id

_OPENING = b'{"format":1,"name":"'


class Header(Parameters):
    format: Literal[1] = 1
    name: str
    size: int
    sha256: str
    network: str
    policy: str
    chunks: list[Annotated[int, Field(ge=0, le=CAPACITY)]] = Field(min_length=1)

    @model_validator(mode="after")
    def _chunks_add_up(self) -> Self:
        if sum(self.chunks) != self.size:
            raise ValueError("its chunks do not add up to its size")
        return self


class _Line(Parameters):
    chunk: int = Field(ge=0)
    block: str = Field(pattern="^0x[0-9a-fA-F]{64}$")


class Manifest:
    def __init__(self, path: Path) -> None:
        try:
            content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        except OSError as error:
            raise InputError(f"cannot read the manifest {path}: {error.strerror}") from None
        lines = ((number, line) for number, line in enumerate(content.splitlines(), 1) if line.strip())
        self.path = path
        self.header = _header(path, next(lines, (1, b""))[1])
        self.offsets = [0, *itertools.accumulate(self.header.chunks)]
        self.blocks: dict[int, list[bytes]] = {}  # by chunk, the latest last
        self.damaged: list[int] = []  # numbers of lines
        for number, line in lines:
            try:
                entry = _Line.model_validate_json(line)
                self.blocks.setdefault(entry.chunk, []).append(from_hex(entry.block))
            except ValidationError:
                self.damaged.append(number)

    def check_network(self, network: str) -> None:
        if self.header.network != network:
            raise InputError(
                f"{self.path} is for the network {self.header.network!r}, and this node is on {network!r}"
            )


@contextmanager
def recording(path: Path, plan: Header) -> Iterator[tuple[Manifest, Record]]:
    """The manifest at `path`, for this process alone. It begins with `plan` unless it has begun already."""
    with claimed(path, "submission") as file:
        with writing(path):
            if _has_not_begun(path.read_bytes()):
                file.truncate(0)
                append_line(file, plan.model_dump_json().encode())
                _keep_through_a_power_cut(path)
        manifest = Manifest(path)

        def record(chunk: int, block_id: bytes) -> None:
            with writing(path):
                append_line(file, _Line(chunk=chunk, block=to_hex(block_id)).model_dump_json().encode())
            manifest.blocks.setdefault(chunk, []).append(block_id)

        yield manifest, record


def _has_not_begun(content: bytes) -> bool:
    """Whether it is empty, or a header that was cut short."""
    opens_right = _OPENING.startswith(content[: len(_OPENING)])
    return opens_right and b"\n" not in content and b"]}" not in content


def _keep_through_a_power_cut(path: Path) -> None:
    """A new file's name is on disk only once its folder is. Some file systems cannot be asked for that."""
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
        os.fsync(folder)


def _header(path: Path, line: bytes) -> Header:
    try:
        return Header.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        if fault["type"] == "json_invalid":
            reason = "its first line must be a whole header, as JSON in UTF-8"
        raise InputError(f"{path} is not a manifest that this version can read ({reason})") from None
