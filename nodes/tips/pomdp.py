"""Tip selection by planning under uncertainty (Computers 14(4):117, 2025).

An action approves one of a few candidate tips, or adds no parent. The plan covers this block's
parents and those of later blocks, and between two blocks the tips left over are taken, age or are lost.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.compiled import inner, kernel
from nodes.draws import advance, below, pick, unit
from nodes.setup import NONE
from nodes.tangle.views import Views, catch_up, last_liked, liked_tips, shun_tip
from nodes.tips.belief import NEW, ORPHAN, TAKEN, Belief, chances, lazy_chance, learn, new_belief
from nodes.tips.pomcp import Search, new_search, planner, softmax_draw
from nodes.tips.selector import Requests, Selector

REWARDS = np.array([10.0, 5.0, -3.0, 0.0])  # by kind
_TOO_LAZY = 10 / 13  # With a higher chance of being lazy, a tip's expected reward cannot be above 0.
_NEW_IS_TAKEN = 0.5  # between two blocks; a new tip that is not becomes an orphan
_ORPHAN_IS_LOST = 0.5
# A state holds each candidate's kind, whether it is approved already, and the number of parents chosen.
_KIND, _USED, _CHOSEN = range(3)


class Pomdp(Selector):
    class Params(Parameters):
        simulations: int = Field(128, ge=0, le=1_000_000)  # per parent; 0 acts greedily on the belief
        candidates: int = Field(16, ge=1, le=64)
        horizon: int = Field(2, ge=1, le=16)  # blocks
        discount: float = Field(0.9, gt=0, le=1)
        exploration: float = Field(10.0, ge=0)
        tree_temperature: float = Field(0.5, gt=0)
        temperature: float = Field(0.5, gt=0)

    def prepare(self) -> None:
        params, setup = self.params, self.context.setup
        self._belief = new_belief(len(self.context.peers), setup.lazy_after)
        self._search = new_search(
            params.candidates + 1,
            observations=2,
            simulations=params.simulations,
            depth=params.horizon * setup.parents,
            discount=params.discount,
            exploration=params.exploration,
            tree_temperature=params.tree_temperature,
            temperature=params.temperature,
        )
        self._scratch = np.empty(setup.blocks, np.int32)

    def select(self, requests: Requests, count: int) -> np.ndarray:
        return _select(self.context.views, requests, count, self._belief, self._search, self._scratch)


class Model(NamedTuple):
    odds: np.ndarray  # per candidate and kind
    expected: np.ndarray  # reward per candidate
    used: np.ndarray  # candidates that this block approves so far
    size: int  # candidates; this is also the action that adds no parent
    chosen: int
    parents: int  # per block
    steps: int


@inner
def _sample(model: Model, state: np.ndarray, stream: np.ndarray) -> None:
    for candidate in range(model.size):
        state[_KIND, candidate] = pick(model.odds[candidate], len(REWARDS), advance(stream))
        state[_USED, candidate] = model.used[candidate]
    state[_CHOSEN, 0] = model.chosen


@inner
def _step(model: Model, state: np.ndarray, action: int, stream: np.ndarray) -> tuple[int, float, bool]:
    """Between blocks the peer observes whether its last choice was wasted; within one, nothing."""
    reward = 0.0
    if action < model.size and not state[_USED, action]:
        state[_USED, action] = True
        reward = REWARDS[state[_KIND, action]]
    state[_CHOSEN, 0] += 1
    if state[_CHOSEN, 0] % model.parents or state[_CHOSEN, 0] == model.steps:
        return 0, reward, state[_CHOSEN, 0] == model.steps
    for candidate in range(model.size):
        kind, draw = state[_KIND, candidate], unit(advance(stream))
        if kind == NEW:
            state[_KIND, candidate] = TAKEN if draw < _NEW_IS_TAKEN else ORPHAN
        elif kind == ORPHAN and draw < _ORPHAN_IS_LOST:
            state[_KIND, candidate] = TAKEN
    return int(reward <= 0), reward, False


@inner
def _roll(model: Model, state: np.ndarray, stream: np.ndarray) -> int:
    """The unused candidate with the best expected reward. The hidden kinds play no part."""
    best, most = model.size, 0.0
    for candidate in range(model.size):
        if not state[_USED, candidate] and model.expected[candidate] > most:
            best, most = candidate, model.expected[candidate]
    return best


_plan = planner(_sample, _step, _roll)


@kernel
def _select(
    views: Views, requests: Requests, count: int, belief: Belief, search: Search, tips: np.ndarray
) -> np.ndarray:
    room = len(search.scores) - 1
    parents = np.full((len(requests.rows), count), NONE, np.int32)
    odds, expected, used = np.empty((room, len(REWARDS))), np.empty(room), np.empty(room, np.bool_)
    state, stream = np.empty((3, room), np.int64), np.empty(2, np.int64)
    for index, row in enumerate(requests.rows):
        now = requests.times[index]
        stream[0], stream[1] = requests.keys[index], 0
        catch_up(views, row, now)
        learn(belief, views, row)
        size = _shortlist(views, row, belief, tips, room, stream)
        for candidate in range(size):
            chances(belief, views, row, tips[candidate], now, odds[candidate])
            expected[candidate] = (odds[candidate] * REWARDS).sum()
            used[candidate] = False
        for slot in range(count):
            model = Model(odds, expected, used, size, slot, count, search.depth)
            action = _act(search, model, state, stream)
            if action < size:
                used[action] = True
                parents[index, slot] = tips[action]
        if not used[:size].any():
            parents[index, 0] = _fallback(views, row, belief)
    return parents


@inner
def _act(search: Search, model: Model, state: np.ndarray, stream: np.ndarray) -> int:
    """An action. Where all that is worth having fits in the block, there is nothing to plan."""
    wanted = 0
    for candidate in range(model.size):
        wanted += not model.used[candidate] and model.expected[candidate] > 0
    if wanted <= model.parents - model.chosen:
        for candidate in range(model.size):
            state[_USED, candidate] = model.used[candidate]
        return _roll(model, state, stream)
    if search.simulations:
        return _plan(search, model, state, model.size, stream)
    for candidate in range(model.size):
        search.scores[candidate] = -np.inf if model.used[candidate] else model.expected[candidate]
    return softmax_draw(search.scores, model.size, search.temperature, advance(stream))


@inner
def _shortlist(
    views: Views, row: int, belief: Belief, tips: np.ndarray, room: int, stream: np.ndarray
) -> int:
    """Put a random few at the front of `tips`, and shun those met that are too likely lazy."""
    total, size = liked_tips(views, row, tips), 0
    for looked in range(total):
        drawn = looked + below(advance(stream), total - looked)
        tip, tips[drawn] = tips[drawn], tips[looked]
        if lazy_chance(belief, views, row, tip) > _TOO_LAZY:
            shun_tip(views, row, tip)
        else:
            tips[size] = tip
            size += 1
            if size == room:
                break
    return size


@inner
def _fallback(views: Views, row: int, belief: Belief) -> int:
    """With no tip worth approving: the latest liked block that does not look lazy."""
    for place in range(views.visible[row] - 1, 0, -1):
        block = views.log[row, place]
        if views.opinions.liked[row, block] and lazy_chance(belief, views, row, block) < 0.5:
            return block
    return last_liked(views, row)
