"""What a peer believes about a tip.

The paper gives no transition or observation model, so both are reconstructed. A tip is
    LAZY    if its issuer chose parents that it knew to be approved,
    TAKEN   if an approver is on its way, or the vote will not confirm it,
    ORPHAN  if no one will approve it within a few usual waits, and
    NEW     otherwise.
"""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner
from nodes.opinions import VOTING
from nodes.setup import GENESIS, NONE
from nodes.tangle.views import VISIBLE, Views
from nodes.tips.timing import (
    MEMORY,
    Timing,
    chance_in_flight,
    learn_timing,
    new_timing,
    usual_wait,
    waits_beyond,
)

NEW, ORPHAN, LAZY, TAKEN = range(4)

_ORPHAN_AFTER = 3.0  # usual waits
_LAZY_PRIOR = 0.01  # how near the learned share of lazy blocks may come to 0 or 1
_FARTHER = 2.0  # An issuer may be this much farther from other peers than the judge is.
# How much likelier a parent is to look so if the issuer is lazy than if it is honest:
_FIRST = 1e-6  # no one had approved it
_EXCUSED = 0.3  # the issuer had not seen its approvers, or disliked them
_STALE = 20.0  # it had no such excuse
_ANCIENT = 1e4  # and the parent was older than `lazy_after`
_USUAL_CROWD, _GREAT_CROWD = 12, 26  # approvers; between the two, each further one doubles the odds


class Belief(NamedTuple):
    timing: Timing
    lazy_share: np.ndarray  # per peer, of the blocks that it sees
    lazy_after: float


def new_belief(rows: int, lazy_after: float) -> Belief:
    return Belief(new_timing(rows), np.zeros(rows), float(lazy_after))


@inner
def learn(belief: Belief, views: Views, row: int) -> None:
    for block in views.log[row, learn_timing(belief.timing, views, row) : views.visible[row]]:
        belief.lazy_share[row] += (lazy_chance(belief, views, row, block) - belief.lazy_share[row]) / MEMORY


@inner
def chances(belief: Belief, views: Views, row: int, tip: int, now: float, odds: np.ndarray) -> None:
    """Write the chance of each hidden kind into `odds`.

    The peer sees no approver, so the tip's wait is longer than its age less the delay. The learned
    distribution of waits, given that, says whether the wait is over, will end soon, or will go on.
    """
    timing, age = belief.timing, now - views.blocks.issued_at[tip]
    unapproved = waits_beyond(timing, row, age - timing.estimates[row].delay)
    free = waits_beyond(timing, row, age) / unapproved
    left_behind = waits_beyond(timing, row, max(age, _ORPHAN_AFTER * usual_wait(timing, row))) / unapproved
    valid = views.opinions.support[row, tip] if views.opinions.status[row, tip] == VOTING else 1.0
    odds[LAZY] = lazy_chance(belief, views, row, tip)
    odds[NEW] = (1 - odds[LAZY]) * valid * (free - left_behind)
    odds[ORPHAN] = (1 - odds[LAZY]) * valid * left_behind
    odds[TAKEN] = 1 - odds[LAZY] - odds[NEW] - odds[ORPHAN]


@inner
def lazy_chance(belief: Belief, views: Views, row: int, tip: int) -> float:
    """Bayes' rule on a tip's parents, from the learned share of lazy blocks."""
    prior = min(max(belief.lazy_share[row], _LAZY_PRIOR), 1 - _LAZY_PRIOR)
    odds = prior / (1 - prior)
    for parent in views.blocks.parents[tip]:
        if parent != NONE:
            odds *= _evidence(belief, views, row, parent, tip)
    return odds / (1 + odds)


@inner
def _evidence(belief: Belief, views: Views, row: int, parent: int, tip: int) -> float:
    issued_at, disliked = views.blocks.issued_at, belief.timing.estimates[row].disliked
    first, earlier, crowd = _approvals(views, row, parent, tip)
    if not earlier:
        return _FIRST
    in_flight = chance_in_flight(belief.timing, row, (issued_at[tip] - issued_at[first]) / _FARTHER)
    excused = max(in_flight, disliked**earlier)
    stale = _ANCIENT if issued_at[tip] - issued_at[parent] > belief.lazy_after else _STALE
    crowding = (
        1.0 if parent == GENESIS else 2.0 ** (min(max(crowd, _USUAL_CROWD), _GREAT_CROWD) - _USUAL_CROWD)
    )
    return crowding / (excused / _EXCUSED + (1 - excused) / stale)


@inner
def _approvals(views: Views, row: int, parent: int, tip: int) -> tuple[int, int, int]:
    """Of the parent's approvers that the peer likes: the first, those before the tip, and all.

    In a great crowd it stops at any that came before the tip.
    """
    first, earlier, crowd, edge = tip, 0, 0, views.blocks.first_edge[parent]
    while edge != NONE and (crowd < _GREAT_CROWD or not earlier):
        approver, edge = views.blocks.approver[edge], views.blocks.next_edge[edge]
        if views.stage[row, approver] == VISIBLE and views.opinions.liked[row, approver]:
            first, earlier, crowd = min(first, approver), earlier + (approver < tip), crowd + 1
    return first, earlier, crowd
