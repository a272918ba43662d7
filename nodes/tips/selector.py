"""The interface of a tip selector."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nodes.algorithm import Algorithm, AlgorithmError
from nodes.compiled import kernel
from nodes.draws import generator
from nodes.setup import NONE
from nodes.tangle.view import View
from nodes.tangle.views import LOGGED, Views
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
    builds_in_secret = False  # whether it may approve its peer's own blocks before they come into view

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

    def checked_select(self, requests: Requests, count: int) -> np.ndarray:
        parents = np.ascontiguousarray(self.select(requests, count), np.int32)
        most = count + self.extra_parents
        if parents.ndim != 2 or len(parents) != len(requests.rows) or parents.shape[1] > most:
            raise AlgorithmError(
                self, "select", f"must return a row of up to {most} parents for each request"
            )
        issuer = self.context.setup.schedule.issuer[: None if self.builds_in_secret else 0]
        index, parent = _first_fault(self.context.views, requests, parents, issuer)
        if index != NONE:
            peer = self.context.peers[requests.rows[index]]
            fault = "no parent" if parent == NONE else f"block {parent}, which peer {peer} has not seen"
            raise AlgorithmError(
                self, "select" if type(self).choose is Selector.choose else "choose", f"returned {fault}"
            )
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


@kernel
def _first_fault(
    views: Views, requests: Requests, parents: np.ndarray, issuer: np.ndarray
) -> tuple[int, int]:
    """The first request whose first parent is missing or that has an unseen one, and that parent.

    With `issuer` empty, a peer's own blocks count as unseen until they come into view.
    """
    for index, row in enumerate(requests.rows):
        for slot, parent in enumerate(parents[index]):
            if parent == NONE and slot:
                continue
            if not 0 <= parent < views.stage.shape[1] or views.stage[row, parent] < LOGGED:
                return index, parent
            own = len(issuer) and issuer[parent] == views.first_peer + row
            if views.arrived_at[row, parent] > requests.times[index] and not own:
                return index, parent
    return NONE, NONE
