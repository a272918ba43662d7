"""The ways to cut a message into blocks, and finding one by name."""

import functools
import operator
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from orchestrator.errors import InputError, RunError, choices
from orchestrator.scenario.algorithms import Choice, blame
from orchestrator.scenario.inputs import load_failure
from orchestrator.submission.abs_td3.settings import VARIANTS
from orchestrator.submission.abs_td3.trained import Trained
from orchestrator.submission.planner import cheapest_split
from orchestrator.submission.terms import CAPACITY, Terms, blocks_for, equal_split

SHIPPED = Path(__file__).parent / "shipped"
SHIPPED_DATA = SHIPPED / "trials.csv"
SMALLEST_BLOCK = 1000  # bytes of data; `trials collect` goes no lower


class Policy:
    """Subclass this for a policy of your own."""

    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> Iterable[int]:
        """The bytes of data in each block, from 1 to CAPACITY, adding up to `size`, which is above 0."""
        raise NotImplementedError(f"{type(self).__name__} needs a method split(size, terms, rng)")

    def caveat(self, terms: Terms) -> str | None:
        """What the user should know about its choices at this node."""
        return None


class Max(Policy):
    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        return equal_split(size, blocks_for(size, CAPACITY))


class Min(Policy):
    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        return equal_split(size, blocks_for(size, SMALLEST_BLOCK))


class Random(Policy):
    """Equal blocks, of a size drawn evenly between those of `Min` and `Max`."""

    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        largest = min(size, CAPACITY)
        drawn = int(rng.integers(min(SMALLEST_BLOCK, largest), largest, endpoint=True))
        return equal_split(size, blocks_for(size, drawn))


class Planned(Policy):
    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        return cheapest_split(size, terms)


class Learned(Policy):
    """A trained ABS-TD3. A message larger than any that it was trained on is taken in parts."""

    def __init__(self, trained: Trained) -> None:
        self.trained = trained

    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        parts = equal_split(size, blocks_for(size, self.trained.facts.largest_message))
        splits = {part: equal_split(part, self.trained.blocks(part)) for part in set(parts)}
        return [chunk for part in parts for chunk in splits[part]]

    def caveat(self, terms: Terms) -> str | None:
        if terms.score == self.trained.facts.score:
            return None
        return (
            f"it was trained at score {self.trained.facts.score}, and this node's is {terms.score}, so its "
            "splits may be poor. Use the policy planned, or adapt it with tanglebed trials online"
        )


class _Own(Policy):
    """A user's policy, whose mistakes become messages."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        try:
            self._policy = choice.kind()
        except Exception as error:
            raise InputError(self._blame(error)) from error
        if not isinstance(self._policy, Policy):
            raise InputError(f"{choice.module}:{choice.name} is not a subclass of {__name__}.Policy")

    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        try:
            chunks = [operator.index(chunk) for chunk in self._policy.split(size, terms, rng)]
        except Exception as error:
            raise RunError(self._blame(error)) from error
        if sum(chunks) != size or not all(1 <= chunk <= CAPACITY for chunk in chunks):
            raise RunError(
                f"policy {self._choice.name} split {size} bytes into {chunks[:8]}, {sum(chunks)} in all. "
                f"Allowed: chunks of 1 to {CAPACITY} bytes that add up to the size"
            )
        return chunks

    def caveat(self, terms: Terms) -> str | None:
        return self._policy.caveat(terms)

    def _blame(self, error: Exception) -> str:
        spec = f"{self._choice.module}:{self._choice.name}"
        return blame(error, [self._choice]) or f"policy {spec}: {load_failure(error, Policy)}"


def _learned(path: Path) -> Learned:
    return Learned(Trained.load(path))


POLICIES: dict[str, Callable[[], Policy]] = {
    "planned": Planned,
    "max": Max,
    "min": Min,
    "random": Random,
    **{name: functools.partial(_learned, SHIPPED / f"{name}.npz") for name in VARIANTS},
}


def policy_named(spec: str) -> Policy:
    """A built-in name, a trained policy's file, or file.py:Name."""
    if spec in POLICIES:
        return POLICIES[spec]()
    file, _, name = spec.rpartition(":")
    if file.endswith(".py"):
        try:
            return _Own(Choice(Path(file).name, name, Path(file).read_bytes() or b"\n"))
        except OSError as error:
            raise InputError(f"cannot read the policy {file}: {error.strerror}") from None
    if Path(spec).is_file() and not spec.endswith(".py"):
        return _learned(Path(spec))
    raise InputError(f"{spec}: no such policy; {choices(spec, POLICIES)}, a trained file, or file.py:Name")
