"""A sweep's runs: every combination of the varied keys, times the seeds."""

import hashlib
import itertools
import json
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from orchestrator.errors import InputError
from orchestrator.scenario.loading import Scenario, Source, Template

MAX_COMBINATIONS = 100_000
MAX_RUNS = 1_000_000


class Grid:
    """Building one checks every combination. Runs are numbered by combination, then by seed."""

    def __init__(
        self, source: Source, vary: Mapping[str, Sequence[Any]], overrides: Mapping[str, Any], seeds: int
    ) -> None:
        self.vary = {key: [_plain(value) for value in _listed(key, values)] for key, values in vary.items()}
        self.seeds = seeds
        _check(self.vary, overrides, seeds)
        self.combinations = [
            dict(zip(vary, values, strict=True)) for values in itertools.product(*self.vary.values())
        ]
        template, named = Template(source), list(itertools.chain(overrides.values(), *self.vary.values()))
        self.scenarios = [template.variant({**overrides, **changes}, named) for changes in self.combinations]
        everywhere = set.intersection(*(set(scenario.idle) for scenario in self.scenarios))
        idle = {key: self.scenarios[0].idle[key] for key in sorted(everywhere)} | self._never_used()
        template.refuse_idle(idle, {**overrides, **vary})

    def __len__(self) -> int:
        return len(self.combinations) * self.seeds

    def scenario(self, run: int) -> Scenario:
        scenario = self.scenarios[run // self.seeds]
        return scenario.reseeded(scenario.settings.seed + run % self.seeds)

    @cached_property
    def resolved(self) -> list[dict[str, Any]]:
        return [scenario.settings.model_dump(exclude_none=True) for scenario in self.scenarios]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every input file, under its hash and its name."""
        inputs = {item for scenario in self.scenarios for item in scenario.files.items()}
        return {
            f"{hashlib.sha256(content).hexdigest()[:16]}/{name}": content for name, content in sorted(inputs)
        }

    def digest(self, code: str) -> str:
        """Equal for two sweeps only if their runs are the same."""
        contents = [
            sorted((name, hashlib.sha256(file).hexdigest()) for name, file in s.files.items())
            for s in self.scenarios
        ]
        identity = [code, list(self.vary.items()), self.seeds, self.resolved, contents]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()

    def _never_used(self) -> dict[str, str]:
        """Varied keys that vanish from every run, or that leave every run as it was."""
        unused = {}
        runs = np.arange(len(self.combinations)).reshape([len(values) for values in self.vary.values()])
        for axis, key in enumerate(self.vary):
            lines = np.moveaxis(runs, axis, -1).reshape(-1, runs.shape[axis])
            if runs.shape[axis] > 1 and not any(self._differ(line) for line in lines):
                unused[key] = "no run uses it. Allowed: keys of algorithms that are chosen"
        return unused

    def _differ(self, combinations: np.ndarray) -> bool:
        first, *rest = ((self.resolved[index], self.scenarios[index].files) for index in combinations)
        return any(other != first for other in rest)


def _listed(key: str, values: Sequence[Any]) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Sequence | np.ndarray):
        raise InputError(f"vary {key}: expected a list of values")
    return list(values)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _check(vary: Mapping[str, list[Any]], overrides: Mapping[str, Any], seeds: int) -> None:
    for key, values in vary.items():
        if key in ("seed", "name"):
            raise InputError(
                f"vary {key}: not allowed; every combination has one name and runs with each of the seeds"
            )
        if key in overrides:
            raise InputError(f"{key} is both set and varied")
        if not all(isinstance(value, str | int | float) for value in values):
            raise InputError(f"vary {key}: each value must be a number, text, true or false")
        if not values or len(set(values)) < len(values):
            raise InputError(f"vary {key}: needs one value or more, and none twice")
    if seeds < 1:
        raise InputError(f"seeds: {seeds} is not allowed. Allowed: a whole number from 1")
    combinations = math.prod(len(values) for values in vary.values())
    if combinations > MAX_COMBINATIONS or combinations * seeds > MAX_RUNS:
        raise InputError(
            f"{combinations:,} combinations of {seeds:,} seeds are too many. "
            f"Allowed: {MAX_COMBINATIONS:,} combinations and {MAX_RUNS:,} runs"
        )
