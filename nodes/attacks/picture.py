"""All peers' opinions, as an omniscient attacker pieces them together from each group's snapshots."""

from typing import NamedTuple

import numpy as np

from nodes.columns import Runs
from nodes.opinions import CONFIRMED, UNSEEN, Opinions


class Snapshot(NamedTuple):
    """A group's opinions at the start of a round, on the transactions that may have changed."""

    round: int
    peers: range
    edges: np.ndarray  # where each run begins, and where the last ends
    cells: np.ndarray  # per peer and run: twice the status, and one more if it is liked

    @classmethod
    def of(cls, round: int, peers: range, opinions: Opinions, span: slice) -> "Snapshot":
        runs = Runs.of([opinions.status, opinions.liked], span)
        status, liked = runs.squeeze(opinions.status), runs.squeeze(opinions.liked)
        return cls(round, peers, runs.edges, 2 * status + (liked & (status != UNSEEN)))


class Picture:
    """Every actor with an attacker keeps one, so it stays a column per run and is never written out."""

    def __init__(self, peers: int, rival: np.ndarray) -> None:
        self._rival = rival
        self._firsts = np.zeros(1, np.int64)  # The last run has no end, and no one has seen it.
        self._cells = np.zeros((peers, 1), np.uint8)
        self.in_play = slice(1, 1)

    def update(self, snapshots: list[Snapshot]) -> None:
        """Later snapshots cover earlier ones."""
        firsts = np.unique(np.concatenate([self._firsts, *(snapshot.edges for snapshot in snapshots)]))
        cells = _columns(self._cells, self._firsts, firsts)
        for _, peers, edges, patch in snapshots:
            span = slice(firsts.searchsorted(edges[0]), firsts.searchsorted(edges[-1]))
            cells[peers.start : peers.stop, span] = _columns(patch, edges, firsts[span])
        self._find_play(firsts, cells, max([self.in_play.stop, *(shot.edges[-1] for shot in snapshots)]))
        # One transaction more is kept, which comes back into play if its rival turns up.
        oldest = int(firsts.searchsorted(self.in_play.start)) - 1
        runs = Runs.of([cells], slice(oldest, len(firsts)))
        self._firsts, self._cells = firsts[runs.firsts], runs.squeeze(cells)
        self._firsts[0] = 0

    def runs(self, breaks: np.ndarray) -> Runs:
        """Of the transactions in play. A new run also begins wherever `breaks` is true."""
        start, stop = self.in_play.start, self.in_play.stop
        begins = breaks.copy()
        begins[self._firsts[(start <= self._firsts) & (self._firsts < stop)] - start] = True
        return Runs.beginning(begins, start)

    def opinions(self, peers: np.ndarray, transactions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their status, and whether they are liked."""
        cells = _columns(self._cells.take(peers, axis=0), self._firsts, transactions)
        return cells >> 1, (cells & 1).view(np.bool_)

    def _find_play(self, firsts: np.ndarray, cells: np.ndarray, stop: int) -> None:
        """From the first transaction that some peer has not decided, with conflicts kept whole."""
        current = int(firsts.searchsorted(self.in_play.start, "right")) - 1
        undecided = current + (cells[:, current:].min(axis=0) < 2 * CONFIRMED).argmax()
        start = min(max(firsts[undecided], self.in_play.start), stop)
        if start < stop:
            start, stop = start - (self._rival[start] == start - 1), stop + (self._rival[stop - 1] == stop)
        self.in_play = slice(int(start), int(stop))


def _columns(cells: np.ndarray, firsts: np.ndarray, transactions: np.ndarray) -> np.ndarray:
    return cells.take(firsts.searchsorted(transactions, "right") - 1, axis=1)
