"""A folder of trials. Running the same command on it again goes on where it stopped."""

import fcntl
import hashlib
import json
import os
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from orchestrator.errors import InputError
from orchestrator.results.files import write_json
from orchestrator.submission.measurements import FORMAT


class TrialFolder:
    """`trials.json` says `finished` only once the block that this guards has ended well."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self.path, self._file = path, path / "trials.json"
        self._settings = json.loads(json.dumps(settings))
        self.notes: dict[str, Any] = {}
        if self._file.exists():
            self._check_same()
        elif path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} holds something other than trials. Name a new or empty folder")

    def __enter__(self) -> Self:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(self.path, os.O_RDONLY)
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise InputError(f"other trials are running in {self.path}") from None
        self._write("unfinished")
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self._write("finished")
        os.close(self._lock)

    def _write(self, status: str) -> None:
        head = {"format": FORMAT, "status": status, "version": metadata.version("tanglebed")}
        write_json(self._file, head | {"settings": self._settings} | self.notes)

    def _check_same(self) -> None:
        try:
            earlier = json.loads(self._file.read_bytes())
            settings = dict(earlier["settings"]) if earlier["format"] == FORMAT else None
        except (OSError, ValueError, KeyError, TypeError):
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


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
