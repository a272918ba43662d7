"""The classical Tangle's rule for a valid block: its past holds no two sides of one conflict."""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import Context
from nodes.compiled import inner, kernel
from nodes.draws import fold_each
from nodes.setup import NONE
from nodes.tangle.views import Views
from nodes.tips.selector import Requests, Selector

_REDRAWS = 8
_FIRST_SIDES = 0x5555555555555555  # A conflict has two neighbouring bits.


class Pasts(NamedTuple):
    sides: np.ndarray  # per block: a bit for each side of a conflict that it is or approves
    read: np.ndarray  # per peer: entries of the log whose bits are complete


class Consistency:
    """Filters a chooser's parents. It draws again, so a batch may hold only one request per peer."""

    def __init__(self, context: Context) -> None:
        self._views = context.views
        contested = np.flatnonzero(context.setup.schedule.rival != NONE)
        bits = np.arange(len(contested))
        sides = np.zeros((context.setup.blocks, len(bits) // 64 + 1), np.int64)
        sides[contested, bits // 64] = np.int64(1) << bits % 64
        self._pasts = Pasts(sides, np.ones(len(context.peers), np.int64))

    def select(self, chooser: Selector, requests: Requests, count: int) -> np.ndarray:
        offered = chooser.checked_select(requests, count)
        parents = np.full_like(offered, NONE)
        wanted = (offered != NONE).sum(axis=1)
        for attempt in range(_REDRAWS + 1):
            if not _take(self._views, self._pasts, requests, offered, wanted, parents, attempt == _REDRAWS):
                break
            keys = fold_each(attempt, requests.keys)
            short = (parents != NONE).sum(axis=1) < wanted
            offered[short] = chooser.checked_select(
                Requests(*(a[short] for a in requests._replace(keys=keys))), count
            )
        return parents


@kernel
def _take(
    views: Views,
    pasts: Pasts,
    requests: Requests,
    offered: np.ndarray,
    wanted: np.ndarray,
    parents: np.ndarray,
    last_try: bool,
) -> bool:
    """Add the offered parents that fit. Returns whether to draw again."""
    short = False
    for index, row in enumerate(requests.rows):
        _read_log(views, pasts, row)
        block, taken = requests.blocks[index], (parents[index] != NONE).sum()
        for parent in offered[index]:
            if taken < wanted[index] and parent != NONE and _merge(pasts.sides, block, parent):
                parents[index, taken] = parent
                taken += 1
        place = views.visible[row] - 1
        while last_try and not taken:  # Genesis, at the latest, fits any block.
            parents[index, 0] = views.log[row, place]
            taken = views.opinions.liked[row, parents[index, 0]] and _merge(
                pasts.sides, block, parents[index, 0]
            )
            place -= 1
        short |= taken < wanted[index]
    return short and not last_try


@inner
def _read_log(views: Views, pasts: Pasts, row: int) -> None:
    for block in views.log[row, pasts.read[row] : views.visible[row]]:
        for parent in views.blocks.parents[block]:
            if parent != NONE:
                _merge(pasts.sides, block, parent)
    pasts.read[row] = views.visible[row]


@inner
def _merge(sides: np.ndarray, block: int, parent: int) -> bool:
    """Add a parent's sides to a block's, unless that joins two of one conflict."""
    for word in range(sides.shape[1]):
        both = sides[block, word] | sides[parent, word]
        if both & both >> 1 & _FIRST_SIDES:
            return False
    for word in range(sides.shape[1]):
        sides[block, word] |= sides[parent, word]
    return True
