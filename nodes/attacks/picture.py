"""All peers' opinions, as an omniscient attacker pieces them together from each group's snapshots."""

from typing import Any, NamedTuple

import numpy as np

from nodes.columns import Runs
from nodes.opinions import CONFIRMED, JOINED, UNSEEN, Opinions


class Snapshot(NamedTuple):
    """A group's opinions at the start of a round, on the transactions that may have changed."""

    round: int
    peers: range
    edges: np.ndarray  # where each run begins, and where the last ends
    cells: np.ndarray  # per run and peer: twice the status, and one more if it is liked

    @classmethod
    def of(cls, round: int, peers: range, opinions: Opinions, span: slice) -> "Snapshot":
        runs = Runs.of([opinions.status, opinions.liked], span)
        status, liked = runs.squeeze(opinions.status), runs.squeeze(opinions.liked)
        cells = 2 * status + (liked & (status != UNSEEN))
        return cls(round, peers, runs.edges, cells.T.copy())


class Picture:
    """Every actor with an attacker keeps one, so it has a line per run and is never written out."""

    def __init__(self, peers: int, rival: np.ndarray) -> None:
        self._rival = rival
        self._firsts = np.zeros(1, np.int64)  # The last run has no end, and no one has seen it.
        self._cells = np.zeros((1, peers), np.uint8)
        self.in_play = slice(1, 1)  # from the first transaction that some peer has not decided

    @property
    def in_vote(self) -> slice:
        """What is in play, up to the last transaction that some peer votes on."""
        voted = np.flatnonzero(((self._cells >= 2 * JOINED) & (self._cells < 2 * CONFIRMED)).any(axis=1))
        start = self.in_play.start
        return self._whole(start, self._firsts[voted[-1] + 1] if len(voted) else start)

    def update(self, snapshots: list[Snapshot]) -> None:
        """Later snapshots cover earlier ones."""
        firsts = np.unique(np.concatenate([self._firsts, *(snapshot.edges for snapshot in snapshots)]))
        cells, start, stop = self._cells[_run_of(self._firsts, firsts)], self.in_play.start, self.in_play.stop
        for _, peers, edges, patch in snapshots:
            span = slice(firsts.searchsorted(edges[0]), firsts.searchsorted(edges[-1]))
            cells[span, peers.start : peers.stop] = patch[_run_of(edges, firsts[span])]
            stop = max(stop, edges[-1])
        current = _run_of(firsts, start)
        undecided = current + (cells[current:].min(axis=1) < 2 * CONFIRMED).argmax()
        self.in_play = self._whole(min(max(firsts[undecided], start), stop), stop)
        kept = np.append(False, (cells[1:] != cells[:-1]).any(axis=1))
        # One transaction more is kept, which comes back into play if its rival turns up.
        oldest = _run_of(firsts, self.in_play.start - 1)
        kept[:oldest], kept[oldest], firsts[oldest] = False, True, 0
        self._firsts, self._cells = firsts[kept], cells[kept]

    def runs(self, span: slice, breaks: np.ndarray) -> Runs:
        """Within this part of what is in play. A new run also begins wherever `breaks` is true."""
        begins = breaks.copy()
        begins[self._firsts[(span.start <= self._firsts) & (self._firsts < span.stop)] - span.start] = True
        return Runs.beginning(begins, span.start)

    def opinions(self, peers: np.ndarray, transactions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Per peer and transaction, the status and whether it is liked."""
        cells = np.ascontiguousarray(self._cells[_run_of(self._firsts, transactions)].T[peers])
        return cells >> 1, (cells & 1).view(np.bool_)

    def _whole(self, start: int, stop: int) -> slice:
        """With both sides of each conflict."""
        if start < stop:
            start, stop = start - (self._rival[start] == start - 1), stop + (self._rival[stop - 1] == stop)
        return slice(int(start), int(stop))


def _run_of(firsts: np.ndarray, transactions: Any) -> Any:
    return firsts.searchsorted(transactions, "right") - 1
