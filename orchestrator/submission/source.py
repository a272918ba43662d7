"""The file that is being submitted. No chunk leaves it that differs from what its manifest describes."""

import hashlib
import io
from pathlib import Path

from orchestrator.errors import InputError, RunError
from orchestrator.submission.manifest import Manifest


def opened(path: Path) -> io.BufferedIOBase:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def sha256_of(file: io.BufferedIOBase) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


class Source:
    def __init__(self, path: Path, file: io.BufferedIOBase, manifest: Manifest) -> None:
        self._path, self._file, self._manifest = path, file, manifest
        whole, self._hashes = hashlib.sha256(), []
        for data in map(self._read, range(len(manifest.header.chunks))):
            whole.update(data)
            self._hashes.append(hash(data))
        if whole.hexdigest() != manifest.header.sha256:
            raise self._changed()

    def chunk(self, chunk: int) -> bytes:
        if hash(data := self._read(chunk)) != self._hashes[chunk]:
            raise self._changed()
        return data

    def _read(self, chunk: int) -> bytes:
        self._file.seek(self._manifest.offsets[chunk])
        return self._file.read(self._manifest.header.chunks[chunk])

    def _changed(self) -> RunError:
        return RunError(
            f"{self._path} changed while it was being submitted. Restore it to go on, or submit it as it "
            "is now with a new --manifest"
        )
