"""Fast probabilistic consensus, as the IOTA Foundation's simulator runs it, and the plain majority rule."""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.compiled import kernel
from nodes.voting.protocol import MAX_QUORUM, Poll, Protocol


class Majority(Protocol):
    """Like when the round's share of likes is above the threshold. Enough equal rounds make it final."""

    class Params(Parameters):
        quorum: int = Field(21, ge=1, le=MAX_QUORUM)
        final_rounds: int = Field(10, ge=1, le=10_000)

    distinct = False
    first_thresholds = thresholds = (0.5, 0.5)

    def prepare(self) -> None:
        self._streak = self.context.per_block(np.int16)  # equal rounds in a row; below 0 for dislike

    def decide(self, poll: Poll) -> None:
        low, high = self.thresholds
        later = low + (high - low) * self.beacon(poll)
        _update(poll, self._streak, self.first_thresholds[0], later, self.params.final_rounds)


class Fpc(Majority):
    """The threshold is high in a transaction's first round, and a shared random draw after that."""

    class Params(Majority.Params):
        first_threshold: float = Field(0.666, ge=0, le=1)
        beta: float = Field(0.3, ge=0, le=0.5)  # later thresholds lie between this and 1 less this

    def prepare(self) -> None:
        super().prepare()
        self.first_thresholds = (self.params.first_threshold,) * 2
        self.thresholds = (self.params.beta, 1 - self.params.beta)


@kernel
def _update(poll: Poll, streaks: np.ndarray, first: float, later: np.ndarray, final_rounds: int) -> None:
    """The starting opinion is no part of a streak, and a round without answers does not count."""
    for row in range(len(streaks)):
        for column in range(len(later)):
            if poll.voting[row, column] and poll.answers[row, column]:
                streak = streaks[row, poll.start + column]
                share = poll.likes[row, column] / poll.answers[row, column]
                liked = share > (later[column] if streak else first)
                # The opinion differs from the streak's sign if the peer gave it up for the rival.
                unbroken = liked == poll.liked[row, column] and liked == (streak > 0)
                length = abs(streak) + 1 if unbroken else 1
                streaks[row, poll.start + column] = length if liked else -length
                poll.liked[row, column], poll.support[row, column] = liked, share
                poll.final[row, column] = length >= final_rounds
