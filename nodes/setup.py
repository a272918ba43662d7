"""What a group of peers is told before a run. It is the same for every group."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from nodes.faults import Faults

GENESIS = 0
NONE = -1
MAX_TRANSACTIONS = 10_000_000  # of each kind, and from each attack


class Nature(IntEnum):
    VALID = 0
    INVALID = 1
    DOUBLE_SPEND = 2


class Schedule(NamedTuple):
    """The transactions of a run. A block's id is its index here, and ids rise with time.

    Entry 0 is genesis. The two sides of a conflict are neighbours.
    """

    time: np.ndarray
    issuer: np.ndarray  # NONE for genesis and for what is preloaded
    nature: np.ndarray
    rival: np.ndarray  # the other side of a conflict, or NONE
    added_by: np.ndarray  # the attack that added it to the workload, or NONE
    initial_support: np.ndarray  # share of honest peers that start out liking it; NaN: the first seen


class Role(NamedTuple):
    """An attack, the peers that run it, and when they begin."""

    number: int
    build: Callable[..., Any]
    peers: np.ndarray
    start: float


@dataclass(frozen=True)
class Setup:
    seed: int
    peers: int
    neighbour_starts: np.ndarray  # peer p's neighbours lie between entries p and p + 1
    neighbours: np.ndarray
    lossy: bool
    faults: Faults
    schedule: Schedule
    preloaded: bool
    issue_delay: float
    delay: float  # about the longest that a block takes to reach a peer
    round_time: float
    protocol: Callable[..., Any]
    votes: bool  # whether the protocol has a vote
    selector: Callable[..., Any]
    parents: int
    max_parents: int  # a selector may add some of its own
    lazy_after: float
    roles: tuple[Role, ...]
    in_step: bool  # whether all groups close each round together, and stop together

    @property
    def snapshot_lag(self) -> int:
        """Rounds by which an omniscient attacker's knowledge trails."""
        return 0 if self.in_step else 1

    @property
    def blocks(self) -> int:
        return len(self.schedule.time)

    def role_of_peers(self) -> np.ndarray:
        """Per peer, the index of its attack or NONE."""
        roles = np.full(self.peers, NONE)
        for role in self.roles:
            roles[role.peers] = role.number
        return roles

    def measured_peers(self) -> np.ndarray:
        """Per peer, whether it is never given an attack and never crashes for good."""
        return (self.role_of_peers() == NONE) & ~self.faults.gone()

    def honestly_issued(self) -> np.ndarray:
        """Per block, whether it comes from no attacker."""
        issuer = self.schedule.issuer
        return (issuer == NONE) | (self.role_of_peers()[issuer] == NONE)
