"""Snowball, the binary consensus of the Avalanche family."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from nodes.algorithm import Parameters
from nodes.compiled import kernel
from nodes.voting.protocol import MAX_QUORUM, Poll, Protocol


class Snowball(Protocol):
    """A poll succeeds when `alpha` answers agree. A peer prefers the value with more successes."""

    class Params(Parameters):
        quorum: int = Field(20, ge=1, le=MAX_QUORUM)
        alpha: int = Field(15, ge=1, le=MAX_QUORUM)
        final_rounds: int = Field(20, ge=1, le=10_000)

        @model_validator(mode="after")
        def _alpha_is_a_majority(self) -> Self:
            if not self.quorum / 2 < self.alpha <= self.quorum:
                raise ValueError("alpha must be above half of quorum, and at most quorum")
            return self

    def prepare(self) -> None:
        self._lead = self.context.per_block(np.int32)  # successes for like, less those for dislike
        self._streak = self.context.per_block(np.int16)  # successes in a row; below 0 for dislike

    def decide(self, poll: Poll) -> None:
        alpha = -(-self.params.alpha * self.quorum // self.params.quorum)  # A small network keeps the ratio.
        _update(poll, self._lead, self._streak, alpha, self.params.final_rounds)


@kernel
def _update(poll: Poll, leads: np.ndarray, streaks: np.ndarray, alpha: int, final_rounds: int) -> None:
    """A failed poll resets the streak. A full streak makes its value final."""
    for row in range(len(leads)):
        for column in range(poll.voting.shape[1]):
            if poll.voting[row, column]:
                tx, likes, answers = (
                    poll.start + column,
                    int(poll.likes[row, column]),
                    int(poll.answers[row, column]),
                )
                winner = int(likes >= alpha) - int(answers >= alpha + likes)
                leads[row, tx] += winner
                streaks[row, tx] = winner + (streaks[row, tx] if streaks[row, tx] * winner > 0 else 0)
                poll.final[row, column] = abs(streaks[row, tx]) >= final_rounds
                leaning = winner if poll.final[row, column] else leads[row, tx]
                if leaning:
                    poll.liked[row, column] = leaning > 0
                poll.support[row, column] = likes / max(answers, 1)
