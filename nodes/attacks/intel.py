"""What an omniscient attacker knows in one round: the one exception to a peer's privacy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodes.compiled import kernel
from nodes.opinions import CONFIRMED, JOINED, UNSEEN, VOTING
from nodes.setup import NONE
from nodes.voting.exchange import honest_votes
from nodes.voting.protocol import Protocol
from nodes.voting.sheets import add_votes


@dataclass(frozen=True)
class Intel:
    """Arrays have a row per peer that votes honestly and a column per transaction in play."""

    round: int
    status: np.ndarray
    liked: np.ndarray
    initial_support: np.ndarray  # per column; NaN where each peer likes the side that it sees first
    rival: np.ndarray  # per column, the other side's column or NONE
    protocol: Protocol
    quorums: Callable[[], np.ndarray]  # the rows that each row asks in this round, NONE for a liar

    @cached_property
    def support(self) -> np.ndarray:
        """Per column, the share of likes among the honest peers that have seen it."""
        return self.liked.sum(axis=0) / np.maximum((self.status != UNSEEN).sum(axis=0), 1)

    @cached_property
    def heard(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each peer is about to get, if nothing is lost: honest likes, honest answers, and lies."""
        return _overhear(self.status, self.liked, self.quorums())

    @cached_property
    def share(self) -> np.ndarray:
        """The share of likes among each peer's honest answers, or its final value once it has decided."""
        likes, answers, _ = self.heard
        return _share(likes, answers, self.status, self.liked)

    @cached_property
    def thresholds(self) -> tuple[np.ndarray, np.ndarray]:
        """Per column, the lowest and highest threshold that the protocol may use in this round."""
        first = (self.status == JOINED).sum(axis=0) > (self.status >= VOTING).sum(axis=0)
        ranges = np.where(first[:, None], self.protocol.first_thresholds, self.protocol.thresholds)
        return ranges[:, 0].copy(), ranges[:, 1].copy()


@kernel
def _overhear(
    status: np.ndarray, liked: np.ndarray, quorums: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    votes = np.empty(status.shape, np.uint8)
    honest_votes(status.ravel(), liked.ravel(), votes.ravel())
    likes, answers = np.zeros(status.shape, np.uint16), np.zeros(status.shape, np.uint16)
    lies = np.zeros(len(status), np.int64)
    for row in range(len(status)):
        for asked in quorums[row]:
            if asked == NONE:
                lies[row] += 1
            else:
                add_votes(votes[asked], likes[row], answers[row])
    return likes, answers, lies


@kernel
def _share(likes: np.ndarray, answers: np.ndarray, status: np.ndarray, liked: np.ndarray) -> np.ndarray:
    share = np.empty(likes.shape)
    for row in range(likes.shape[0]):
        for column in range(likes.shape[1]):
            heard = likes[row, column] / max(answers[row, column], 1)
            share[row, column] = liked[row, column] if status[row, column] >= CONFIRMED else heard
    return share
