"""Cumulative weights: one for a block itself, and one for each block in view that approves it.

Adding one block to every weight in its past takes a sweep over the DAG. One sweep serves up to 64:
each gets a bit, the bits flow down to the parents, and a weight counts the bits that are in view.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from nodes.compiled import inner, kernel
from nodes.setup import NONE
from nodes.tangle.views import Views

_BITS = 64


class Weights(NamedTuple):
    settled: np.ndarray  # per peer and block: the weight from before the current batch
    reached: np.ndarray  # a bit for each block of the batch that it is in the past of
    batch: np.ndarray  # per peer: the next blocks of its log, as they stood at the last sweep
    in_view: np.ndarray  # the batch's bits that count by now
    counted: np.ndarray  # entries of the log that the weights include
    floor: np.ndarray  # weights under this id are no longer kept up; it may only rise
    top: np.ndarray  # the highest id swept so far


def new_weights(views: Views) -> Weights:
    rows = len(views.logged)
    return Weights(
        settled=np.zeros(views.stage.shape, np.int32),
        reached=np.zeros(views.stage.shape, np.int64),
        batch=np.full((rows, _BITS + 1), NONE, np.int32),
        in_view=np.zeros(rows, np.int64),
        counted=np.zeros(rows, np.int64),
        floor=np.zeros(rows, np.int64),
        top=np.zeros(rows, np.int64),
    )


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inner
def weight(weights: Weights, row: int, block: int) -> int:
    return weights.settled[row, block] + popcount(weights.reached[row, block] & weights.in_view[row])


@inner
def update_weights(views: Views, weights: Weights, row: int) -> None:
    """Include all that the peer has in view."""
    for place in range(weights.counted[row], views.visible[row]):
        if weights.batch[row, popcount(weights.in_view[row])] != views.log[row, place]:
            _sweep(views, weights, row, place)
        weights.in_view[row] = weights.in_view[row] << 1 | 1
    weights.counted[row] = views.visible[row]


@inner
def _sweep(views: Views, weights: Weights, row: int, place: int) -> None:
    floor, in_view = weights.floor[row], weights.in_view[row]
    reached, parents = weights.reached[row], views.blocks.parents
    old_settled, old_reached = weights.settled[row, floor:], reached[floor : weights.top[row] + 1]
    for index in range(len(old_reached)):
        old_settled[index] += popcount(old_reached[index] & in_view)
        old_reached[index] = 0
    weights.in_view[row] = 0
    weights.batch[row] = NONE
    for bit, block in enumerate(views.log[row, place : min(place + _BITS, views.logged[row])]):
        weights.batch[row, bit] = block
        weights.top[row] = max(weights.top[row], block)
        reached[block] = 1 << bit
    for block in range(weights.top[row], floor, -1):
        bits = reached[block]
        if bits:
            for slot in range(parents.shape[1]):
                if parents[block, slot] >= floor:
                    reached[parents[block, slot]] |= bits


@kernel
def weight_now(views: Views, weights: Weights, row: int, block: int) -> int:
    update_weights(views, weights, row)
    return weight(weights, row, block)
