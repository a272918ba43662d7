"""An attack on the rule that confirms: get a few peers to commit, then turn the rest the other way."""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.attacks.attack import VoteAttack, like_if
from nodes.attacks.intel import Intel
from nodes.opinions import CONFIRMED
from nodes.setup import NONE


class Ambush(VoteAttack):
    """Hold the bait's support just above a half, while the victims hear nothing but likes for it.

    The bait is an uncontested transaction, or the side of a conflict that starts out ahead. Once a
    victim has confirmed it, everyone is told the opposite.
    """

    columnwise = True

    class Params(Parameters):
        victims: float = Field(0.1, gt=0, lt=1)  # share of the honest peers
        hold: float = Field(0.57, gt=0, lt=1)  # the support to aim for

    def lie(self, intel: Intel) -> np.ndarray:
        columns = np.arange(len(intel.rival))
        other = np.where(intel.rival == NONE, columns, intel.rival)
        start = np.nan_to_num(intel.initial_support, nan=0.5)
        is_bait = (start > start[other]) | ((start == start[other]) & (columns <= other))
        victims = max(int(self.params.victims * len(intel.liked)), 1)
        sprung = (intel.status[:victims] == CONFIRMED).any(axis=0)
        push = self._hold(intel, victims) & ~sprung
        return like_if(np.where(is_bait, push, ~push[:, other]))

    def _hold(self, intel: Intel, victims: int) -> np.ndarray:
        """Whom to give likes, so that the share of peers that hear a majority of them is `hold`."""
        likes, answers, lies = intel.heard
        margin = 2 * likes.astype(np.int16) - answers.astype(np.int16)
        lies = lies.astype(np.int16)[:, None]
        push = np.zeros(margin.shape, np.bool_)
        push[:victims] = True
        certain = np.where(push, margin + lies, margin - lies) > 0
        swayed = ~certain & (margin + lies > 0)
        # Peers that like it already come first, so that the same ones are held from round to round.
        wanted = self.params.hold * len(margin) - certain.sum(axis=0)
        for willing in (swayed & intel.liked, swayed & ~intel.liked):
            push |= willing & (willing.cumsum(axis=0, dtype=np.int32) <= wanted)
            wanted = wanted - willing.sum(axis=0)
        return push
