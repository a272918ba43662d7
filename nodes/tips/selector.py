"""The interface of a tip selector."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nodes.algorithm import Algorithm, AlgorithmError
from nodes.draws import generator
from nodes.setup import NONE
from nodes.tangle.view import View
from nodes.tangle.weights import Weights, new_weights


class Requests(NamedTuple):
    """Selections to make, in order of time. A peer may have several."""

    rows: np.ndarray
    times: np.ndarray
    blocks: np.ndarray  # the block that each is for, or NONE when the peer only samples its tips
    keys: np.ndarray  # for each one's random draws


class Selector(Algorithm):
    """Override `choose` to write plain Python, or `select` to hand a whole batch to a kernel."""

    extra_parents = 0  # how many it may return beyond `count`

    def choose(self, view: View, rng: np.random.Generator, count: int) -> Iterable[int]:
        """From one to `count` parents for a new block. A repeated parent counts once."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(view, rng, count)")

    def select(self, requests: Requests, count: int) -> np.ndarray:
        """A row of parents for each request, padded with NONE.

        It must `catch_up` the peer's view to each request's time before it reads that view.
        """
        parents = np.full((len(requests.rows), count + self.extra_parents), NONE, np.int32)
        for chosen, row, time, block, key in zip(parents, *requests, strict=True):
            view = View(self.context.views, row, time, block, lambda: self.weights)
            picks = self._as_ids(self.choose(view, generator(key), count), len(chosen))
            chosen[: len(picks)] = picks
        return parents

    @cached_property
    def weights(self) -> Weights:
        return new_weights(self.context.views)

    def _as_ids(self, picks: Any, most: int) -> np.ndarray:
        ids = np.array(list(picks) if isinstance(picks, Iterable) else picks)
        if ids.ndim != 1 or not 1 <= len(ids) <= most or ids.dtype.kind not in "iu":
            raise AlgorithmError(self, "choose", f"returned {picks!r}, not a list of 1 to {most} block ids")
        if ids.min() < 0 or ids.max() >= self.context.setup.blocks:
            raise AlgorithmError(
                self, "choose", f"returned {ids.tolist()}, with a block that its peer has not seen"
            )
        return ids
