"""A folder of trials. Running the same command on it again goes on where it stopped."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from orchestrator.errors import InputError
from orchestrator.results.disk import writing
from orchestrator.results.files import write_json
from orchestrator.submission.measurements import FORMAT

_HEAD = ("format", "status", "version", "settings")


class TrialFolder:
    """`trials.json` says `finished` only once the block that this guards has ended well."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self.path, self._file = path, path / "trials.json"
        self._settings = json.loads(json.dumps(settings))
        self.notes: dict[str, Any] = {}
        with self._as_bad_input():
            self._check()

    def __enter__(self) -> Self:
        with self._as_bad_input(), ExitStack() as stack:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = os.open(self.path, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._check()  # Other trials may have come and gone since the first look.
            self._write("unfinished")
            self._held = stack.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._held, writing(self.path):
            if error is None:
                self._write("finished")
            elif isinstance(error, OSError):
                raise error

    @contextmanager
    def _as_bad_input(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            raise InputError(f"other trials are running in {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None

    def _write(self, status: str) -> None:
        head = {"format": FORMAT, "status": status, "version": metadata.version("tanglebed")}
        write_json(self._file, head | {"settings": self._settings} | self.notes)

    def _check(self) -> None:
        if self._file.exists():
            self._check_same()
        elif self.path.exists() and any(not entry.match(".*.part") for entry in self.path.iterdir()):
            raise InputError(f"{self.path} holds something other than trials. Name a new or empty folder")

    def _check_same(self) -> None:
        try:
            earlier = json.loads(self._file.read_bytes())
            settings = dict(earlier["settings"]) if earlier["format"] == FORMAT else None
        except OSError, ValueError, KeyError, TypeError:
            settings = None
        if settings is None:
            raise InputError(f"{self._file} is not in format {FORMAT}. Name a new folder")
        if changed := [
            key for key in self._settings | settings if settings.get(key) != self._settings.get(key)
        ]:
            raise InputError(
                f"{self.path} holds trials that differ in {', '.join(changed)}. "
                "Give the same options to resume them, or name a new folder"
            )
        self.notes = {key: value for key, value in earlier.items() if key not in _HEAD}


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
