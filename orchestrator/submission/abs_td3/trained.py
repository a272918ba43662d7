"""A trained policy: its file, which holds no pickle, and its decisions in NumPy."""

import io
import zipfile
import zlib
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from orchestrator.errors import InputError
from orchestrator.results.files import write_whole
from orchestrator.submission.abs_td3.replay import ACTION, BLOCKS, INPUTS, SIZE
from orchestrator.submission.abs_td3.settings import Hyper
from orchestrator.submission.terms import CAPACITY

Numbers = np.ndarray | float

NORM_EPSILON = 1e-8


class Standard(Parameters):
    """Equation 4."""

    mean: float
    deviation: float = Field(gt=0)

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        varies = np.ptp(values) > 0
        return cls(mean=float(values.mean()), deviation=float(values.std()) if varies else 1.0)

    def __call__(self, values: Numbers) -> np.ndarray:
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

    def blocks(self, size: Numbers, action: Numbers) -> np.ndarray:
        """Equations 13 and 14. Nothing is known of blocks smaller than any in the data, so none is chosen."""
        block_size = np.rint((np.asarray(action, float) + 1) / 2 * (np.minimum(size, CAPACITY) - 1) + 1)
        return np.ceil(size / np.maximum(block_size, self.smallest_block)).astype(int)

    def weights(self, read: np.ndarray) -> np.ndarray:
        """Of time and CPU in the reward. The one that looks worse in the read vector weighs more."""
        return _softmax(read) if self.hyper.adaptive_weights else np.full(2, 0.5)

    def situation(self, size: int, action: float, read: np.ndarray) -> np.ndarray:
        """A transition whose reward is still to come."""
        return np.array(
            [self.size(size), action, *read, *self.weights(read), 0, size, self.blocks(size, action)]
        )

    def critic_inputs(self, transitions: np.ndarray) -> np.ndarray:
        """Work is a sawtooth in the block's size, which a small network cannot draw without the waves."""
        block_size = transitions[:, [SIZE]] / transitions[:, [BLOCKS]]
        phases = np.log(block_size) * 2.0 ** np.arange(1, self.hyper.waves + 1)
        return np.hstack([transitions[:, INPUTS], np.sin(phases), np.cos(phases)], dtype=np.float32)

    def costs(self, size: np.ndarray, latency_s: np.ndarray, utilisation: np.ndarray) -> np.ndarray:
        """Equations 1 and 2, standardised: time and CPU per byte, in the last axis."""
        return np.stack([self.time(latency_s / size), self.cpu(utilisation / size)], axis=-1)


class Trained:
    """`arrays` holds the weights under PyTorch's names, the actor's memory, and the replay buffer."""

    def __init__(self, facts: Facts, arrays: dict[str, np.ndarray]) -> None:
        self.facts, self.arrays = facts, arrays
        self._keys = _unit(self._layer("actor.key", arrays["actor.keys"]))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as file:
                arrays = dict(file)
            trained = cls(Facts.model_validate_json(arrays.pop("facts").tobytes()), arrays)
            trained.decide(1)
        except OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error:
            raise InputError(
                f"{path} is not a policy in format 1, as tanglebed trials train writes"
            ) from None
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError(f"{path} has weights that are not numbers. Train it again with lower rates")
        return trained

    def save(self, path: Path) -> None:
        content, facts = io.BytesIO(), np.frombuffer(self.facts.model_dump_json().encode(), np.uint8)
        np.savez_compressed(content, allow_pickle=False, facts=facts, **self.arrays)
        write_whole(path, content.getvalue())

    def blocks(self, size: int) -> int:
        return int(self.facts.blocks(size, self.decide(size)[0]))

    def decide(self, size: int) -> tuple[float, np.ndarray]:
        """The action with no noise, and the read vector behind it."""
        state = self.facts.size(size).reshape(1)
        read = self._read(state)
        action = float(np.tanh(self._perceptron("actor.layers", np.concatenate([state, read]))[0]))
        return self._best_near(size, action, read) if self.facts.hyper.shortlist else action, read

    def _best_near(self, size: int, action: float, read: np.ndarray) -> float:
        """The actor only climbs to the nearest tooth of the saw. The critics can look past it."""
        facts, reach = self.facts, self.facts.hyper.shortlist
        counts = facts.blocks(size, action) + np.arange(-reach, reach + 1)
        counts = np.unique(counts.clip(facts.blocks(size, 1), facts.blocks(size, -1)))
        actions = 2 * (np.ceil(size / counts) - 1) / max(min(size, CAPACITY) - 1, 1) - 1
        options = np.tile(facts.situation(size, action, read), (len(counts), 1))
        options[:, ACTION], options[:, BLOCKS] = actions, facts.blocks(size, actions)
        inputs = facts.critic_inputs(options)
        values = np.minimum(self._perceptron("critics.0", inputs), self._perceptron("critics.1", inputs))
        return float(actions[np.argmax(values)])

    def _read(self, state: np.ndarray) -> np.ndarray:
        """Equations 5 to 8."""
        hyper = self.facts.hyper
        if not hyper.retrieval:
            return np.zeros(2)
        similarity = self._keys @ _unit(self._layer("actor.query", state))
        nearest = np.argsort(-similarity, kind="stable")[: hyper.retrieved]
        return _softmax(similarity[nearest] / hyper.temperature) @ self.arrays["actor.values"][nearest]

    def _perceptron(self, name: str, inputs: np.ndarray) -> np.ndarray:
        for layer in (0, 2):
            inputs = np.maximum(self._layer(f"{name}.{layer}", inputs), 0)
        return self._layer(f"{name}.4", inputs)

    def _layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.arrays[f"{name}.weight"].T + self.arrays[f"{name}.bias"]


def _softmax(values: np.ndarray) -> np.ndarray:
    powers = np.exp(values - values.max())
    return powers / powers.sum()


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + NORM_EPSILON)
