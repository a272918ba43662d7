"""Answers queries for the peers that attack the vote."""

import numpy as np

from nodes.algorithm import AlgorithmError, Context
from nodes.attacks.attack import Attack, VoteAttack
from nodes.attacks.intel import Intel
from nodes.attacks.picture import Picture, Snapshot
from nodes.columns import Runs
from nodes.messages import Batch, Kind
from nodes.setup import NONE
from nodes.voting.exchange import DISLIKE, LIKE, SILENCE, Question, write_answers
from nodes.voting.protocol import Protocol
from nodes.voting.quorums import draw_quorums
from nodes.voting.sheets import PackedSheet, Sheet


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
        self._lies: dict[int, list[Sheet | PackedSheet]] = {}
        self._picture = Picture(setup.peers, setup.schedule.rival)
        self._lying_here = any(np.isin(attack.role.peers, context.peers).any() for attack in self._attacks)

    def identities(self, round: int) -> np.ndarray:
        """The peer behind each identity that a quorum may draw."""
        forged = [np.repeat(attack.role.peers, attack.identities - 1) for attack in self._active(round)]
        return np.concatenate([np.arange(self._context.setup.peers), *forged])

    def take_snapshot(self, round: int, undecided: slice) -> Snapshot | None:
        if not self._active(round + self._context.setup.snapshot_lag):
            return None
        span, self.published_from = slice(self.published_from, undecided.stop), undecided.start
        return Snapshot.of(round, self._context.peers, self._context.views.opinions, span)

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

    def _plot(self, round: int, attacks: list[VoteAttack]) -> list[Sheet | PackedSheet]:
        self._read_snapshots(round - self._context.setup.snapshot_lag)
        honest = np.flatnonzero(self._liar_of_peers(attacks) == NONE)
        return [self._sheet(round, attack, honest) for attack in attacks]

    def _sheet(self, round: int, attack: VoteAttack, honest: np.ndarray) -> Sheet | PackedSheet:
        setup, picture = self._context.setup, self._picture
        # A picture that trails does not show what has joined the vote since.
        span = picture.in_vote if attack.columnwise and not setup.snapshot_lag else picture.in_play
        if span.start >= span.stop:
            return Sheet(round, span.start, np.empty((setup.peers, 0), np.uint8))
        runs = self._runs(span, attack.columnwise)
        votes = np.zeros((setup.peers, len(runs.firsts)), np.uint8)
        votes[honest] = _checked_lie(attack, self._intel(round, honest, runs.firsts))
        return PackedSheet.of(round, runs.edges, votes).for_counting()

    def _read_snapshots(self, round: int) -> None:
        in_order = sorted(self._snapshots, key=lambda snapshot: snapshot.round)
        self._picture.update([snapshot for snapshot in in_order if snapshot.round <= round])
        self._snapshots = [snapshot for snapshot in in_order if snapshot.round > round]

    def _runs(self, span: slice, merged: bool) -> Runs:
        """The sides of a conflict always stand alone."""
        schedule = self._context.setup.schedule
        alone = (schedule.rival[span] != NONE) | (not merged)
        breaks = np.append(True, alone[1:] | alone[:-1] | (np.diff(schedule.initial_support[span]) != 0))
        return self._picture.runs(span, breaks)

    def _intel(self, round: int, honest: np.ndarray, columns: np.ndarray) -> Intel:
        protocol, schedule = self._protocol, self._context.setup.schedule

        def quorums() -> np.ndarray:
            row_of = np.full(self._context.setup.peers, NONE, np.int32)
            row_of[honest] = np.arange(len(honest))
            key, identities = self._context.key("quorum"), self.identities(round)
            return row_of[draw_quorums(key, round, honest, identities, protocol.quorum, protocol.distinct)]

        rival, (status, liked) = schedule.rival[columns], self._picture.opinions(honest, columns)
        return Intel(
            round=round,
            status=status,
            liked=liked,
            initial_support=schedule.initial_support[columns],
            rival=np.where(rival == NONE, NONE, np.searchsorted(columns, rival)),
            protocol=protocol,
            quorums=quorums,
        )


def _checked_lie(attack: VoteAttack, intel: Intel) -> np.ndarray:
    votes = np.asarray(attack.lie(intel))
    if votes.shape not in (intel.liked.shape, intel.liked.shape[1:]):
        raise AlgorithmError(attack.lie, f"returned shape {votes.shape}, not {intel.liked.shape} or one row")
    if votes.dtype.kind not in "iu" or not ((votes == LIKE) | (votes == DISLIKE) | (votes == SILENCE)).all():
        raise AlgorithmError(attack.lie, "returned a vote that is not LIKE, DISLIKE or SILENCE")
    return votes
