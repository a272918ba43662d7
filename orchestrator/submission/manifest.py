"""The record of where a file's chunks are. Without it they cannot be found again.

It is JSON Lines: a header, then a line for each block, which is only ever appended to. A chunk's last
line counts. A line that a crash cut short is passed over.
"""

import fcntl
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from nodes.algorithm import Parameters
from nodes.stardust.block import from_hex, to_hex
from orchestrator.errors import InputError, RunError
from orchestrator.results.files import write_whole
from orchestrator.submission.terms import CAPACITY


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
    block: str = Field(pattern="^0x[0-9a-f]{64}$")


class Manifest:
    def __init__(self, path: Path) -> None:
        try:
            content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        except OSError as error:
            raise InputError(f"cannot read the manifest {path}: {error.strerror}") from None
        first, *lines = content.splitlines() or [b""]
        self.path = path
        self.header = _header(path, first)
        self.offsets = [0, *itertools.accumulate(self.header.chunks)]
        self.blocks = {line.chunk: from_hex(line.block) for line in _whole_lines(lines)}  # by chunk
        self._ends_in_a_line = content.endswith(b"\n")

    @classmethod
    def create(cls, path: Path, header: Header) -> Self:
        try:
            write_whole(path, header.model_dump_json().encode() + b"\n")
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}. Name another with --manifest") from None
        return cls(path)

    def record(self, chunk: int, block_id: bytes) -> None:
        line = _Line(chunk=chunk, block=to_hex(block_id)).model_dump_json().encode() + b"\n"
        try:
            with self.path.open("ab") as file:
                file.write(line if self._ends_in_a_line else b"\n" + line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise RunError(f"cannot write {self.path}: {error.strerror}") from None
        self.blocks[chunk], self._ends_in_a_line = block_id, True

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self.path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another submission is writing {self.path}") from None
            yield


def _header(path: Path, line: bytes) -> Header:
    try:
        return Header.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise InputError(f"{path} is not a manifest that this version can read ({reason})") from None


def _whole_lines(lines: list[bytes]) -> Iterator[_Line]:
    for line in lines:
        try:
            yield _Line.model_validate_json(line)
        except ValidationError:
            continue
