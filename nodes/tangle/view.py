"""One peer's DAG, for algorithms written in plain Python."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nodes.compiled import kernel
from nodes.draws import below, fold
from nodes.opinions import CONFIRMED
from nodes.setup import NONE
from nodes.tangle.views import VISIBLE, Views, catch_up, first_approver, liked_tips
from nodes.tangle.walks import list_approvers
from nodes.tangle.weights import Weights, weight_now


class View:
    """What one peer knows at one moment. Blocks are integers, and genesis is 0.

    Nothing that it returns can change the peer. It is valid only during the call that received it.
    """

    def __init__(
        self, views: Views, row: int, now: float, block: int, weights: Callable[[], Weights]
    ) -> None:
        self._views, self._row, self._weights = views, int(row), weights
        self.peer = views.first_peer + int(row)
        self.now = float(now)
        self.issuing = int(block)  # the id that the new block will have, or NONE
        _catch_up(views, self._row, self.now)

    @cached_property
    def tips(self) -> tuple[int, ...]:
        """The blocks that the peer likes and has seen no liked approver of. There is at least one."""
        return tuple(sorted(_tips(self._views, self._row).tolist()))

    @property
    def blocks(self) -> np.ndarray:
        """Every block in view, in order of arrival."""
        log = self._views.log[self._row, : self._views.visible[self._row]]
        log.flags.writeable = False
        return log

    def __contains__(self, block: int) -> bool:
        return 0 <= block < self._views.stage.shape[1] and self._views.stage[self._row, block] == VISIBLE

    def parents(self, block: int) -> list[int]:
        return [parent for parent in self._views.blocks.parents[self._seen(block)].tolist() if parent != NONE]

    def approvers(self, block: int) -> list[int]:
        """The blocks in view that have it as a parent, newest first."""
        return _approvers(self._views, self._row, self._seen(block)).tolist()

    def is_approved(self, block: int) -> bool:
        return _first_approver(self._views, self._row, self._seen(block)) != NONE

    def tip_above(self, block: int, rng: np.random.Generator) -> int:
        """Where an unweighted walk from this block ends."""
        return _climb(self._views, self._row, self._seen(block), int(rng.integers(2**63)))

    def issued_at(self, block: int) -> float:
        return float(self._views.blocks.issued_at[self._seen(block)])

    def arrived_at(self, block: int) -> float:
        return float(self._views.arrived_at[self._row, self._seen(block)])

    def weight(self, block: int) -> int:
        """One, and one for each block in view that approves it, directly or not."""
        return weight_now(self._views, self._weights(), self._row, self._seen(block))

    def likes(self, block: int) -> bool:
        return bool(self._views.opinions.liked[self._row, self._seen(block)])

    def confirmed(self, block: int) -> bool:
        return bool(self._views.opinions.status[self._row, self._seen(block)] == CONFIRMED)

    def _seen(self, block: int) -> int:
        if block not in self:
            raise LookupError(f"peer {self.peer} has not seen block {block}")
        return int(block)


@kernel
def _catch_up(views: Views, row: int, time: float) -> None:
    catch_up(views, row, time)


@kernel
def _tips(views: Views, row: int) -> np.ndarray:
    found = np.empty(views.tip_count[row] + 1, np.int32)
    return found[: liked_tips(views, row, found)]


@kernel
def _approvers(views: Views, row: int, block: int) -> np.ndarray:
    found = np.empty(views.visible[row] + 1, np.int32)
    return found[: list_approvers(views, row, block, found)]


@kernel
def _first_approver(views: Views, row: int, block: int) -> int:
    return first_approver(views, row, block)


@kernel
def _climb(views: Views, row: int, block: int, key: int) -> int:
    found = np.empty(views.visible[row] + 1, np.int32)
    count = list_approvers(views, row, block, found)
    while count:
        block = found[below(fold(key, block), count)]
        count = list_approvers(views, row, block, found)
    return block
