"""A voting protocol: follow the majority, and decide after a few rounds of a clear one.

tanglebed run --set voting.protocol=examples/supermajority.py:Supermajority
"""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.voting.protocol import Poll, Protocol


class Supermajority(Protocol):
    class Params(Parameters):
        quorum: int = Field(40, ge=1, le=1000)
        clear: float = Field(0.65, gt=0.5, le=1)  # the share of answers that makes a clear majority
        rounds: int = Field(5, ge=1, le=1000)

    def prepare(self) -> None:
        self.streak = self.context.per_block(np.int16)

    def decide(self, poll: Poll) -> None:
        share = poll.likes / np.maximum(poll.answers, 1)
        heard = poll.voting & (poll.answers > self.quorum / 2)
        liked = np.where(heard, share > 0.5, poll.liked)
        clear = heard & (np.maximum(share, 1 - share) >= self.params.clear)
        streak = self.streak[:, poll.span]
        streak[:] = clear * (1 + streak * (liked == poll.liked))
        poll.liked[:], poll.support[:] = liked, share
        poll.final[:] = streak >= self.params.rounds
