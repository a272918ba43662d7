"""Runs a protocol for a group: opens a round, asks, answers, counts, and carries out the decisions."""

import numpy as np

from nodes.algorithm import Context
from nodes.compiled import inner, kernel
from nodes.messages import Batch, Kind
from nodes.opinions import CONFIRMED, JOINED, REJECTED, SEEN, UNSEEN, VOTING, Opinions, set_status
from nodes.setup import NONE
from nodes.tangle.views import restore_tips
from nodes.voting.exchange import Question, fill_honestly, write_answers, write_queries
from nodes.voting.protocol import Poll, Protocol
from nodes.voting.quorums import draw_quorums
from nodes.voting.sheets import PackedSheet, Sheet


class Voter:
    def __init__(self, protocol: Protocol, context: Context) -> None:
        self._protocol = protocol
        self._context = context
        self._opinions = context.views.opinions
        self._quorum_key = context.key("quorum")
        self._counted = context.setup.honestly_issued()
        self._poll: Poll
        self._filled: np.ndarray  # per peer, the places in this round's quorum that have answered
        self.undecided = slice(1, 1)  # outside it, no peer of the group holds anything pending

    def open_round(self, round: int, now: float, identities: np.ndarray, up: np.ndarray) -> list[Batch]:
        """A peer that is not `up` for the whole round drops out of the vote, and must join it anew."""
        protocol, first_peer = self._protocol, self._context.peers.start
        stop = self._context.views.newest.max() + 1
        pending = np.zeros(len(self._context.peers), np.int64)
        floor, start, end = _admit(
            self._opinions, self.undecided.start, stop, protocol.admits(round), up, pending
        )
        self.undecided = slice(floor, stop)
        if round > 1 and not protocol.admits(round):  # The columns stay put until the next admission.
            start, end = self._poll.start, self._poll.span.stop
        self._poll = _new_poll(self._opinions, round, first_peer, slice(start, end))
        if start == end or not protocol.asks(round):
            return []
        self._filled = np.zeros((len(pending), protocol.quorum), np.bool_)
        rows = np.flatnonzero(pending)
        askers = rows + first_peer
        quorums = draw_quorums(
            self._quorum_key, round, askers, identities, protocol.quorum, protocol.distinct
        )
        return [
            Batch(Kind.QUERY, write_queries(askers, quorums, pending[rows], now), Question(round, start, end))
        ]

    def answer(self, queries: np.ndarray, question: Question) -> Batch:
        answers = write_answers(queries)
        votes = fill_honestly(self._context.views, question, answers)
        return Batch(Kind.ANSWER, answers, Sheet(question.round, question.start, votes).for_counting())

    def hear(self, answers: np.ndarray, sheet: Sheet | PackedSheet) -> None:
        if sheet.round == self._poll.round:
            sheet.tally(answers, self._poll, self._filled)

    def close_round(self, now: float) -> np.ndarray:
        """Decide, and return each peer's reward for the round."""
        poll = self._poll
        reward = np.zeros(len(self._context.peers), np.int64)
        if poll.voting.size:
            if self._context.setup.peers > 1:
                self._protocol.decide(poll)
            else:
                poll.final[:] = True  # A lone peer has no one to ask.
            # A column more on each side, as a rival that has not joined the vote may lose its like too.
            start = max(poll.start - 1, 1)
            stop = start if self._context.setup.preloaded else poll.span.stop + 1
            liked_before = self._opinions.liked[:, start:stop].copy()
            _carry_out(self._opinions, poll, now, self._counted, reward)
            restore_tips(self._context.views, start, liked_before)
        return reward


@kernel
def _admit(
    opinions: Opinions, floor: int, stop: int, admits: bool, up: np.ndarray, pending: np.ndarray
) -> tuple[int, int, int]:
    """Move transactions into the vote and count them per peer.

    Returns the first transaction that some peer has not decided, and the range of those in the vote.
    """
    undecided = np.zeros(stop - floor, np.bool_)
    voting = np.zeros(stop - floor, np.bool_)
    for row in range(len(pending)):
        if not up[row]:
            _withdraw(opinions.status[row, floor:stop])
        pending[row] = _admit_row(opinions.status[row, floor:stop], admits and up[row], undecided, voting)
    first = floor + (int(np.argmax(undecided)) if undecided.any() else len(undecided))
    columns = np.flatnonzero(voting)
    if len(columns) == 0:
        return first, first, first
    return first, floor + columns[0], floor + columns[-1] + 1


