"""This project's repair of ALLC, which forks near an even split.

A random threshold, which attackers learn too late, keeps them from holding the peers apart. A gate on
the real votes keeps a peer from deciding until the network has come together.
"""

import numpy as np
from pydantic import Field

from nodes.voting.allc import Allc
from nodes.voting.episodic import Episode
from nodes.voting.protocol import Poll


class Guarded(Allc):
    class Params(Allc.Params):
        # Thresholds lie between this and 1 less this. With FPC's 0.3, a few high ones in a row let a fifth
        # of attackers topple a unanimous network, now and then just after some peers have confirmed.
        beta: float = Field(0.35, ge=0, le=0.5)
        gate: float = Field(0.72, gt=0.5, le=1)  # the share of answers on one side that an episode needs
        gate_episodes: int = Field(2, ge=1, le=100)
        turnout: float = Field(2 / 3, ge=0, le=1)  # the share of its queries that must have been answered

    def prepare(self) -> None:
        super().prepare()
        self.first_thresholds = self.thresholds = (self.params.beta, 1 - self.params.beta)
        self._streak = self.context.per_block(np.int8)  # episodes in a row past the gate; below 0 for dislike

    def follow(self, poll: Poll, episode: Episode) -> None:
        """The opinion follows this round's share of likes. With no answers it stays."""
        low, high = self.thresholds
        threshold = (low + (high - low) * self.beacon(poll)).astype(np.float32)
        answered = poll.answers > 0
        np.divide(poll.likes, poll.answers, out=poll.support, where=answered, dtype=np.float32)
        np.copyto(poll.liked, poll.support > threshold, where=answered)

    def conclude(self, poll: Poll, episode: Episode) -> None:
        params, streak = self.params, self._streak[:, poll.span]
        queries = self.quorum * (params.episode_rounds - 1)
        counts = poll.voting & (episode.answers >= max(params.turnout * queries - 1e-9, 1))
        needed = params.gate * episode.answers - 1e-9
        liking = counts & (episode.likes >= needed)
        disliking = counts & (episode.answers - episode.likes >= needed)
        longer = np.clip(np.where(liking, streak, -streak), 0, params.gate_episodes - 1) + 1
        np.copyto(streak, longer * liking - longer * disliking, where=poll.voting)
        confirm = (streak == params.gate_episodes) & self.heavy(poll)
        self.settle(poll, confirm, reject=streak == -params.gate_episodes)
