"""The interface of a voting protocol."""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import Algorithm
from nodes.compiled import inner, kernel
from nodes.draws import fold, unit
from nodes.setup import NONE

MAX_QUORUM = 1000


class Poll(NamedTuple):
    """One round of votes. Arrays have a row per peer and a column per transaction from `start` on.

    Only cells that are `voting` count. If a peer ends up liking both sides of a conflict, it keeps
    the final one, else the one with more support, else the one that it liked before.
    """

    round: int
    first_peer: int
    start: int
    voting: np.ndarray
    fresh: np.ndarray  # the transaction's first round at this peer
    likes: np.ndarray
    answers: np.ndarray  # likes and dislikes; silence and "never seen it" are not counted
    # The protocol writes the rest.
    liked: np.ndarray  # the opinion with which the peer answers from now on
    support: np.ndarray  # its estimate of the share of peers that like the transaction
    final: np.ndarray  # confirm it if liked, reject it if not
    selected: np.ndarray  # earns this round's likes as reward, for the health metric

    @property
    def span(self) -> slice:
        """The columns of a `context.per_block` array that this poll covers."""
        return slice(self.start, self.start + self.voting.shape[1])


class Protocol(Algorithm):
    """Turns each round's votes into opinions and decisions."""

    votes = True
    distinct = True  # whether a quorum is drawn without replacement
    # Where the share of likes that sways a peer may lie, in a transaction's first round and after.
    first_thresholds = (0.3, 0.7)
    thresholds = (0.3, 0.7)
    rewards = False  # whether it marks transactions as `selected`
    weights: np.ndarray | None = None  # per peer and block, for the results

    @classmethod
    def lacks(cls) -> str | None:
        if cls.votes and "quorum" not in cls.Params.model_fields and cls.quorum is Protocol.quorum:
            return "quorum in its Params"
        return "decide" if cls.votes and cls.decide is Protocol.decide else None

    @property
    def quorum(self) -> int:
        others = self.context.setup.peers - 1
        return min(self.params.quorum, others) if self.distinct or not others else self.params.quorum

    def admits(self, round: int) -> bool:
        """Whether transactions seen so far join the vote in this round. Rounds count from 1."""
        return True

    def asks(self, round: int) -> bool:
        return True

    def decide(self, poll: Poll) -> None:
        raise NotImplementedError

    def beacon(self, poll: Poll) -> np.ndarray:
        """Per column, a draw from [0, 1) that all peers share, and both sides of a conflict."""
        span = poll.span
        rival = self.context.setup.schedule.rival
        return _beacon(self.context.key("beacon"), poll.round, span.start, span.stop, rival)


@kernel
def _beacon(key: int, round: int, start: int, stop: int, rival: np.ndarray) -> np.ndarray:
    draws = np.empty(stop - start)
    for tx in range(start, stop):
        conflict = tx if rival[tx] == NONE else min(tx, rival[tx])
        draws[tx - start] = unit(fold(fold(key, round), conflict))
    return draws


@inner
def peer_key(key: int, poll: Poll, row: int) -> int:
    """A key for one peer's private draws in this round."""
    return fold(fold(key, poll.round), poll.first_peer + row)
