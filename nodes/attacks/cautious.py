"""Attackers that never contradict themselves within a round.

The first two follow the IOTA Foundation's FPC simulator; the ALLC paper's own table was not available.
"""

import numpy as np

from nodes.attacks.attack import VoteAttack, like_if
from nodes.attacks.intel import Intel
from nodes.voting.exchange import SILENCE


class OpposeInitial(VoteAttack):
    """The opposite of the honest majority at the start, for ever. Dislike on a tie."""

    columnwise = True

    def lie(self, intel: Intel) -> np.ndarray:
        return like_if(intel.initial_support < 0.5)


class OpposeMajority(VoteAttack):
    """The opinion of the honest minority after the last round. Dislike on a tie."""

    columnwise = True

    def lie(self, intel: Intel) -> np.ndarray:
        return like_if(intel.support < 0.5)


class Silent(OpposeMajority):
    """Back the minority's opinion to the peers that hold it, and tell the others nothing."""

    columnwise = True

    def lie(self, intel: Intel) -> np.ndarray:
        minority = super().lie(intel)
        return np.where(like_if(intel.liked) == minority, minority, SILENCE)
