"""POMCP (Silver and Veness, 2010), with the softmax-UCB tree policy of Computers 14(4):117, 2025.

A model is any value that these three `inner` functions understand:

    sample(model, state, stream)        write into `state` a state drawn from the belief
    step(model, state, action, stream)  change it, and return (observation, reward, finished)
    roll(model, state, stream)          the rollout policy's action

Actions and observations are small integers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nodes.compiled import inner
from nodes.draws import advance, pick

# A weight this far down in the exponent counts as 0, which spares most calls of exp.
_NEGLIGIBLE = -12.0


class Search(NamedTuple):
    """The settings of a search and the memory for its tree. Node 0 is the root."""

    simulations: int
    depth: int
    discount: float
    exploration: float
    tree_temperature: float  # above 0, it gives a branch that began unluckily another chance
    temperature: float  # of the final choice
    values: np.ndarray  # per node and action
    visits: np.ndarray
    children: np.ndarray  # per node, action and observation; 0 where there is none
    scores: np.ndarray
    path: np.ndarray  # the nodes and actions of one simulation
    rewards: np.ndarray


def new_search(
    actions: int,
    observations: int,
    *,
    simulations: int,
    depth: int,
    discount: float,
    exploration: float,
    tree_temperature: float,
    temperature: float,
) -> Search:
    nodes = simulations + 1
    return Search(
        simulations,
        depth,
        float(discount),
        float(exploration),
        float(tree_temperature),
        float(temperature),
        values=np.zeros((nodes, actions)),
        visits=np.zeros((nodes, actions)),
        children=np.zeros((nodes, actions, observations), np.int32),
        scores=np.zeros(actions),
        path=np.zeros((depth, 2), np.int64),
        rewards=np.zeros(depth),
    )


def planner(
    sample: Callable[..., Any], step: Callable[..., Any], roll: Callable[..., Any]
) -> Callable[..., int]:
    """Compile a search for one kind of model."""

    @inner
    def rollout(search: Search, model: Any, state: np.ndarray, depth: int, stream: np.ndarray) -> float:
        total, worth = 0.0, 1.0
        for _ in range(depth, search.depth):
            _, reward, finished = step(model, state, roll(model, state, stream), stream)
            total += worth * reward
            worth *= search.discount
            if finished:
                break
        return total

    @inner
    def plan(search: Search, model: Any, state: np.ndarray, actions: int, stream: np.ndarray) -> int:
        """Search, then draw one of the first `actions` actions by a softmax over the root's values."""
        _clear(search, 0)
        nodes = 1
        for _ in range(search.simulations):
            sample(model, state, stream)
            node, depth, future = 0, 0, 0.0
            while True:
                action = _tree_action(search, node, actions, stream)
                observation, reward, finished = step(model, state, action, stream)
                search.path[depth, 0], search.path[depth, 1], search.rewards[depth] = node, action, reward
                depth += 1
                if finished or depth == search.depth:
                    break
                if search.children[node, action, observation] == 0:
                    search.children[node, action, observation] = nodes
                    _clear(search, nodes)
                    nodes += 1
                    future = rollout(search, model, state, depth, stream)
                    break
                node = search.children[node, action, observation]
            _back_up(search, depth, future)
        for action in range(actions):
            search.scores[action] = search.values[0, action] if search.visits[0, action] else -np.inf
        return softmax_draw(search.scores, actions, search.temperature, advance(stream))

    return plan


@inner
def softmax_draw(scores: np.ndarray, count: int, temperature: float, key: int) -> int:
    """An index, with probability proportional to exp(score / temperature). Overwrites the scores."""
    best = -np.inf
    for index in range(count):
        best = max(best, scores[index])
    for index in range(count):
        exponent = (scores[index] - best) / temperature
        scores[index] = 1.0 if exponent == 0 else np.exp(exponent) if exponent > _NEGLIGIBLE else 0.0
    return pick(scores, count, key)


@inner
def _tree_action(search: Search, node: int, actions: int, stream: np.ndarray) -> int:
    """Each action once, in random order; then a softmax over the upper confidence bounds."""
    total = 0.0
    for action in range(actions):
        total += search.visits[node, action]
    if total < actions:
        for action in range(actions):
            search.scores[action] = search.visits[node, action] == 0
        return pick(search.scores, actions, advance(stream))
    bonus = search.exploration * np.sqrt(np.log(total))
    for action in range(actions):
        search.scores[action] = search.values[node, action] + bonus / np.sqrt(search.visits[node, action])
    return softmax_draw(search.scores, actions, search.tree_temperature, advance(stream))


@inner
def _back_up(search: Search, depth: int, future: float) -> None:
    for level in range(depth - 1, -1, -1):
        node, action = search.path[level, 0], search.path[level, 1]
        future = search.rewards[level] + search.discount * future
        search.visits[node, action] += 1
        search.values[node, action] += (future - search.values[node, action]) / search.visits[node, action]


@inner
def _clear(search: Search, node: int) -> None:
    for action in range(search.values.shape[1]):
        search.values[node, action] = search.visits[node, action] = 0
        for observation in range(search.children.shape[2]):
            search.children[node, action, observation] = 0
