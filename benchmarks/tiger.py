"""The Tiger problem (Kaelbling, Littman and Cassandra, 1998) as a model for the planner.

A tiger is behind one of two doors. Listening costs 1 and is right 85% of the time. Opening a door earns
10 or costs 100, and the tiger is then placed anew.
"""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner, kernel
from nodes.draws import advance, below, unit
from nodes.tips.pomcp import Search, planner

OPEN_LEFT, OPEN_RIGHT, LISTEN = range(3)
LEFT, RIGHT = range(2)


class Tiger(NamedTuple):
    chance_left: float
    # Opening doors at random costs 30 a step, which buries the few points between the real options.
    random_rollouts: bool = False


@inner
def _sample(tiger: Tiger, state: np.ndarray, stream: np.ndarray) -> None:
    state[0] = LEFT if unit(advance(stream)) < tiger.chance_left else RIGHT


@inner
def _step(tiger: Tiger, state: np.ndarray, action: int, stream: np.ndarray) -> tuple[int, float, bool]:
    if action == LISTEN:
        return state[0] ^ int(unit(advance(stream)) >= 0.85), -1.0, False
    reward = -100.0 if action == state[0] else 10.0
    state[0] = below(advance(stream), 2)
    return below(advance(stream), 2), reward, False


@inner
def _roll(tiger: Tiger, state: np.ndarray, stream: np.ndarray) -> int:
    return below(advance(stream), 3) if tiger.random_rollouts else LISTEN


_plan = planner(_sample, _step, _roll)


@kernel
def act(search: Search, tiger: Tiger, key: int) -> int:
    return _plan(search, tiger, np.zeros(1, np.int64), 3, np.array([key, 0]))
