"""All peers' opinions, as an omniscient attacker pieces them together from each group's snapshots."""

from typing import NamedTuple

import numpy as np

from nodes.columns import Runs
from nodes.compiled import kernel
from nodes.opinions import CONFIRMED, JOINED, UNSEEN, Opinions


class Snapshot(NamedTuple):
    """A group's opinions at the start of a round, on the transactions that may have changed."""

    round: int
    peers: range
    edges: np.ndarray  # where each run begins, and where the last ends
    cells: np.ndarray  # per run and peer: twice the status, and one more if it is liked

    @classmethod
    def of(cls, round: int, peers: range, opinions: Opinions, span: slice) -> Snapshot:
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
        self.in_vote = self.in_play  # and of that, up to the last that some peer votes on

    def update(self, snapshots: list[Snapshot]) -> None:
        """Later snapshots cover earlier ones."""
        firsts = np.unique(np.concatenate([self._firsts, *(snapshot.edges for snapshot in snapshots)]))
        cells, stop = self._cells[_run_of(self._firsts, firsts)], self.in_play.stop
        for _, peers, edges, patch in snapshots:
            _paste(patch, edges, peers.start, firsts, cells)
            stop = max(stop, int(edges[-1]))
        undecided, voted = _survey(firsts, cells, self.in_play.start)
        self.in_play = self._whole(min(undecided, stop), stop)
        self.in_vote = self._whole(self.in_play.start, voted)
        # One transaction more is kept, which comes back into play if its rival turns up.
        self._firsts, self._cells = _merged(firsts, cells, self.in_play.start - 1)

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


def _run_of(firsts: np.ndarray, transactions: np.ndarray) -> np.ndarray:
    return firsts.searchsorted(transactions, "right") - 1


@kernel
def _paste(patch: np.ndarray, edges: np.ndarray, peer: int, firsts: np.ndarray, cells: np.ndarray) -> None:
    """Every edge of the patch is among `firsts`."""
    lines = np.searchsorted(firsts, edges)
    for run in range(len(patch)):
        for line in range(lines[run], lines[run + 1]):
            for index, cell in enumerate(patch[run]):
                cells[line, np.uint64(peer + index)] = cell


@kernel
def _survey(firsts: np.ndarray, cells: np.ndarray, start: int) -> tuple[int, int]:
    """From `start` on: the first transaction that some peer has not decided, and where the vote ends."""
    undecided, voted = firsts[-1], start
    for line in range(len(firsts) - 1):
        if firsts[line + 1] > start:
            is_open = is_voted = False
            for cell in cells[line]:
                is_open |= cell < 2 * CONFIRMED
                is_voted |= (cell < 2 * CONFIRMED) & (cell >= 2 * JOINED)
            undecided = min(undecided, firsts[line]) if is_open else undecided
            voted = firsts[line + 1] if is_voted else voted
    return max(undecided, start), voted


@kernel
def _merged(firsts: np.ndarray, cells: np.ndarray, oldest: int) -> tuple[np.ndarray, np.ndarray]:
    """Equal neighbours become one run, and that of `oldest` takes in all before it."""
    kept = np.zeros(len(firsts), np.bool_)
    first = np.searchsorted(firsts, oldest, "right") - 1
    for line in range(first + 1, len(firsts)):
        differs = False
        for peer in range(cells.shape[1]):
            differs |= cells[line, peer] != cells[line - 1, peer]
        kept[line] = differs
    kept[first], firsts[first] = True, 0
    return firsts[kept], cells[kept]
