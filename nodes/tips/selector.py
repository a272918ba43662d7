"""The interface of a tip selector."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from nodes.algorithm import Algorithm, AlgorithmError
from nodes.compiled import kernel
from nodes.draws import generator
from nodes.setup import NONE
from nodes.tangle.view import View
from nodes.tangle.views import LOGGED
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

    def __init_subclass__(cls) -> None:
        if "choose" in vars(cls) and "select" not in vars(cls):  # or an inherited kernel would bypass it
            cls.select = Selector.select  # type: ignore[method-assign]

    @classmethod
    def lacks(cls) -> str | None:
        return (
            "choose or select"
            if (cls.choose, cls.select) == (Selector.choose, Selector.select)
            else super().lacks()
        )

    def choose(self, view: View, rng: np.random.Generator, count: int) -> Iterable[int]:
        """From one to `count` parents for a new block. A repeated parent counts once."""
        raise NotImplementedError

    def select(self, requests: Requests, count: int) -> np.ndarray:
        """A row of parents for each request, padded with NONE.

        It must `catch_up` the peer's view to each request's time before it reads that view.
        """
        parents = np.full((len(requests.rows), count + self.extra_parents), NONE, np.int32)
        for chosen, row, time, block, key in zip(parents, *requests, strict=True):
            view = View(self.context.views, row, time, block, lambda: self.weights)
            picks = self.choose(view, generator(key), count)
            picks = list(picks) if isinstance(picks, Iterable) else picks
            if fault := self._fault(picks, view, len(chosen)):
                raise AlgorithmError(
                    self.choose, f"returned {fault}", partial(self.choose, view, generator(key), count)
                )
            chosen[: len(picks)] = picks
        return parents

    def checked_select(self, requests: Requests, count: int) -> np.ndarray:
        parents = np.ascontiguousarray(self.select(requests, count), np.int32)
        if type(self).select is Selector.select:
            return parents
        most = count + self.extra_parents
        if parents.ndim != 2 or len(parents) != len(requests.rows) or not 1 <= parents.shape[1] <= most:
            raise AlgorithmError(self.select, f"must return a row of up to {most} parents for each request")
        views = self.context.views
        index, parent = _first_unseen(views.stage, views.arrived_at, requests.rows, requests.times, parents)
        if index != NONE:
            raise AlgorithmError(
                self.select, f"returned {_unseen(parent, self.context.peers[requests.rows[index]])}"
            )
        return parents

    def may_approve(self, view: View, block: int) -> bool:
        return block in view

    @cached_property
    def weights(self) -> Weights:
        return new_weights(self.context.views)

    def _fault(self, picks: Any, view: View, most: int) -> str | None:
        if not (
            isinstance(picks, list)
            and 1 <= len(picks) <= most
            and all(isinstance(pick, int | np.integer) for pick in picks)
        ):
            return f"{picks!r}, not a list of 1 to {most} block ids"
        return next(
            (_unseen(pick, view.peer) for pick in picks if not self.may_approve(view, int(pick))), None
        )


def _unseen(block: int, peer: int) -> str:
    return f"block {block}, which peer {peer} has not seen"


@kernel
def _first_unseen(
    stage: np.ndarray, arrived_at: np.ndarray, rows: np.ndarray, times: np.ndarray, parents: np.ndarray
) -> tuple[int, int]:
    """The first request with a parent that had not arrived by its time, and that parent."""
    for index, row in enumerate(rows):
        for slot, parent in enumerate(parents[index]):
            if parent == NONE and slot:
                continue
            if not 0 <= parent < stage.shape[1] or stage[row, parent] < LOGGED:
                return index, parent
            if arrived_at[row, parent] > times[index]:
                return index, parent
    return NONE, NONE