@inner
def _withdraw(status: np.ndarray) -> None:
    for column in range(len(status)):
        if status[column] == JOINED or status[column] == VOTING:
            status[column] = SEEN


@inner
def _admit_row(status: np.ndarray, admits: bool, undecided: np.ndarray, voting: np.ndarray) -> int:
    count = 0
    for column in range(len(status)):
        now = status[column] + ((status[column] == JOINED) | (admits & (status[column] == SEEN)))
        status[column] = now
        in_vote = (now == JOINED) | (now == VOTING)
        undecided[column] |= now < CONFIRMED
        voting[column] |= in_vote
        count += in_vote
    return count


def _new_poll(opinions: Opinions, round: int, first_peer: int, span: slice) -> Poll:
    status = opinions.status[:, span]
    fresh = status == JOINED
    np.copyto(opinions.support[:, span], opinions.liked[:, span], where=fresh)  # until there are answers
    return Poll(
        round=round,
        first_peer=first_peer,
        start=span.start,
        voting=fresh | (status == VOTING),
        fresh=fresh,
        likes=np.zeros(status.shape, np.uint16),
        answers=np.zeros(status.shape, np.uint16),
        liked=opinions.liked[:, span].copy(),
        support=opinions.support[:, span].copy(),
        final=np.zeros(status.shape, np.bool_),
        selected=np.zeros(status.shape, np.bool_),
    )


@kernel
def _carry_out(opinions: Opinions, poll: Poll, now: float, counted: np.ndarray, reward: np.ndarray) -> None:
    span = slice(poll.start, poll.start + poll.voting.shape[1])
    contested = np.flatnonzero(opinions.rival[span] != NONE)
    for row in range(len(reward)):
        _keep_one_side(opinions, poll, row, contested)
        reward[row] = _adopt(opinions, poll, row, span, counted[span])
        if poll.final[row].any():
            _finalise(opinions, poll, row, now)


@inner
def _keep_one_side(opinions: Opinions, poll: Poll, row: int, contested: np.ndarray) -> None:
    """Where a peer would like both sides of a conflict, take the weaker claim back."""
    for column in contested:
        tx = poll.start + column
        rival = opinions.rival[tx]
        if (
            not (poll.voting[row, column] and poll.liked[row, column])
            or opinions.status[row, rival] == UNSEEN
        ):
            continue
        other = rival - poll.start
        if 0 <= other < poll.voting.shape[1] and poll.voting[row, other]:
            if poll.liked[row, other]:
                loser = (
                    other
                    if _claim(opinions, poll, row, column) > _claim(opinions, poll, row, other)
                    else column
                )
                poll.liked[row, loser] = poll.final[row, loser] = False
        else:
            opinions.liked[row, rival] = False  # It has not joined the vote, so it has no claim.


@inner
def _claim(opinions: Opinions, poll: Poll, row: int, column: int) -> tuple[int, float, int, int]:
    held = opinions.liked[row, poll.start + column]
    return int(poll.final[row, column]), poll.support[row, column], int(held), -column


@inner
def _adopt(opinions: Opinions, poll: Poll, row: int, span: slice, counted: np.ndarray) -> int:
    liked, support = opinions.liked[row, span], opinions.support[row, span]
    voting, new_liked, new_support = poll.voting[row], poll.liked[row], poll.support[row]
    likes, selected = poll.likes[row], poll.selected[row]
    reward = 0
    for column in range(len(voting)):
        liked[column] = (voting[column] & new_liked[column]) | (~voting[column] & liked[column])
    for column in range(len(voting)):
        support[column] = new_support[column] if voting[column] else support[column]
    for column in range(len(voting)):
        reward += likes[column] * (voting[column] & selected[column] & counted[column])
    return reward


@inner
def _finalise(opinions: Opinions, poll: Poll, row: int, now: float) -> None:
    for column in range(poll.voting.shape[1]):
        if poll.voting[row, column] and poll.final[row, column]:
            tx = poll.start + column
            liked, rival = poll.liked[row, column], opinions.rival[tx]
            set_status(opinions, row, tx, CONFIRMED if liked else REJECTED, now)
            if liked and rival != NONE and UNSEEN < opinions.status[row, rival] < CONFIRMED:
                set_status(opinions, row, rival, REJECTED, now)
