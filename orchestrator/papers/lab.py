"""Where a paper's experiments run, each into a folder of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from orchestrator.engine.coordinator import run
from orchestrator.engine.sweeps import sweep
from orchestrator.errors import RunError
from orchestrator.results.tables import Results
from orchestrator.words import Notify, Progress


@dataclass(frozen=True)
class Lab:
    """Runs go one at a time in this process, so that their CPU times can be compared."""

    folder: Path
    progress: Progress
    notify: Notify

    def begin(self, name: str) -> Path:
        self.notify(f"Running {name}")
        return self.folder / name

    def sweep(
        self, name: str, scenario: str, vary: Mapping[str, Sequence[Any]], keys: Mapping[str, Any], seeds: int
    ) -> pl.DataFrame:
        """A row per run, with its CPU times. A varied key goes by the last part of its name."""
        results = sweep(
            scenario, vary, keys, seeds=seeds, out=self.begin(name), actors=0, progress=self.progress
        )
        if results.errors:
            raise RunError(f"a run of {name} failed: {results.errors[0]}")
        times = results.timings.select("cpu_s", "voting_cpu_s", "selecting_cpu_s", "selections")
        return results.runs.drop("error").hstack(times).rename({key: key.rpartition(".")[2] for key in vary})

    def runs(self, name: str, scenario: str, keys: Mapping[str, Any], seeds: int) -> dict[int, Results]:
        """By seed, for what needs more than a run's summary."""
        folder, results = self.begin(name), {}
        for seed in range(1, seeds + 1):
            results[seed] = run(scenario, {**keys, "seed": seed}, out=folder / f"seed-{seed}", actors=0)
            self.progress(seed, seeds)
        return results
