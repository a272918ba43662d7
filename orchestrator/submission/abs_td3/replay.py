"""The replay buffer, and the priorities by which it is sampled online."""

from collections import Counter

import numpy as np

from orchestrator.submission.abs_td3.settings import Hyper

# A transition is a row. The critics take its first six columns.
STATE, ACTION, READ, WEIGHTS, REWARD, SIZE, BLOCKS = 0, 1, slice(2, 4), slice(4, 6), 6, 7, 8
INPUTS = slice(0, 6)
COLUMNS = 9


class Replay:
    """Once it is full, a new transition takes the place of the oldest."""

    def __init__(self, hyper: Hyper) -> None:
        self._hyper = hyper
        self._rows = np.zeros((hyper.capacity, COLUMNS), np.float32)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self._rows))

    def __getitem__(self, places: np.ndarray) -> np.ndarray:
        return self._rows[places]

    def oldest_first(self) -> np.ndarray:
        return np.roll(self._rows[: len(self)], -self._added, axis=0)

    def add(self, transition: np.ndarray) -> int:
        place = self._added % len(self._rows)
        self._rows[place] = transition
        self._added += 1
        return place

    def sample(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The places of a batch, and its importance weights."""
        return rng.integers(len(self), size=self._hyper.batch), np.ones(self._hyper.batch)


class PrioritisedReplay(Replay):
    def __init__(self, hyper: Hyper) -> None:
        super().__init__(hyper)
        self.priorities = np.zeros(hyper.capacity)
        self._visits: Counter[tuple[float, float]] = Counter()

    def add(self, transition: np.ndarray) -> int:
        place = super().add(transition)
        self.priorities[place] = self._priority(self._rows[place, REWARD])
        self._visits[self._choice(place)] += 1
        return place

    def sample(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Equation 22, sampled systematically: one draw shifts an even grid over the distribution."""
        hyper = self._hyper
        odds = self.priorities[: len(self)] ** hyper.priority_exponent
        odds /= odds.sum()
        grid = (np.arange(hyper.batch) + rng.random()) / hyper.batch
        places = np.minimum(np.searchsorted(np.cumsum(odds), grid, side="right"), len(self) - 1)
        importance = (len(self) * odds[places]) ** -hyper.importance_exponent
        return places, importance / importance.max()

    def reprioritise(self, places: np.ndarray, errors: np.ndarray) -> None:
        """Equations 24 to 28: the largest of the decayed priority, the error and the novelty."""
        visits = np.array([self._visits[self._choice(place)] for place in places])
        novelty = self._hyper.novelty / np.sqrt(visits + 1)
        decayed = self._hyper.priority_decay * self.priorities[places]
        self.priorities[places] = np.maximum.reduce([decayed, self._priority(errors), novelty])

    def _priority(self, signal: np.ndarray) -> np.ndarray:
        return np.maximum(np.abs(signal) + self._hyper.priority_offset, self._hyper.priority_floor)

    def _choice(self, place: int) -> tuple[float, float]:
        return self._rows.item(place, SIZE), self._rows.item(place, BLOCKS)
