"""What a peer believes about a tip, and how it learns the network's timing from the blocks it sees.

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
from nodes.tangle.views import VISIBLE, Views, first_approver

NEW, ORPHAN, LAZY, TAKEN = range(4)

_MEMORY = 200  # blocks over which an estimate forgets
_BINS_PER_OCTAVE, _BINS, _SHORTEST = 4, 96, 1e-3  # the histogram of waits, in seconds
_PRIOR_WAITS = 8.0  # imagined waits, which stand in until real ones have been seen
_ORPHAN_AFTER = 3.0  # usual waits
_LAZY_PRIOR = 0.01  # the least that the learned share of lazy blocks falls to
# How much likelier a parent is to look so if the issuer is lazy than if it is honest:
_FIRST = 1e-6  # no one had approved it
_RACE = 0.3  # its first approver may still have been on the way to the issuer
_STALE = 20.0  # that approver must have arrived
_ANCIENT = 1e4  # and the parent was older than `lazy_after`
_USUAL_CROWD, _GREAT_CROWD = 12, 26  # approvers; between the two, each further one doubles the odds

ESTIMATES = np.dtype(
    [
        ("read", np.int64),  # entries of the log learned from
        ("delay", np.float64),  # from a block's issue until this peer sees it
        ("spread", np.float64),  # the delay's mean deviation
        ("gap", np.float64),  # between arrivals
        ("lazy_share", np.float64),
        ("waits", np.float64, (_BINS,)),  # from a block's issue to its first approver's
    ]
)


class Belief(NamedTuple):
    estimates: np.ndarray  # per peer
    lazy_after: float
    longer: np.ndarray  # scratch: how many of one peer's waits were longer than each bin's start


def new_belief(rows: int, lazy_after: float) -> Belief:
    estimates = np.zeros(rows, ESTIMATES)
    estimates["read"] = 1
    return Belief(estimates, float(lazy_after), np.zeros(_BINS + 1))


@inner
def learn(belief: Belief, views: Views, row: int) -> None:
    """Update a peer's estimates from its newest blocks, and make it the peer that `chances` speaks for."""
    own, issued_at = belief.estimates[row], views.blocks.issued_at
    # Older blocks would be forgotten again, so a peer that seldom issues reads only the latest.
    unread = range(max(own.read, views.visible[row] - _MEMORY), views.visible[row])
    kept = (1 - 1 / _MEMORY) ** len(unread)
    for index in range(_BINS):
        own.waits[index] *= kept
    for place in unread:
        block, pace = views.log[row, place], 1 / min(place - (unread.start - own.read), _MEMORY)
        arrived = views.arrived_at[row, block]
        own.gap += pace * (arrived - views.arrived_at[row, views.log[row, place - 1]] - own.gap)
        delay = arrived - issued_at[block]
        if place > _MEMORY:  # A block that was held back says little about the network.
            delay = min(delay, 4 * (own.delay + own.spread + own.gap))
        own.delay += pace * (delay - own.delay)
        own.spread += pace * (abs(delay - own.delay) - own.spread)
        own.lazy_share += (lazy_chance(belief, views, row, block) - own.lazy_share) / _MEMORY
        for parent in views.blocks.parents[block]:
            if parent > GENESIS and first_approver(views, row, parent) == block:
                own.waits[int(_bin(issued_at[block] - issued_at[parent]))] += 1
    own.read = views.visible[row]
    for index in range(_BINS - 1, -1, -1):
        belief.longer[index] = belief.longer[index + 1] + own.waits[index]


@inner
def lazy_chance(belief: Belief, views: Views, row: int, tip: int) -> float:
    """Bayes' rule on a tip's parents, from the learned share of lazy blocks."""
    prior = min(max(belief.estimates[row].lazy_share, _LAZY_PRIOR), 1 - _LAZY_PRIOR)
    odds = prior / (1 - prior)
    for parent in views.blocks.parents[tip]:
        if parent != NONE:
            odds *= _evidence(belief, views, row, parent, tip)
    return odds / (1 + odds)


