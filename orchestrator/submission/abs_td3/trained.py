"""A trained policy: its file, which holds no pickle, and its actor in NumPy."""

import io
import zipfile
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from orchestrator.errors import InputError
from orchestrator.results.files import write_whole
from orchestrator.submission.abs_td3.settings import Hyper
from orchestrator.submission.terms import CAPACITY, blocks_for

NORM_EPSILON = 1e-8


class Standard(Parameters):
    """Equation 4."""

    mean: float
    deviation: float = Field(gt=0)

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        varies = np.ptp(values) > 0
        return cls(mean=float(values.mean()), deviation=float(values.std()) if varies else 1.0)

    def __call__(self, values: np.ndarray | float) -> np.ndarray:
        return (np.asarray(values) - self.mean) / self.deviation


class Facts(Parameters):
    """What a policy knows of its data, and how it was trained."""

    format: Literal[1] = 1
    score: int
    smallest_block: int = Field(ge=1, le=CAPACITY)
    largest_message: int = Field(ge=1)
    size: Standard
    block_size: Standard
    time: Standard  # per byte
    cpu: Standard
    seed: int
    hyper: Hyper

    def blocks(self, size: int, action: float) -> int:
        """Equations 13 and 14. Nothing is known of blocks smaller than any in the data, so none is chosen."""
        block_size = round((action + 1) / 2 * (min(size, CAPACITY) - 1) + 1)
        return blocks_for(size, max(block_size, self.smallest_block))

    def costs(self, size: np.ndarray, latency_s: np.ndarray, utilisation: np.ndarray) -> np.ndarray:
        """Equations 1 and 2, standardised: time and CPU per byte, in the last axis."""
        return np.stack([self.time(latency_s / size), self.cpu(utilisation / size)], axis=-1)


class Trained:
    """`arrays` holds the networks' weights under PyTorch's names, the actor's memory, and the replay buffer."""

    def __init__(self, facts: Facts, arrays: dict[str, np.ndarray]) -> None:
        self.facts, self.arrays = facts, arrays
        self._keys = _unit(self._layer("key", arrays["actor.keys"]))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as file:
                arrays = dict(file)
            trained = cls(Facts.model_validate_json(arrays.pop("facts").tobytes()), arrays)
            trained.blocks(1)
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise InputError(
                f"{path} is not a policy in format 1, as tanglebed trials train writes"
            ) from None
        return trained

    def save(self, path: Path) -> None:
        content, facts = io.BytesIO(), np.frombuffer(self.facts.model_dump_json().encode(), np.uint8)
        np.savez_compressed(content, allow_pickle=False, facts=facts, **self.arrays)
        write_whole(path, content.getvalue())

    def blocks(self, size: int) -> int:
        return self.facts.blocks(size, self.action(size))

    def action(self, size: int) -> float:
        state = self.facts.size(size).reshape(1)
        hidden = np.concatenate([state, self._read(state)])
        for name in ("layers.0", "layers.2"):
            hidden = np.maximum(self._layer(name, hidden), 0)
        return float(np.tanh(self._layer("layers.4", hidden)[0]))

    def _read(self, state: np.ndarray) -> np.ndarray:
        """Equations 5 to 8."""
        hyper = self.facts.hyper
        if not hyper.retrieval:
            return np.zeros(2)
        similarity = self._keys @ _unit(self._layer("query", state))
        nearest = np.argsort(-similarity, kind="stable")[: hyper.retrieved]
        return softmax(similarity[nearest] / hyper.temperature) @ self.arrays["actor.values"][nearest]

    def _layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.arrays[f"actor.{name}.weight"].T + self.arrays[f"actor.{name}.bias"]


def softmax(values: np.ndarray) -> np.ndarray:
    powers = np.exp(values - values.max())
    return powers / powers.sum()


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + NORM_EPSILON)
