"""Random walks up one peer's view, from a block to a tip."""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner
from nodes.draws import below, fold, pick, unit
from nodes.setup import GENESIS, NONE
from nodes.tangle.views import VISIBLE, Views
from nodes.tangle.weights import Weights, weight


class Bias(NamedTuple):
    """A step goes to approver y with probability proportional to exp(alpha * weight of y).

    Each step draws one of the `ranges` by its chance, and then alpha evenly from that range.
    """

    ranges: np.ndarray
    chances: np.ndarray
    fade: float = 0.0  # the weight of the current block at which alpha is halved
    decay: np.ndarray = np.empty(0)  # where alpha is fixed: exp(-alpha * n) for small n, to spare the calls


class Scratch(NamedTuple):
    approvers: np.ndarray
    odds: np.ndarray


def new_scratch(blocks: int) -> Scratch:
    return Scratch(np.empty(blocks, np.int32), np.empty(blocks))


@inner
def list_approvers(views: Views, row: int, block: int, found: np.ndarray) -> int:
    count, edge = 0, views.blocks.first_edge[block]
    while edge != NONE:
        found[count] = views.blocks.approver[edge]
        count += views.stage[row, found[count]] == VISIBLE
        edge = views.blocks.next_edge[edge]
    return count


@inner
def walk(views: Views, weights: Weights, row: int, block: int, bias: Bias, key: int, scratch: Scratch) -> int:
    """The last block that the peer likes on the way to a tip."""
    approvers, odds = scratch
    liked = views.opinions.liked[row]
    reached = block if liked[block] else GENESIS
    while True:
        count = list_approvers(views, row, block, approvers)
        if count == 0:
            return reached
        chosen = 0
        if count > 1:
            draw = fold(key, block)
            alpha = _alpha(bias, draw, weights, row, block)
            if alpha == 0:
                chosen = below(draw, count)
            else:
                _weigh(weights, row, alpha, bias.decay, approvers, count, odds)
                chosen = pick(odds, count, draw)
        block = approvers[chosen]
        reached = block if liked[block] else reached


@inner
def _alpha(bias: Bias, key: int, weights: Weights, row: int, block: int) -> float:
    kind = pick(bias.chances, len(bias.chances), fold(key, 0)) if len(bias.chances) > 1 else 0
    alpha, high = bias.ranges[kind, 0], bias.ranges[kind, 1]
    if high > alpha:
        alpha += (high - alpha) * unit(fold(key, 1))
    if bias.fade:
        alpha /= 1 + bias.fade / weight(weights, row, block)
    return alpha


@inner
def _weigh(
    weights: Weights,
    row: int,
    alpha: float,
    decay: np.ndarray,
    approvers: np.ndarray,
    count: int,
    odds: np.ndarray,
) -> None:
    heaviest = 0.0
    for index in range(count):
        odds[index] = weight(weights, row, approvers[index])
        heaviest = max(heaviest, odds[index])
    for index in range(count):
        behind = heaviest - odds[index]
        odds[index] = decay[int(behind)] if behind < len(decay) else np.exp(-alpha * behind)


@inner
def heaviest_approver(views: Views, weights: Weights, row: int, block: int, scratch: Scratch) -> int:
    """The oldest of them on a tie, or NONE."""
    best, most = NONE, 0
    for approver in scratch.approvers[: list_approvers(views, row, block, scratch.approvers)]:
        if weight(weights, row, approver) >= most:
            best, most = approver, weight(weights, row, approver)
    return best
