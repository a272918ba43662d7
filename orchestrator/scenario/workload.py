"""Who issues what and when, and who starts out liking it. All of it follows from the seed."""

from typing import Any

import numpy as np

from nodes.attacks.attack import Extra
from nodes.compiled import kernel
from nodes.draws import fold, generator, key_for, sample
from nodes.setup import NONE, Nature, Schedule, Setup
from orchestrator.scenario.schema import Workload


def arrivals(workload: Workload, seed: int) -> np.ndarray:
    """The time of each arrival. Both sides of a double spend make one."""
    count = workload.transactions + workload.invalid + workload.double_spends
    if workload.preloaded:
        return np.zeros(count)
    if workload.arrivals == "even":
        return np.arange(count) / workload.rate
    return np.cumsum(generator(key_for(seed, "arrivals")).exponential(1 / workload.rate, count))


def schedule(workload: Workload, seed: int, peers: int, times: np.ndarray, extras: list[Extra]) -> Schedule:
    rng = generator(key_for(seed, "workload"))
    natures = rng.permutation(
        np.repeat(list(Nature), [workload.transactions, workload.invalid, workload.double_spends])
    )
    sides = 1 + (natures == Nature.DOUBLE_SPEND)
    issuers = np.full(sides.sum(), NONE) if workload.preloaded else rng.integers(peers, size=sides.sum())
    parts: list[tuple[Any, ...]] = [([0.0], [NONE], [Nature.VALID], [NONE])]
    parts.append((times.repeat(sides), issuers, natures.repeat(sides), np.full(len(issuers), NONE)))
    for index, extra in enumerate(extras):
        contested = np.arange(len(extra.times)) < 2 * extra.opens_with_conflict
        parts.append(
            (extra.times, extra.issuers, contested * Nature.DOUBLE_SPEND, np.full(len(contested), index))
        )
    time, issuer, nature, added_by = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(time, kind="stable")  # Stable, so the sides of a conflict stay neighbours.
    time, issuer, nature, added_by = time[order], issuer[order], nature[order], added_by[order]

    first, second = np.flatnonzero(nature == Nature.DOUBLE_SPEND).reshape(-1, 2).T
    rival = np.full(len(time), NONE, np.int32)
    rival[first], rival[second] = second, first
    support = np.where(nature == Nature.INVALID, 0.0, np.where(added_by == NONE, workload.like_share, 1.0))
    support[first] = np.where(
        added_by[first] == NONE, np.nan if workload.split == "first-seen" else workload.split, np.nan
    )
    support[second] = 1 - support[first]
    support[0] = 1.0
    return Schedule(
        time, issuer.astype(np.int32), nature.astype(np.uint8), rival, added_by.astype(np.int8), support
    )


def leanings(setup: Setup, group: range) -> np.ndarray:
    """Per peer of the group and transaction, whether it starts out liking it.

    The share is exact, rounded down, among the honest peers and again among the attackers.
    """
    liked = np.ones((len(group), setup.blocks), np.bool_)
    schedule, support = setup.schedule, setup.schedule.initial_support
    if not setup.votes:
        support = np.where(schedule.nature == Nature.INVALID, 0.0, np.nan)
    honest = setup.role_of_peers() == NONE
    for name, members in (("honest", np.flatnonzero(honest)), ("attackers", np.flatnonzero(~honest))):
        key = key_for(setup.seed, f"leanings of {name}")
        _lean(key, members - group.start, support, schedule.rival, liked)
    return liked


@kernel
def _lean(key: int, rows: np.ndarray, support: np.ndarray, rival: np.ndarray, liked: np.ndarray) -> None:
    chosen, taken = np.empty(len(rows), np.int64), np.zeros(len(rows), np.bool_)
    for tx in range(len(support)):
        if np.isnan(support[tx]) or rival[tx] == tx - 1:
            continue
        dislikers = chosen[: len(rows) - int(support[tx] * len(rows) + 1e-9)]
        sample(fold(key, tx), len(rows), dislikers, taken)
        for member in dislikers:
            if 0 <= rows[member] < len(liked):
                liked[rows[member], tx] = False
        if rival[tx] != NONE:
            for row in rows:
                if 0 <= row < len(liked):
                    liked[row, rival[tx]] = not liked[row, tx]
