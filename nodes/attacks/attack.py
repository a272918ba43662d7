"""The interfaces of attacks: on the vote, on the DAG, or both."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nodes.algorithm import Algorithm, Context
from nodes.attacks.intel import Intel
from nodes.setup import MAX_TRANSACTIONS, Role
from nodes.tangle.view import View
from nodes.tips.selector import Selector
from nodes.voting.exchange import DISLIKE


class TooManyError(ValueError):
    """An attack's settings ask for more transactions than a run can have."""


class Campaign(NamedTuple):
    """What an attack knows when it plans its own transactions."""

    attackers: np.ndarray
    peers: int
    start: float
    end: float  # of the workload
    rate: float  # of the workload, over the whole network
    rng: np.random.Generator

    @property
    def own_rate(self) -> float:
        """The attackers' part of the workload's rate."""
        return self.rate * len(self.attackers) / self.peers

    def poisson(self, rate: float, end: float = np.inf) -> np.ndarray:
        """Random times at this rate, from the start until `end` or the workload's end."""
        length = max(min(end, self.end) - self.start, 0)
        _check_count(rate * length)
        return np.sort(self.rng.uniform(self.start, self.start + length, self.rng.poisson(rate * length)))

    def bursts(self, rate: float, size: int) -> np.ndarray:
        """Even times from the start until the workload's end, for bursts that make up this mean rate."""
        _check_count(rate * (self.end - self.start))
        return np.arange(self.start, self.end, size / rate)

    def anyone(self, times: np.ndarray) -> np.ndarray:
        """An attacker to issue at each of these times."""
        return self.rng.choice(self.attackers, len(times))


def _check_count(transactions: float) -> None:
    if transactions > MAX_TRANSACTIONS:
        raise TooManyError(f"it would add {transactions:,.0f} transactions. Allowed: {MAX_TRANSACTIONS:,}")


class Extra(NamedTuple):
    """Transactions that an attack adds to the workload."""

    times: np.ndarray
    issuers: np.ndarray
    opens_with_conflict: bool = False  # the first two are a double spend, and have the same time


class Attack(Algorithm):
    def __init__(self, params: Any, context: Context, role: Role) -> None:
        self.role = role
        super().__init__(params, context)

    @classmethod
    def plan(cls, params: Any, campaign: Campaign) -> Extra:
        return Extra(np.empty(0), np.empty(0, int))


class VoteAttack(Attack):
    """Lies in its answers. All of an attack's peers tell an asker the same."""

    identities = 1  # per attacker, in the draw of quorums
    columnwise = False  # true: a lie depends on its own column and its rival's alone, so equal ones share it

    def __init_subclass__(cls) -> None:
        """A new lie does not inherit the promise that was made of the old one."""
        super().__init_subclass__()
        nearest = next(vars(base) for base in cls.__mro__ if vars(base).keys() & {"lie", "columnwise"})
        cls.columnwise = nearest.get("columnwise", False)

    @classmethod
    def lacks(cls) -> str | None:
        return "lie" if cls.lie is VoteAttack.lie else super().lacks()

    def lie(self, intel: Intel) -> np.ndarray:
        """LIKE, DISLIKE or SILENCE for each honest peer and transaction, in `intel.liked`'s shape.

        One row serves for all peers. Each actor calls this for itself, so it must depend on `intel` alone.
        """
        raise NotImplementedError


class DagAttack(Attack, Selector):
    """Chooses parents for the attackers' blocks, as a selector does."""

    takes_workload = True  # false: it builds only the blocks that it planned
    relays_honest_blocks = True

    @cached_property
    def planned(self) -> np.ndarray:
        """The ids of the transactions in its plan."""
        return np.flatnonzero(self.context.setup.schedule.added_by == self.role.number)

    def may_approve(self, view: View, block: int) -> bool:
        """An attacker may build on its own blocks before anyone can see them."""
        return block in view or (
            0 < block < view.issuing and self.context.setup.schedule.issuer[block] == view.peer
        )

    @classmethod
    def release_time(cls, params: Any, start: float) -> float:
        """Until this time, the blocks that it planned stay hidden, but for a double spend's first side."""
        return 0.0


def like_if(condition: np.ndarray) -> np.ndarray:
    return condition.astype(np.uint8) + np.uint8(DISLIKE)
