"""G-IOTA: weighted walks, and one more parent for the tips that they leave behind."""

import numpy as np

from nodes.compiled import inner, kernel
from nodes.draws import below, fold
from nodes.tangle.views import Views, liked_tips
from nodes.tangle.walks import Bias, Scratch
from nodes.tangle.weights import Weights
from nodes.tips.selector import Requests
from nodes.tips.walker import walk_for
from nodes.tips.weighted import Weighted

_LEFT_BEHIND = 4  # delays older than the newest block


class GIota(Weighted):
    extra_parents = 1

    def select(self, requests: Requests, count: int) -> np.ndarray:
        views, depth, delay = self.context.views, self.params.entry_depth or 0, self.context.setup.delay
        return _select(views, self.weights, requests, count, self._bias, depth, delay, self._scratch)


@kernel
def _select(
    views: Views,
    weights: Weights,
    requests: Requests,
    count: int,
    bias: Bias,
    depth: int,
    delay: float,
    scratch: Scratch,
) -> np.ndarray:
    parents = np.empty((len(requests.rows), count + 1), np.int32)
    for index, row in enumerate(requests.rows):
        walk_for(views, weights, requests, index, bias, depth, scratch, parents[index, :count])
        parents[index, count] = _left_behind(
            views, row, delay, fold(requests.keys[index], count), scratch.approvers
        )
    return parents


@inner
def _left_behind(views: Views, row: int, delay: float, key: int, tips: np.ndarray) -> int:
    """Of the tips left behind, one within a delay of the oldest. If there is none, any tip."""
    issued_at, count = views.blocks.issued_at, liked_tips(views, row, tips)
    oldest = np.inf
    for tip in tips[:count]:
        oldest = min(oldest, issued_at[tip])
    behind = 0
    for tip in tips[:count]:
        if (
            issued_at[tip] < issued_at[views.newest[row]] - _LEFT_BEHIND * delay
            and issued_at[tip] <= oldest + delay
        ):
            tips[behind] = tip
            behind += 1
    return tips[below(key, behind or count)]