@inner
def _evidence(belief: Belief, views: Views, row: int, parent: int, tip: int) -> float:
    own, issued_at = belief.estimates[row], views.blocks.issued_at
    first, crowd = _approvals(views, row, parent, tip)
    if first == tip:
        return _FIRST
    stale = _ANCIENT if issued_at[tip] - issued_at[parent] > belief.lazy_after else _STALE
    # That approver's delay to the issuer is unknown, but like the delays that this peer sees.
    overdue = issued_at[tip] - issued_at[first] - own.delay - 2 * own.spread
    in_flight = np.exp(-max(overdue, 0.0) / (own.spread + own.delay / 20 + _SHORTEST))
    crowding = 1.0 if parent == GENESIS else 2.0 ** max(crowd - _USUAL_CROWD, 0)
    return crowding / (in_flight / _RACE + (1 - in_flight) / stale)


@inner
def _approvals(views: Views, row: int, parent: int, tip: int) -> tuple[int, int]:
    """The parent's earliest approver in view, or the tip if that is earlier, and their number.

    A disliked or contested approver is left out: an honest issuer may have seen it and passed over it.
    """
    opinions, first, crowd, edge = views.opinions, tip, 0, views.blocks.first_edge[parent]
    while edge != NONE and (
        crowd < _GREAT_CROWD or first == tip
    ):  # In a great crowd, any earlier one will do.
        approver, edge = views.blocks.approver[edge], views.blocks.next_edge[edge]
        rival = opinions.rival[approver]
        contested = rival != NONE and views.stage[row, rival] == VISIBLE
        if views.stage[row, approver] == VISIBLE and opinions.liked[row, approver] and not contested:
            first, crowd = min(first, approver), min(crowd + 1, _GREAT_CROWD)
    return first, crowd


@inner
def chances(belief: Belief, views: Views, row: int, tip: int, now: float, odds: np.ndarray) -> None:
    """Write the chance of each hidden kind into `odds`.

    The peer sees no approver, so the tip's wait is longer than its age less the delay. The learned
    distribution of waits, given that, says whether the wait is over, will end soon, or will go on.
    """
    own = belief.estimates[row]
    age = now - views.blocks.issued_at[tip]
    unapproved = _outlasting(belief, row, age - own.delay)
    free = _outlasting(belief, row, age) / unapproved
    left_behind = _outlasting(belief, row, max(age, _ORPHAN_AFTER * usual_wait(belief, row))) / unapproved
    valid = views.opinions.support[row, tip] if views.opinions.status[row, tip] == VOTING else 1.0
    odds[LAZY] = lazy_chance(belief, views, row, tip)
    odds[NEW] = (1 - odds[LAZY]) * valid * (free - left_behind)
    odds[ORPHAN] = (1 - odds[LAZY]) * valid * left_behind
    odds[TAKEN] = 1 - odds[LAZY] - odds[NEW] - odds[ORPHAN]


@inner
def usual_wait(belief: Belief, row: int) -> float:
    return belief.estimates[row].delay + belief.estimates[row].gap + _SHORTEST


@inner
def _outlasting(belief: Belief, row: int, wait: float) -> float:
    """How many of the waits, real and imagined, were longer than this. One never ends."""
    place = _bin(wait)
    low = int(place)
    real = belief.longer[low] + (place - low) * (belief.longer[low + 1] - belief.longer[low])
    late = max(wait - belief.estimates[row].delay, 0.0)
    return real + _PRIOR_WAITS * np.exp(-late / usual_wait(belief, row)) + 1


@inner
def _bin(wait: float) -> float:
    return min(_BINS_PER_OCTAVE * np.log2(max(wait / _SHORTEST, 1.0)), _BINS - 1.0)
