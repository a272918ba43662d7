"""A run's folder. It is claimed at the start, and holds a summary only once all else is there."""

import contextlib
import hashlib
import os
import platform
import tempfile
import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import tomli_w

from orchestrator.results.disk import claim_empty, preparing, writing
from orchestrator.results.files import write_csv, write_json, write_whole
from orchestrator.results.tables import TABLES, Results
from orchestrator.scenario.plan import Plan

FORMAT = 1
_ROW_BYTES = 250  # more than any table takes for a row


def versions() -> dict[str, str]:
    packages = ("tanglebed", "numpy", "numba", "networkx", "polars", "ray")
    return {"python": platform.python_version()} | {package: version(package) for package in packages}


def hashes(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


class RunFolder:
    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self._plan = path, plan
        self._began = time.monotonic()
        self._about: dict[str, Any] = {
            "format": FORMAT,
            "status": "running",
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": versions(),
            "sha256": hashes(plan.scenario.files),
        }

    def __enter__(self) -> None:
        with preparing(self.path):
            self._reserve = self._reserved_room()
            claim_empty(self.path / "run.json")
            self._report()
            write_whole(self.path / "scenario.toml", tomli_w.dumps(self._plan.resolved()).encode())
            for name, content in self._plan.scenario.files.items():
                write_whole(self.path / name, content)

    def finish(self, results: Results) -> None:
        tables = {name: getattr(results, name) for name in TABLES}
        self._reserve.close()
        with writing(self.path):
            for name, table in tables.items():
                write_csv(self.path / f"{name}.csv", table)
            self._report(status="finished", actor_cpu_s=round(float(results.resources["cpu_s"].sum()), 3))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._reserve.close()
        if error is not None:
            with contextlib.suppress(OSError):
                (self.path / "summary.csv").unlink(missing_ok=True)
                if isinstance(error, Exception):
                    self._report(status="failed", error=str(error))
                else:
                    self._report(status="interrupted")

    def _reserved_room(self) -> IO[bytes]:
        """A nameless file as large as the tables, so that a full disk cannot cost a finished run."""
        setup = self._plan.setup
        size = 2**16 + _ROW_BYTES * (setup.blocks + setup.peers + self._plan.last_round)
        file = tempfile.TemporaryFile(dir=self.path)  # noqa: SIM115
        os.posix_fallocate(file.fileno(), 0, size)
        return file

    def _report(self, **news: Any) -> None:
        write_json(
            self.path / "run.json", self._about | news | {"wall_s": round(time.monotonic() - self._began, 3)}
        )
