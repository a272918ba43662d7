"""The upper confidence bound that the ALLC paper compares with, in ALLC's episodes."""

import numpy as np

from nodes.voting.episodic import Episode, Episodic
from nodes.voting.protocol import Poll


class Ucb(Episodic):
    """Selects when mean + sqrt(4 ln t / n) is above a half, with n votes in round t of the episode."""

    def select(self, poll: Poll, episode: Episode) -> None:
        step = self.step_of(poll.round)
        votes = self.quorum + np.arange(step * self.quorum)
        least_likes = np.floor(votes / 2 - np.sqrt(4 * np.log(step) * votes)).astype(np.int16) + 1
        poll.selected[:] = episode.likes + episode.imagined_likes >= least_likes[episode.answers]
