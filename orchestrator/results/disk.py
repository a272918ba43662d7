"""Writing so that a kill, a full disk or a second process loses nothing that was written before."""

import fcntl
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from orchestrator.errors import InputError, RunError


@contextmanager
def preparing(folder: Path) -> Iterator[None]:
    """Make a folder. Nothing has run yet, so a failure to write in the block is bad input."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except FileExistsError as error:
        raise InputError(f"{error.filename} is a file, and is never overwritten. Name a folder") from None
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None


def claim_empty(marker: Path) -> None:
    """Take an empty folder by making this file in it. Of two commands that try, one fails."""
    with suppress(FileExistsError):
        if not any(marker.parent.iterdir()):
            marker.touch(exist_ok=False)
            return
    raise InputError(f"{marker.parent} is in use, and is never overwritten. Name a new or empty folder")


@contextmanager
def claimed(path: Path, rival: str) -> Iterator[io.FileIO]:
    """A file, made if need be, open for appending and locked against any `rival`."""
    try:
        file = io.FileIO(path, "a+")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Whoever had the lock a moment ago may have renamed the file.
            ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
        except BlockingIOError, FileNotFoundError:
            ours = False
        if not ours:
            raise InputError(f"another {rival} is writing {path}")
        yield file


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot write to {path}: {error.strerror or error}. Mend that, and run the command again"
        ) from None


def append_line(file: io.FileIO, line: bytes) -> None:
    """It is on disk when this returns, and apart from any line before it that was cut short."""
    size = os.fstat(file.fileno()).st_size
    cut_short = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
    write_all(file, (b"\n" if cut_short else b"") + line + b"\n")
    os.fsync(file.fileno())


def whole_lines(journal: Path) -> Iterator[Any]:
    """The JSON value of each line, but for those that a kill or a full disk cut short."""
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(ValueError):
            yield json.loads(line)


def write_all(file: io.FileIO, content: bytes) -> None:
    """A disk that is filling up takes a part, and only then refuses."""
    while content:
        content = content[file.write(content) :]
