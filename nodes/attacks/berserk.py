"""Attackers that tell each peer whatever keeps the honest ones apart.

They follow the IOTA Foundation's FPC simulator; the ALLC paper's own table was not available.
"""

import numpy as np

from nodes.attacks.attack import VoteAttack, like_if
from nodes.attacks.intel import Intel
from nodes.compiled import inner, kernel
from nodes.opinions import CONFIRMED


class Split(VoteAttack):
    """Like to the peers that hear more likes than the median peer."""

    columnwise = True

    def lie(self, intel: Intel) -> np.ndarray:
        return like_if(intel.share > _median(intel.share))


class Uncertain(VoteAttack):
    """Push the median into the protocol's range of thresholds, and split the peers once it is there."""

    columnwise = True

    def lie(self, intel: Intel) -> np.ndarray:
        median = _median(intel.share)
        low, high = intel.thresholds
        return like_if((median < low) | ((median <= high) & (intel.share > median)))


class Median(VoteAttack):
    """Hold the median of what peers will hear at the middle of the range, answering one peer at a time."""

    columnwise = True

    def lie(self, intel: Intel) -> np.ndarray:
        low, high = intel.thresholds
        likes, answers, lies = intel.heard
        share = np.ascontiguousarray(intel.share.T)
        # A share's leading bits and its peer make one integer, which sorts fast and breaks ties.
        ranked = np.sort(
            share.astype(np.float32).view(np.int32).astype(np.int64) << 32 | np.arange(len(lies))
        )
        likes, answers, undecided = (
            np.ascontiguousarray(a.T) for a in (likes, answers, intel.status < CONFIRMED)
        )
        return like_if(
            _steer(ranked.astype(np.int32), share, likes, answers, undecided, lies, (low + high) / 2).T
        )


def _median(share: np.ndarray) -> np.ndarray:
    ranked = np.sort(np.ascontiguousarray(share.T))
    return (ranked[:, (len(share) - 1) // 2] + ranked[:, len(share) // 2]) / 2


@kernel
def _steer(
    ranked: np.ndarray,
    share: np.ndarray,
    likes: np.ndarray,
    answers: np.ndarray,
    undecided: np.ndarray,
    lies: np.ndarray,
    targets: np.ndarray,
) -> np.ndarray:
    """Arrays have a row per transaction here."""
    like = np.zeros(share.shape, np.bool_)
    queue = np.empty(share.shape[1], np.int32)
    for tx, target in enumerate(targets):
        # Of the settled values, only the nearest on each side of the target can be in the middle.
        under, highest_under, lowest_over = 0, -np.inf, np.inf
        waiting = waiting_under = 0
        for peer in ranked[tx]:
            under += share[tx, peer] < target
            if undecided[tx, peer]:
                queue[waiting] = peer
                waiting += 1
                waiting_under += share[tx, peer] < target
            else:
                highest_under, lowest_over = _settle(share[tx, peer], target, highest_under, lowest_over)
        first, last = 0, waiting - 1
        while first <= last:
            lift = 2 * under > len(queue)
            if 2 * under == len(queue):
                below, above = min(waiting_under - 1, last), max(waiting_under, first)
                left = max(highest_under, share[tx, queue[below]] if below >= first else -np.inf)
                right = min(lowest_over, share[tx, queue[above]] if above <= last else np.inf)
                lift = (left + right) / 2 < target
            peer = queue[last] if lift else queue[first]
            first, last = first + (not lift), last - lift
            like[tx, peer] = lift
            seen = (likes[tx, peer] + lift * lies[peer]) / max(answers[tx, peer] + lies[peer], 1)
            under += int(seen < target) - int(share[tx, peer] < target)
            highest_under, lowest_over = _settle(seen, target, highest_under, lowest_over)
    return like


@inner
def _settle(value: float, target: float, highest_under: float, lowest_over: float) -> tuple[float, float]:
    if value < target:
        return max(highest_under, value), lowest_over
    return highest_under, min(lowest_over, value)
