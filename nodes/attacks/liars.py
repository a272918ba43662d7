"""Answers queries for the peers that attack the vote."""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import AlgorithmError, Context
from nodes.attacks.attack import Attack, VoteAttack
from nodes.attacks.intel import Intel
from nodes.compiled import kernel
from nodes.messages import Batch, Kind
from nodes.opinions import CONFIRMED, UNSEEN
from nodes.setup import NONE
from nodes.voting.exchange import DISLIKE, LIKE, SILENCE, Question, Sheet, write_answers
from nodes.voting.protocol import Protocol
from nodes.voting.quorums import draw_quorums


class Snapshot(NamedTuple):
    """A group's opinions at the start of a round, on the transactions that may have changed."""

    round: int
    peers: slice
    span: slice
    status: np.ndarray
    liked: np.ndarray


class Liars:
    """An attack lies in every round that begins at or after its start."""

    def __init__(self, attacks: list[Attack], protocol: Protocol, context: Context) -> None:
        self._attacks = [
            attack for attack in attacks if isinstance(attack, VoteAttack) and len(attack.role.peers)
        ]
        self._protocol = protocol
        self._context = context
        setup = context.setup
        self.published_from = 1
        self._snapshots: list[Snapshot] = []
        self._lies: dict[int, list[Sheet]] = {}
        self._in_play = slice(1, 1)
        self._lying_here = any(np.isin(attack.role.peers, context.peers).any() for attack in self._attacks)
        shape = (setup.peers if self._lying_here else 0, setup.blocks)
        self._status, self._liked = np.zeros(shape, np.uint8), np.zeros(shape, np.bool_)

    def identities(self, round: int) -> np.ndarray:
        """The peer behind each identity that a quorum may draw."""
        forged = [np.repeat(attack.role.peers, attack.identities - 1) for attack in self._active(round)]
        return np.concatenate([np.arange(self._context.setup.peers), *forged])

    def take_snapshot(self, round: int, undecided: slice) -> Snapshot | None:
        if not self._active(round + self._context.setup.snapshot_lag):
            return None
        span, self.published_from = slice(self.published_from, undecided.stop), undecided.start
        opinions, peers = self._context.views.opinions, self._context.peers
        status = opinions.status[:, span].copy()
        liked = opinions.liked[:, span] & (status != UNSEEN)
        return Snapshot(round, slice(peers.start, peers.stop), span, status, liked)

    def spy(self, snapshot: Snapshot) -> None:
        if self._lying_here:
            self._snapshots.append(snapshot)

    def intercept(self, queries: np.ndarray, question: Question) -> tuple[list[Batch], np.ndarray]:
        """The lies that answer some of these queries, and the queries that are left."""
        attacks = self._active(question.round) if self._lying_here else []
        if not attacks:
            return [], queries
        if question.round not in self._lies:
            self._lies = {question.round: self._plot(question.round, attacks)}
        liar = self._liar_of_peers(attacks)[queries["receiver"]]
        lies = [
            Batch(Kind.ANSWER, write_answers(queries.compress(liar == index)), sheet)
            for index, sheet in enumerate(self._lies[question.round])
        ]
        return lies, queries.compress(liar == NONE)

    def _active(self, round: int) -> list[VoteAttack]:
        began = (round - 1) * self._context.setup.round_time
        return [attack for attack in self._attacks if attack.role.start <= began + 1e-9]

    def _liar_of_peers(self, attacks: list[VoteAttack]) -> np.ndarray:
        liar = np.full(self._context.setup.peers, NONE, np.int8)
        for index, attack in enumerate(attacks):
            liar[attack.role.peers] = index
        return liar

    def _plot(self, round: int, attacks: list[VoteAttack]) -> list[Sheet]:
        self._read_snapshots(round - self._context.setup.snapshot_lag)
        span = self._in_play
        honest = np.flatnonzero(self._liar_of_peers(attacks) == NONE)
        sheets = [np.zeros((self._context.setup.peers, span.stop - span.start), np.uint8) for _ in attacks]
        if span.start < span.stop:
            intel = self._intel(round, honest)
            few, repeats = intel.distinct()
            for attack, votes in zip(attacks, sheets, strict=True):
                if attack.columnwise:
                    _spread(
                        np.broadcast_to(_checked_lie(attack, few), few.liked.shape).astype(np.uint8, "C"),
                        repeats,
                        honest,
                        votes,
                    )
                else:
                    votes[honest] = _checked_lie(attack, intel)
        return [Sheet(round, span.start, votes) for votes in sheets]

    def _read_snapshots(self, round: int) -> None:
        """Bring the picture of the network up to this round, and find what is still in play."""
        start, stop = self._in_play.start, self._in_play.stop
        for snapshot in sorted(self._snapshots, key=lambda snapshot: snapshot.round):
            if snapshot.round <= round:
                self._status[snapshot.peers, snapshot.span] = snapshot.status
                self._liked[snapshot.peers, snapshot.span] = snapshot.liked
                stop = max(stop, snapshot.span.stop)
        self._snapshots = [snapshot for snapshot in self._snapshots if snapshot.round > round]
        undecided = np.flatnonzero(self._status[:, start:stop].min(axis=0) < CONFIRMED)
        start = start + undecided[0] if len(undecided) else stop
        rival = self._context.setup.schedule.rival
        if start < stop:  # Keep conflicts whole.
            start, stop = start - (rival[start] == start - 1), stop + (rival[stop - 1] == stop)
        self._in_play = slice(int(start), int(stop))

    def _intel(self, round: int, honest: np.ndarray) -> Intel:
        span, protocol, schedule = self._in_play, self._protocol, self._context.setup.schedule

        def quorums() -> np.ndarray:
            row_of = np.full(self._context.setup.peers, NONE, np.int32)
            row_of[honest] = np.arange(len(honest))
            key, identities = self._context.key("quorum"), self.identities(round)
            return row_of[draw_quorums(key, round, honest, identities, protocol.quorum, protocol.distinct)]

        rival = schedule.rival[span]
        return Intel(
            round=round,
            status=self._status[honest, span],
            liked=self._liked[honest, span],
            initial_support=schedule.initial_support[span],
            rival=np.where(rival == NONE, NONE, rival - span.start),
            protocol=protocol,
            quorums=quorums,
        )


@kernel
def _spread(lies: np.ndarray, repeats: np.ndarray, peers: np.ndarray, votes: np.ndarray) -> None:
    """Write each peer's row of lies into its row of votes, with each column as often as it repeats."""
    for row, peer in enumerate(peers):
        start = 0
        for column, count in enumerate(repeats):
            votes[peer, start : start + count] = lies[row, column]
            start += count


def _checked_lie(attack: VoteAttack, intel: Intel) -> np.ndarray:
    votes = np.asarray(attack.lie(intel))
    if votes.shape not in (intel.liked.shape, intel.liked.shape[1:]):
        raise AlgorithmError(attack.lie, f"returned shape {votes.shape}, not {intel.liked.shape} or one row")
    if votes.dtype.kind not in "iu" or not ((votes == LIKE) | (votes == DISLIKE) | (votes == SILENCE)).all():
        raise AlgorithmError(attack.lie, "returned a vote that is not LIKE, DISLIKE or SILENCE")
    return votes
