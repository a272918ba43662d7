"""Which submissions each kind of trials makes, and how each is split."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from orchestrator.errors import InputError
from orchestrator.results.files import write_csv
from orchestrator.submission.policies import SMALLEST_BLOCK, policy_named
from orchestrator.submission.terms import CAPACITY, Terms, blocks_for, equal_split
from orchestrator.submission.trials.folder import fingerprint
from orchestrator.submission.trials.log import Log, Row
from orchestrator.submission.trials.settings import Series
from orchestrator.submission.trials.summary import describe, summarise

_EVERY_COUNT = 16  # blocks; above this, counts grow by a quarter


class Trial(NamedTuple):
    trial: int
    repeat: int
    policy: str
    size: int


class Study(ABC):
    name: str
    learns = False  # and so may be resumed at another score

    def groups(self, series: Series) -> list[list[Trial]]:
        """A group is all the ways to submit one size once. One submitter makes them back to back.

        Sizes are shuffled within a repeat and ways within a group, so that drift favours none.
        """
        rng, groups, count = np.random.default_rng(series.seed), [], 0
        for repeat in range(1, series.repeats + 1):
            for size in rng.permutation(sorted(set(series.sizes))).tolist():
                ways = rng.permutation(self.ways(size)).tolist()
                groups.append(
                    [Trial(number, repeat, way, size) for number, way in enumerate(ways, count + 1)]
                )
                count += len(ways)
        return groups

    @abstractmethod
    def ways(self, size: int) -> list[str]: ...

    @abstractmethod
    def decide(self, trial: Trial, terms: Terms, rng: np.random.Generator) -> tuple[list[int], Row]:
        """The chunks, and any columns of the study's own."""

    def settings(self) -> dict[str, Any]:
        """What must be the same for it to be resumed."""
        return {}

    def caveats(self, terms: Terms) -> list[str]:
        return []

    def observe(self, row: Row) -> Row:
        """Take in a trial, new or from an earlier attempt, and return any further columns."""
        return {}

    def conclude(self, log: Log) -> None:
        """Write what follows from the trials."""
        return

    def describe(self, trials: pl.DataFrame) -> list[str]:
        """Lines for the user."""
        return []


class Collect(Study):
    """Each size in every number of equal blocks, from the fewest down to blocks of SMALLEST_BLOCK."""

    name = "collect"

    def ways(self, size: int) -> list[str]:
        counts, most = [blocks_for(size, CAPACITY)], blocks_for(size, SMALLEST_BLOCK)
        while (last := counts[-1]) < most:
            counts.append(min(last + (1 if last < _EVERY_COUNT else last // 4), most))
        return [f"equal-{count}" for count in counts]

    def decide(self, trial: Trial, terms: Terms, rng: np.random.Generator) -> tuple[list[int], Row]:
        return equal_split(trial.size, int(trial.policy.removeprefix("equal-"))), {}


class Compare(Study):
    name = "compare"

    def __init__(self, policies: list[str]) -> None:
        if not policies or len(set(policies)) < len(policies):
            raise InputError("--policies: name at least one, and each only once")
        self.policies = {spec: policy_named(spec) for spec in policies}
        self._baseline = "max" if "max" in policies else policies[0]

    def ways(self, size: int) -> list[str]:
        return list(self.policies)

    def decide(self, trial: Trial, terms: Terms, rng: np.random.Generator) -> tuple[list[int], Row]:
        return list(self.policies[trial.policy].split(trial.size, terms, rng)), {}

    def settings(self) -> dict[str, Any]:
        files = (Path(spec.rpartition(":")[0] or spec) for spec in self.policies)
        return {
            "policies": list(self.policies),
            "policy files": [fingerprint(file.read_bytes()) for file in files if file.is_file()],
        }

    def caveats(self, terms: Terms) -> list[str]:
        found = {spec: policy.caveat(terms) for spec, policy in self.policies.items()}
        return [f"Policy {spec}: {caveat}." for spec, caveat in found.items() if caveat]

    def conclude(self, log: Log) -> None:
        write_csv(log.path.with_name("summary.csv"), summarise(log.table(), self._baseline))

    def describe(self, trials: pl.DataFrame) -> list[str]:
        return describe(summarise(trials, self._baseline))
