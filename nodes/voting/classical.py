"""The classical Tangle: no vote. A peer confirms what nearly all of its selector's tips approve.

Such a confirmation can be undone, and each time that happens is counted.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from nodes.algorithm import Context, Parameters
from nodes.compiled import inner, kernel
from nodes.draws import fold
from nodes.opinions import CONFIRMED, REJECTED, SEEN, UNSEEN, set_status
from nodes.setup import GENESIS, NONE
from nodes.tangle.views import Views
from nodes.tangle.weights import popcount
from nodes.tips.selector import Requests, Selector
from nodes.voting.protocol import Protocol


class Classical(Protocol):
    class Params(Parameters):
        samples: int = Field(100, ge=1, le=10_000)  # runs of the selector, per peer and round
        confidence: float = Field(0.95, gt=0.5, le=1)

    votes = False


class Progress(NamedTuple):
    read: np.ndarray  # per peer: entries of the log checked for validity
    lowest_head: np.ndarray  # per peer: the lowest confirmed block that no confirmed block approves
    overturned: np.ndarray  # per peer and block: whether a confirmation of it was ever undone
    marks: np.ndarray  # scratch, per block: a bit for each sample that approves it
    covered: np.ndarray  # scratch, per block: whether a confirmed block approves it


class Confidence:
    """Takes the voter's place."""

    def __init__(self, protocol: Protocol, selector: Selector, context: Context) -> None:
        self._params, self._selector, self._context = protocol.params, selector, context
        rows, blocks, rival = len(context.peers), context.setup.blocks, context.setup.schedule.rival
        words = -(-self._params.samples // 64)
        self._progress = Progress(
            np.ones(rows, np.int64),
            np.zeros(rows, np.int64),
            context.per_block(np.bool_),
            np.zeros((blocks, words), np.int64),
            np.zeros(blocks, np.bool_),
        )
        self._conflicts = np.column_stack([np.flatnonzero(rival != NONE), rival[rival != NONE]])

    @property
    def overturned(self) -> np.ndarray:
        return self._progress.overturned

    def close_round(self, round: int, end: float, now: float, up: np.ndarray) -> np.ndarray:
        """Judge anew the blocks of each peer that is up, and return how many confirmations it has undone."""
        context, samples = self._context, self._params.samples
        if not context.setup.in_step and end - context.setup.round_time > context.setup.schedule.time[-1]:
            # Sampling on, with nothing new, would let the moment of being stopped decide the outcome.
            up = up & (self._progress.read < context.views.visible)
        rows = np.arange(len(context.peers)).repeat(samples)
        keys = _keys(context.key("confidence"), round, context.peers.start, len(context.peers), samples)
        requests = Requests(rows, np.full(len(rows), np.nextafter(end, 0)), np.full(len(rows), NONE), keys)
        tips = self._selector.checked_select(requests, 1)[:, 0].reshape(-1, samples).copy()
        needed = int(np.ceil(self._params.confidence * samples - 1e-9))
        return _judge(context.views, self._progress, tips, needed, self._conflicts, now, up)


@kernel
def _keys(key: int, round: int, first_peer: int, peers: int, samples: int) -> np.ndarray:
    keys = np.empty(peers * samples, np.int64)
    for index in range(len(keys)):
        keys[index] = fold(fold(fold(key, round), first_peer + index // samples), index % samples)
    return keys


@kernel
def _judge(
    views: Views,
    progress: Progress,
    tips: np.ndarray,
    needed: int,
    conflicts: np.ndarray,
    now: float,
    up: np.ndarray,
) -> np.ndarray:
    opinions, reversals = views.opinions, np.zeros(len(tips), np.int64)
    for row in range(len(tips)):
        if not up[row]:
            continue
        for block in views.log[row, progress.read[row] : views.visible[row]]:
            if not opinions.liked[row, block]:
                set_status(opinions, row, block, REJECTED, now)
        progress.read[row] = views.visible[row]
        reversals[row] = _sweep(views, progress, row, tips[row], needed, now)
        for side, rival in conflicts:
            status = REJECTED if opinions.status[row, rival] == CONFIRMED else SEEN
            if opinions.status[row, side] not in (UNSEEN, CONFIRMED, status):
                set_status(opinions, row, side, status, now)
    return reversals


@inner
def _sweep(views: Views, progress: Progress, row: int, tips: np.ndarray, needed: int, now: float) -> int:
    """Pass the samples' bits down from the newest block, only as far as anything can change.

    The past of a confirmed block is confirmed. So the sweep must reach every confirmed head, and then
    goes on only to the parents of reversed blocks and to unconfirmed blocks that a sample approves.
    """
    marks, covered, status = progress.marks, progress.covered, views.opinions.status[row]
    floor = progress.lowest_head[row]
    for sample, tip in enumerate(tips):
        marks[tip, sample // 64] |= 1 << sample % 64
        floor = min(floor, tip)
    reversals, block = 0, views.newest[row]
    while block >= floor:
        approving = 0
        for word in marks[block]:
            approving += popcount(word)
        confirmed = block == GENESIS or (approving >= needed and views.opinions.liked[row, block])
        undone = status[block] == CONFIRMED and not confirmed
        if confirmed != (status[block] == CONFIRMED):
            set_status(views.opinions, row, block, CONFIRMED if confirmed else SEEN, now)
        if confirmed and not covered[block]:
            progress.lowest_head[row] = block
        reversals += undone
        progress.overturned[row, block] |= undone
        for parent in views.blocks.parents[block]:
            if parent != NONE and (approving or undone):
                for word in range(marks.shape[1]):
                    marks[parent, word] |= marks[block, word]
                covered[parent] |= confirmed
                if undone or status[parent] != CONFIRMED:
                    floor = min(floor, parent)
        block -= 1
    # Bits have been left on the swept blocks and their parents.
    for block in range(floor, views.newest[row] + 1):
        marks[block], covered[block] = 0, False
        for parent in views.blocks.parents[block]:
            if parent != NONE and parent < floor:
                marks[parent], covered[parent] = 0, False
    return reversals
