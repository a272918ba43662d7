"""The offline environment: measurements answer in place of a node."""

import numpy as np

from orchestrator.submission.abs_td3.settings import Hyper
from orchestrator.submission.abs_td3.trained import Facts, Standard
from orchestrator.submission.measurements import Measurements
from orchestrator.submission.terms import CAPACITY


class Environment:
    def __init__(self, data: Measurements, hyper: Hyper, seed: int) -> None:
        self._sizes, self._block_sizes = data.size, data.size / data.blocks  # equation 3
        latency_s = data.latency_s - hyper.remove_luck * data.luck_s
        self._measured = np.unique(data.size)
        self.facts = Facts(
            score=data.score,
            smallest_block=min(int(self._block_sizes.min()), CAPACITY),
            largest_message=int(data.size.max()),
            size=Standard.of(data.size),
            block_size=Standard.of(self._block_sizes),
            time=Standard.of(latency_s / data.size),
            cpu=Standard.of(data.cpu_utilisation / data.size),
            seed=seed,
            hyper=hyper,
        )
        self._costs = self.facts.costs(data.size, latency_s, data.cpu_utilisation)

    def draw_size(self, rng: np.random.Generator) -> int:
        if self.facts.hyper.any_size:
            return int(rng.integers(self._measured[0], self._measured[-1], endpoint=True))
        return int(rng.choice(self._measured))

    def memory(self) -> tuple[np.ndarray, np.ndarray]:
        """The actor's keys and values. Repeats of a split are averaged, or they would tie in retrieval."""
        keys = np.column_stack([self.facts.size(self._sizes), self.facts.block_size(self._block_sizes)])
        distinct, group, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
        totals = np.zeros((len(distinct), 2))
        np.add.at(totals, group, self._costs)
        return distinct, totals / counts[:, None]

    def respond(self, size: int, blocks: int, rng: np.random.Generator) -> np.ndarray:
        """The costs of the measurement of this size with the nearest block size, or of any that tie.

        For a size that was not measured, the pool is the `neighbours` measurements nearest in size.
        """
        pool = np.flatnonzero(self._sizes == size)
        if not len(pool):
            pool = np.argsort(np.abs(self._sizes - size), kind="stable")[: self.facts.hyper.neighbours]
        distance = np.abs(self._block_sizes[pool] - size / blocks)
        nearest = pool[distance == distance.min()]
        return self._costs[nearest[rng.integers(len(nearest))]]
