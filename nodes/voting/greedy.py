"""The greedy bandits that the ALLC paper compares with, in ALLC's episodes."""

from pydantic import Field

from nodes.compiled import kernel
from nodes.draws import fold, unit
from nodes.voting.episodic import Episode, Episodic
from nodes.voting.protocol import Poll, peer_key


class Greedy(Episodic):
    """Selects a transaction when the mean of its votes, the prior's included, is above a half."""

    def select(self, poll: Poll, episode: Episode) -> None:
        poll.selected[:] = 2 * (episode.likes + episode.imagined_likes) > episode.answers + self.quorum


class EpsilonGreedy(Greedy):
    """As greedy, but with probability `epsilon` a coin decides."""

    class Params(Episodic.Params):
        epsilon: float = Field(0.05, ge=0, le=1)

    def select(self, poll: Poll, episode: Episode) -> None:
        super().select(poll, episode)
        _toss(self.context.key("epsilon"), poll, self.params.epsilon)


@kernel
def _toss(key: int, poll: Poll, epsilon: float) -> None:
    for row, selected in enumerate(poll.selected):
        own = peer_key(key, poll, row)
        for column in range(len(selected)):
            draw = unit(fold(own, poll.start + column))
            if draw < epsilon:
                selected[column] = draw < epsilon / 2
