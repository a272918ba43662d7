"""The votes in a batch of answers, and how they are counted. Answers that say the same share a row."""

from typing import NamedTuple

import numpy as np

from nodes.columns import Runs
from nodes.compiled import inner, kernel
from nodes.voting.protocol import Poll

_LONG_RUN = 32  # columns; shorter runs are counted faster when written out


class Sheet(NamedTuple):
    """Has a column per transaction, from `start`."""

    round: int
    start: int
    votes: np.ndarray

    def packed(self, answers: np.ndarray) -> "PackedSheet":
        """The part that these answers need. Their rows are numbered anew."""
        votes = _rows_of(answers, self.votes)
        return PackedSheet.of(self.round, self.start + np.arange(votes.shape[1] + 1), votes)

    def tally(self, answers: np.ndarray, poll: Poll, filled: np.ndarray) -> None:
        """Add each answer's votes to its receiver's counts, once for each place in its quorum."""
        low, high = max(poll.start, self.start), min(poll.span.stop, self.start + self.votes.shape[1])
        if low < high:
            _tally(answers, self.votes, low - self.start, high - self.start, low - poll.start, poll, filled)


class PackedSheet(NamedTuple):
    """Has a column per run."""

    round: int
    runs: Runs
    votes: np.ndarray

    @classmethod
    def of(cls, round: int, edges: np.ndarray, votes: np.ndarray) -> "PackedSheet":
        """From votes with a column between each two edges."""
        runs = Runs.of([votes], slice(0, votes.shape[1]))
        return cls(round, Runs(edges[runs.edges]), runs.squeeze(votes))

    def packed(self, answers: np.ndarray) -> "PackedSheet":
        return self._replace(votes=_rows_of(answers, self.votes))

    def for_counting(self) -> "Sheet | PackedSheet":
        if self.runs.width >= _LONG_RUN * len(self.runs.firsts):
            return self
        return Sheet(self.round, int(self.runs.edges[0]), self.runs.spread(self.votes))

    def tally(self, answers: np.ndarray, poll: Poll, filled: np.ndarray) -> None:
        _tally_runs(answers, self.votes, self.runs.edges, poll, filled)


@kernel
def _rows_of(answers: np.ndarray, votes: np.ndarray) -> np.ndarray:
    used = np.zeros(len(votes), np.bool_)
    for answer in answers:
        used[answer.row] = True
    if used.all():
        return votes
    places = np.cumsum(used) - 1
    for answer in answers:
        answer.row = places[answer.row]
    return votes[used]


@kernel
def _tally(
    answers: np.ndarray, votes: np.ndarray, start: int, stop: int, target: int, poll: Poll, filled: np.ndarray
) -> None:
    _add_answers(answers, votes, start, stop, target, poll.first_peer, poll.likes, poll.answers, filled)


@kernel
def _tally_runs(
    answers: np.ndarray, votes: np.ndarray, edges: np.ndarray, poll: Poll, filled: np.ndarray
) -> None:
    """Count by run first, so that a peer's counts are passed over once, however many answers it gets."""
    shape = len(filled), votes.shape[1]
    likes, heard = np.zeros(shape, np.uint16), np.zeros(shape, np.uint16)
    _add_answers(answers, votes, 0, shape[1], 0, poll.first_peer, likes, heard, filled)
    edges = np.clip(edges - poll.start, 0, poll.likes.shape[1])
    for row in range(len(filled)):
        _add_runs(likes[row], edges, poll.likes[row])
        _add_runs(heard[row], edges, poll.answers[row])


@inner
def _add_answers(
    answers: np.ndarray,
    votes: np.ndarray,
    start: int,
    stop: int,
    target: int,
    first_peer: int,
    likes: np.ndarray,
    heard: np.ndarray,
    filled: np.ndarray,
) -> None:
    for answer in answers:
        row = answer.receiver - first_peer
        if not filled[row, answer.subject]:
            filled[row, answer.subject] = True
            add_votes(votes[answer.row, start:stop], likes[row, target:], heard[row, target:])


@inner
def add_votes(votes: np.ndarray, likes: np.ndarray, heard: np.ndarray) -> None:
    for column in range(len(votes)):
        likes[column] += votes[column] & 1
        heard[column] += votes[column] >> 1


@inner
def _add_runs(counts: np.ndarray, edges: np.ndarray, totals: np.ndarray) -> None:
    for run, count in enumerate(counts):
        if count:
            for column in range(np.uint64(edges[run]), np.uint64(edges[run + 1])):
                totals[column] += count
