"""What all selectors that walk have in common. They differ in their bias."""

import math

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.compiled import inner, kernel
from nodes.draws import fold
from nodes.setup import NONE
from nodes.tangle.views import Views, catch_up
from nodes.tangle.walks import Bias, Scratch, heaviest_approver, new_scratch, walk
from nodes.tangle.weights import Weights, update_weights
from nodes.tips.selector import Requests, Selector


class Walker(Selector):
    """One walk for each parent, from genesis or from `entry_depth` steps under the tips."""

    class Params(Parameters):
        entry_depth: int | None = Field(None, ge=1)

    @classmethod
    def lacks(cls) -> str | None:
        return "bias" if cls.bias is Walker.bias else super().lacks()

    def bias(self) -> Bias:
        raise NotImplementedError

    def prepare(self) -> None:
        self._bias = self.bias()
        self._scratch = new_scratch(self.context.setup.blocks)

    def select(self, requests: Requests, count: int) -> np.ndarray:
        depth = self.params.entry_depth or 0
        return _select(self.context.views, self.weights, requests, count, self._bias, depth, self._scratch)


def fixed(alpha: float, fade: float = 0.0) -> Bias:
    decay = np.array([math.exp(-alpha * behind) for behind in range(0 if fade else 2048)])
    return Bias(np.full((1, 2), float(alpha)), np.ones(1), float(fade), decay)


@kernel
def _select(
    views: Views, weights: Weights, requests: Requests, count: int, bias: Bias, depth: int, scratch: Scratch
) -> np.ndarray:
    parents = np.empty((len(requests.rows), count), np.int32)
    for index in range(len(parents)):
        walk_for(views, weights, requests, index, bias, depth, scratch, parents[index])
    return parents


@inner
def walk_for(
    views: Views,
    weights: Weights,
    requests: Requests,
    index: int,
    bias: Bias,
    depth: int,
    scratch: Scratch,
    parents: np.ndarray,
) -> None:
    row = requests.rows[index]
    catch_up(views, row, requests.times[index])
    if (depth or bias.ranges[-1, 1] > 0) and weights.counted[row] < views.visible[row]:
        update_weights(views, weights, row)
        if depth:
            _raise_entry(views, weights, row, depth, scratch)
    for slot in range(len(parents)):
        parents[slot] = walk(
            views, weights, row, weights.floor[row], bias, fold(requests.keys[index], slot), scratch
        )


@inner
def _raise_entry(views: Views, weights: Weights, row: int, depth: int, scratch: Scratch) -> None:
    """Move the entry up the heaviest path to `depth` steps from its end. The entry never goes back."""
    steps, block = -1, weights.floor[row]
    while block != NONE:
        steps, block = steps + 1, heaviest_approver(views, weights, row, block, scratch)
    for _ in range(steps - depth):
        weights.floor[row] = heaviest_approver(views, weights, row, weights.floor[row], scratch)
