"""ALLC: Thompson sampling over the votes (Abo-Soliman, Shaaban and Emara, Computing 107:79, 2025).

The paper's Algorithm 1 was not available, so the rule is reconstructed from its text.
"""

import functools

import numpy as np

from nodes.compiled import inner, kernel
from nodes.draws import fold, unit
from nodes.voting.episodic import Episode, Episodic
from nodes.voting.protocol import Poll, peer_key


class Allc(Episodic):
    """Selects a transaction when a draw from Beta(likes + 1, dislikes + 1) is above a half."""

    def select(self, poll: Poll, episode: Episode) -> None:
        tails = beta_tails(self.quorum * self.params.episode_rounds)
        _sample(self.context.key("thompson"), poll, episode, self.quorum, tails)


@functools.lru_cache(maxsize=2)
def beta_tails(max_votes: int) -> np.ndarray:
    """The chance that the draw is above a half, by number of votes and by likes less dislikes.

    The middle column is a tie. Beyond the outer ones, 9 standard deviations away, it is 0 or 1.
    """
    reach = int(9 * np.sqrt(max_votes + 1)) + 2
    tails = np.empty((max_votes + 1, 2 * reach + 1))
    tails[:] = (np.sign(np.arange(-reach, reach + 1)) + 1) / 2
    for votes in range(1, max_votes + 1):
        # The chance equals that of at most `likes` heads in `votes` + 1 tosses: Pascal's rule applies.
        tails[votes, 1:-1] = (tails[votes - 1, :-2] + tails[votes - 1, 2:]) / 2
    return tails


@kernel
def _sample(key: int, poll: Poll, episode: Episode, imagined: int, tails: np.ndarray) -> None:
    """Only the comparison with a half matters, so one even draw against the tail is exact."""
    for row in range(len(poll.voting)):
        _sample_row(peer_key(key, poll, row), poll, episode, row, imagined, tails)


@inner
def _sample_row(key: int, poll: Poll, episode: Episode, row: int, imagined: int, tails: np.ndarray) -> None:
    likes, answers, imagined_likes = episode.likes[row], episode.answers[row], episode.imagined_likes[row]
    selected = poll.selected[row]
    reach = tails.shape[1] // 2
    for column in range(len(selected)):
        votes = answers[column] + imagined
        margin = 2 * (np.int64(likes[column]) + imagined_likes[column]) - votes
        chance = tails[np.uint64(votes), np.uint64(reach + min(max(margin, -reach), reach))]
        selected[column] = chance == 1 or unit(fold(key, poll.start + column)) < chance
