"""POMCP against pomdp-py on the Tiger problem at depth 10, side by side. Needs the extra `bench`."""

import statistics
import time

import polars as pl
import pomdp_py
from pomdp_py.problems.tiger.tiger_problem import TigerProblem

from benchmarks.study import publish, show
from benchmarks.tiger import Tiger, act
from nodes.tips.pomcp import new_search

_SIMULATIONS, _DEPTH, _DISCOUNT, _EXPLORATION = 10_000, 10, 0.95, 110


def ours(key: int) -> float:
    began = time.process_time()
    search = new_search(
        3,
        2,
        simulations=_SIMULATIONS,
        depth=_DEPTH,
        discount=_DISCOUNT,
        exploration=_EXPLORATION,
        tree_temperature=4,
        temperature=0.01,
    )
    act(search, Tiger(0.5, random_rollouts=True), key)
    return _SIMULATIONS / (time.process_time() - began)


def theirs() -> float:
    agent = TigerProblem.create("tiger-left", 0.5, 0.15).agent
    agent.set_belief(pomdp_py.Particles.from_histogram(agent.belief, num_particles=1000), prior=True)
    planner = pomdp_py.POMCP(
        max_depth=_DEPTH,
        discount_factor=_DISCOUNT,
        num_sims=_SIMULATIONS,
        exploration_const=_EXPLORATION,
        rollout_policy=agent.policy_model,
        show_progress=False,
    )
    began = time.process_time()
    planner.plan(agent)
    return planner.last_num_sims / (time.process_time() - began)


if __name__ == "__main__":
    ours(0)
    rates = [
        statistics.median(side) for side in zip(*((ours(key), theirs()) for key in range(7)), strict=True)
    ]
    table = pl.DataFrame(
        {"tanglebed_per_s": rates[0], "pomdp_py_per_s": rates[1], "ratio": rates[0] / rates[1]}
    )
    publish("speed-planner", table)
    show(table)
