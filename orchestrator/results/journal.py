"""A sweep's folder. Each finished run is appended to a journal, so that a kill loses none."""

import fcntl
import functools
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from orchestrator.errors import InputError, RunError
from orchestrator.results.aggregate import SWEEP_TABLES, Outcome, SweepResults
from orchestrator.results.files import slug, write_csv, write_json, write_whole
from orchestrator.results.folder import versions
from orchestrator.scenario.grid import Grid
from orchestrator.scenario.packages import package_digest

FORMAT = 1
_JOURNAL = "journal.jsonl"


def usual_folder(grid: Grid) -> Path:
    """Named after what the sweep is, so that the same command finds it again."""
    return Path("results", f"{slug(grid.scenarios[0].settings.name)}-sweep-{_digest(grid)[:8]}")


def _digest(grid: Grid) -> str:
    choices = (choice for scenario in grid.scenarios for choice in scenario.algorithms)
    plugins = {
        choice.module.partition(".")[0] for choice in choices if choice.is_plugin and not choice.source
    }
    return grid.digest(f"{_code_digest()} {package_digest(*sorted(plugins))}")


@functools.cache
def _code_digest() -> str:
    """Of all that decides a run's outcome, so that an edited algorithm never resumes an old sweep."""
    root, code = Path(__file__).parents[2], hashlib.sha256()
    for folder in ("nodes", "orchestrator/scenario", "orchestrator/engine", "orchestrator/results"):
        for path in sorted((root / folder).rglob("*.py")):
            if "report" not in path.relative_to(root).parts:
                code.update(path.read_bytes())
    return f"{code.hexdigest()} {versions()['numpy']} {versions()['networkx']}"


class Journal:
    def __init__(self, path: Path, grid: Grid) -> None:
        self.path, self._grid = path, grid
        self._about: dict[str, Any] = {
            "format": FORMAT,
            "status": "unfinished",
            "digest": _digest(grid),
            "versions": versions(),
            "vary": grid.vary,
            "seeds": grid.seeds,
            "scenarios": grid.resolved,
        }

    def __enter__(self) -> list[Outcome]:
        """Claim the folder, and return the runs that it has finished before. Failed ones run again."""
        with self._writing(InputError), ExitStack() as on_failure:
            self.path.mkdir(parents=True, exist_ok=True)
            if any(self.path.iterdir()) and not (self.path / _JOURNAL).exists():
                raise InputError(
                    f"{self.path} holds something other than a sweep. Name a new or empty folder"
                )
            self._file = on_failure.enter_context((self.path / _JOURNAL).open("a+b"))
            self._claim()
            outcomes = self._read()
            on_failure.pop_all()
        return outcomes

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # It would try a write again that has failed, and been reported.
            self._file.close()

    def append(self, outcomes: list[Outcome]) -> None:
        with self._writing(RunError, ". The same command resumes"):
            self._file.write(b"".join(json.dumps(outcome._asdict()).encode() + b"\n" for outcome in outcomes))
            self._file.flush()
            os.fsync(self._file.fileno())

    def finish(self, results: SweepResults) -> None:
        with self._writing(RunError, ". The same command resumes"):
            for table in SWEEP_TABLES:
                write_csv(self.path / f"{table}.csv", getattr(results, table))
            write_json(
                self.path / "sweep.json", self._about | {"status": "finished", "failed": len(results.errors)}
            )

    @contextmanager
    def _writing(self, failure: type[Exception], advice: str = "") -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise failure(f"cannot write to {self.path}: {error.strerror}{advice}") from None

    def _claim(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another sweep is running in {self.path}") from None
        about = self.path / "sweep.json"
        if not about.exists():
            for name, content in self._grid.files.items():
                (self.path / "inputs" / name).parent.mkdir(parents=True, exist_ok=True)
                write_whole(self.path / "inputs" / name, content)
            write_json(about, self._about)
        elif json.loads(about.read_bytes())["digest"] != self._about["digest"]:
            raise InputError(
                f"{self.path} holds a different sweep: a key, the seeds, a plug-in, an input file, "
                "tanglebed's code or the version of NumPy or NetworkX differs. Name another folder"
            )

    def _read(self) -> list[Outcome]:
        self._file.seek(0)
        whole = self._file.read().rpartition(b"\n")[0]  # A kill may have cut the last line short.
        self._file.truncate(len(whole) + bool(whole))
        outcomes = (Outcome(**json.loads(line)) for line in whole.splitlines())
        return [outcome for outcome in outcomes if not outcome.error]
