"""A sweep's folder. Each finished run is appended to a journal, so that a kill loses none."""

import functools
import hashlib
import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from orchestrator.errors import InputError
from orchestrator.results.aggregate import SWEEP_TABLES, Outcome, SweepResults
from orchestrator.results.disk import append_line, claimed, preparing, whole_lines, writing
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
        with preparing(self.path), ExitStack() as stack:
            if any(self.path.iterdir()) and not (self.path / _JOURNAL).exists():
                raise InputError(
                    f"{self.path} holds something other than a sweep. Name a new or empty folder"
                )
            self._file = stack.enter_context(claimed(self.path / _JOURNAL, "sweep"))
            self._begin_or_match()
            outcomes = [Outcome(**line) for line in whole_lines(self.path / _JOURNAL)]
            self._held = stack.pop_all()
        return [outcome for outcome in outcomes if not outcome.error]

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def append(self, outcomes: list[Outcome]) -> None:
        with writing(self.path):
            append_line(self._file, "\n".join(json.dumps(outcome._asdict()) for outcome in outcomes).encode())

    def finish(self, results: SweepResults) -> None:
        with writing(self.path):
            for table in SWEEP_TABLES:
                write_csv(self.path / f"{table}.csv", getattr(results, table))
            write_json(
                self.path / "sweep.json", self._about | {"status": "finished", "failed": len(results.errors)}
            )

    def _begin_or_match(self) -> None:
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
