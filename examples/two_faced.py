"""An attack on the vote, with Numba: tell half of the peers one thing and half the other.

tanglebed run allc-fork --set attacks.0.strategy=examples/two_faced.py:TwoFaced
"""

import numba
import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.attacks.attack import VoteAttack
from nodes.attacks.intel import Intel
from nodes.setup import NONE
from nodes.voting.exchange import DISLIKE, LIKE


class TwoFaced(VoteAttack):
    class Params(Parameters):
        camp: float = Field(
            0.5, ge=0, le=1
        )  # the share of peers that are told to like a conflict's first side

    def lie(self, intel: Intel) -> np.ndarray:
        return _divide(len(intel.liked), intel.rival, self.params.camp)


@numba.njit(cache=True)
def _divide(peers: int, rival: np.ndarray, camp: float) -> np.ndarray:
    votes = np.empty((peers, len(rival)), np.uint8)
    for peer in range(peers):
        for column in range(len(rival)):
            first_side = rival[column] == NONE or column < rival[column]
            votes[peer, column] = LIKE if first_side == (peer < camp * peers) else DISLIKE
    return votes
