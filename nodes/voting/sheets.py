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

    def packed(self, answers: np.ndarray) -> PackedSheet:
        """The part that these answers need. Their rows are numbered anew."""
        votes = _rows_of(answers, self.votes)
        return PackedSheet.of(self.round, self.start + np.arange(votes.shape[1] + 1), votes)

    def for_counting(self) -> Sheet | PackedSheet:
        if (width := self.votes.shape[1]) < _LONG_RUN:
            return self
        runs = Runs.of([self.votes], slice(0, width))
        if not _are_long(runs):
            return self
        return PackedSheet(self.round, Runs(self.start + runs.edges), runs.squeeze(self.votes))

    def tally(self, answers: np.ndarray, poll: Poll, filled: np.ndarray) -> None:
        """Add each answer's votes to its receiver's counts, once for each place in its quorum."""
        _tally(answers, self.votes, np.array([self.start, self.start + self.votes.shape[1]]), poll, filled)


class PackedSheet(NamedTuple):
    """Has a column per run."""

    round: int
    runs: Runs
    votes: np.ndarray

    @classmethod
    def of(cls, round: int, edges: np.ndarray, votes: np.ndarray) -> PackedSheet:
        """From votes with a column between each two edges."""
        runs = Runs.of([votes], slice(0, votes.shape[1]))
        return cls(round, Runs(edges[runs.edges]), runs.squeeze(votes))

    def packed(self, answers: np.ndarray) -> PackedSheet:
        return self._replace(votes=_rows_of(answers, self.votes))

    def for_counting(self) -> Sheet | PackedSheet:
        if _are_long(self.runs):
            return self
        return Sheet(self.round, int(self.runs.edges[0]), self.runs.spread(self.votes))

    def tally(self, answers: np.ndarray, poll: Poll, filled: np.ndarray) -> None:
        _tally(answers, self.votes, self.runs.edges, poll, filled)


def _are_long(runs: Runs) -> bool:
    return runs.width >= _LONG_RUN * len(runs.firsts)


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
def _tally(answers: np.ndarray, votes: np.ndarray, edges: np.ndarray, poll: Poll, filled: np.ndarray) -> None:
    """One kernel serves both forms, as a rehearsal is too small to have long runs."""
    start, stop = edges[0], edges[-1]
    low, high = max(poll.start, start), min(poll.start + poll.likes.shape[1], stop)
    if votes.shape[1] < stop - start:
        _tally_runs(answers, votes, edges, poll, filled)
    elif low < high:
        columns, target = slice(low - start, high - start), low - poll.start
        _add_answers(answers, votes, columns, target, poll.first_peer, poll.likes, poll.answers, filled)


@kernel
def _tally_runs(
    answers: np.ndarray, votes: np.ndarray, edges: np.ndarray, poll: Poll, filled: np.ndarray
) -> None:
    """Count by run first, so that a peer's counts are passed over once, however many answers it gets."""
    shape = len(filled), votes.shape[1]
    likes, heard = np.zeros(shape, np.uint16), np.zeros(shape, np.uint16)
    _add_answers(answers, votes, slice(0, shape[1]), 0, poll.first_peer, likes, heard, filled)
    edges = np.clip(edges - poll.start, 0, poll.likes.shape[1])
    for row in range(len(filled)):
        _add_runs(likes[row], edges, poll.likes[row])
        _add_runs(heard[row], edges, poll.answers[row])


@inner
def _add_answers(
    answers: np.ndarray,
    votes: np.ndarray,
    columns: slice,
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
            add_votes(votes[answer.row, columns], likes[row, target:], heard[row, target:])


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
