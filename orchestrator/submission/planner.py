"""The split with the least expected cost, exactly.

The work for a block triples at fixed sizes, so only blocks that end just under a step are worth
having. Three of one step cost at least as much as one of the next and hold less, so the largest that
fits is always right, and the only choice is whether to round the last one up. The top step is the
exception: the limit on a block's size cuts it short, so every count of those is tried.
"""

from typing import NamedTuple

import numpy as np

from nodes.stardust.block import MAX_BYTES
from nodes.stardust.work import zeros_needed
from orchestrator.submission.terms import CAPACITY, OVERHEAD, Terms, blocks_for, equal_split


class Step(NamedTuple):
    room: int  # bytes of data
    cost: float


def cheapest_split(size: int, terms: Terms) -> list[int]:
    most = blocks_for(size, CAPACITY)
    if terms.score == 0:
        return equal_split(size, most)
    top, *lower = _steps(terms)
    counts = np.arange(most + 1)
    costs = counts * top.cost + _least_cost(np.maximum(size - counts * top.room, 0), lower)
    count = int(np.argmin(costs))
    if count == most:
        return [top.room] * (count - 1) + [size - (count - 1) * top.room]
    return [top.room] * count + _fill(size - count * top.room, lower)


def _steps(terms: Terms) -> list[Step]:
    """Largest first."""
    zeros = range(zeros_needed(MAX_BYTES, terms.score), -1, -1)
    steps = (Step(min(3**z // terms.score - OVERHEAD, CAPACITY), 3**z + terms.block_cost) for z in zeros)
    return [step for step in steps if step.room > 0]


def _least_cost(sizes: np.ndarray, steps: list[Step]) -> np.ndarray:
    if not steps:
        return np.where(sizes > 0, np.inf, 0.0)
    full, rest = np.divmod(sizes, steps[0].room)
    return full * steps[0].cost + np.minimum(steps[0].cost, _least_cost(rest, steps[1:]))


def _fill(size: int, steps: list[Step]) -> list[int]:
    step, *lower = steps
    full, rest = divmod(size, step.room)
    if rest == 0:
        return [step.room] * full
    return [step.room] * full + (
        [rest] if step.cost <= _least_cost(np.array(rest), lower) else _fill(rest, lower)
    )
