"""What each peer of a group thinks of each transaction. Arrays have a row per peer."""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner
from nodes.setup import GENESIS, NONE

# A transaction's status at one peer. JOINED is its first round in the vote.
UNSEEN, SEEN, JOINED, VOTING, CONFIRMED, REJECTED = range(6)


class Opinions(NamedTuple):
    status: np.ndarray
    liked: np.ndarray  # until a transaction is seen, whether the peer would like it
    support: np.ndarray  # the share of the network that likes it, as the vote estimates
    decided_at: np.ndarray
    rival: np.ndarray  # per transaction: the one that cannot be liked with it, or NONE
    confirmed: np.ndarray  # counts per peer
    rejected: np.ndarray


def new_opinions(leanings: np.ndarray, rival: np.ndarray) -> Opinions:
    status = np.zeros(leanings.shape, np.uint8)
    status[:, GENESIS] = CONFIRMED
    return Opinions(
        status=status,
        liked=leanings,
        support=np.zeros(leanings.shape, np.float32),
        decided_at=np.zeros(leanings.shape),
        rival=rival,
        confirmed=np.zeros(len(leanings), np.int64),
        rejected=np.zeros(len(leanings), np.int64),
    )


@inner
def set_status(opinions: Opinions, row: int, tx: int, status: int, time: float) -> None:
    before = opinions.status[row, tx]
    opinions.confirmed[row] += int(status == CONFIRMED) - int(before == CONFIRMED)
    opinions.rejected[row] += int(status == REJECTED) - int(before == REJECTED)
    opinions.status[row, tx] = status
    opinions.decided_at[row, tx] = time


@inner
def first_sight(opinions: Opinions, row: int, tx: int, time: float) -> None:
    """A peer follows its leaning, unless it already likes the transaction's rival."""
    opinions.status[row, tx] = SEEN
    rival = opinions.rival[tx]
    if rival != NONE and opinions.status[row, rival] != UNSEEN and opinions.liked[row, rival]:
        opinions.liked[row, tx] = False
        if opinions.status[row, rival] == CONFIRMED:
            set_status(opinions, row, tx, REJECTED, time)
