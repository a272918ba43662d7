"""What a peer learns about the network's timing from the blocks that it sees."""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner
from nodes.setup import GENESIS
from nodes.tangle.views import Views, first_approver

MEMORY = 200  # blocks over which an estimate forgets
_BINS_PER_OCTAVE, _BINS, _SHORTEST = 4, 96, 1e-3  # of the histograms, in seconds
_PRIOR_WAITS = 8.0  # imagined waits, which stand in until real ones have been seen
_DELAYS, _WAITS = range(2)

ESTIMATES = np.dtype(
    [
        ("read", np.int64),  # entries of the log passed
        ("samples", np.int64),  # and learned from
        ("delay", np.float64),  # from a block's issue until this peer sees it
        ("gap", np.float64),  # between arrivals
        ("disliked", np.float64),  # share of blocks
    ]
)


class Timing(NamedTuple):
    estimates: np.ndarray  # per peer
    # Per peer, for delays and for waits until a first approver: how many reached each bin or a later one.
    longer: np.ndarray


def new_timing(rows: int) -> Timing:
    estimates = np.zeros(rows, ESTIMATES)
    estimates["read"] = 1
    return Timing(estimates, np.zeros((rows, 2, _BINS + 1)))


@inner
def learn_timing(timing: Timing, views: Views, row: int) -> int:
    """Learn from as much of a peer's log as it would remember. Returns where in the log that began."""
    own, issued_at, arrived_at = timing.estimates[row], views.blocks.issued_at, views.arrived_at[row]
    first, own.read = max(own.read, views.visible[row] - MEMORY), views.visible[row]
    delays, waits = timing.longer[row, _DELAYS], timing.longer[row, _WAITS]
    kept = (1 - 1 / MEMORY) ** (own.read - first)
    for index in range(_BINS):
        delays[index] *= kept
        waits[index] *= kept
    for place in range(first, own.read):
        block = views.log[row, place]
        own.samples += 1
        pace, delay = 1 / min(own.samples, MEMORY), arrived_at[block] - issued_at[block]
        if own.samples > MEMORY:  # A block that was held back says little about the network.
            delay = min(delay, 10 * usual_wait(timing, row))
        own.delay += pace * (delay - own.delay)
        own.gap += pace * (arrived_at[block] - arrived_at[views.log[row, place - 1]] - own.gap)
        own.disliked += pace * (1 - views.opinions.liked[row, block] - own.disliked)
        _add(delays, delay)
        for parent in views.blocks.parents[block]:
            if parent > GENESIS and first_approver(views, row, parent) == block:
                _add(waits, issued_at[block] - issued_at[parent])
    return first


@inner
def usual_wait(timing: Timing, row: int) -> float:
    return timing.estimates[row].delay + timing.estimates[row].gap + _SHORTEST


@inner
def chance_in_flight(timing: Timing, row: int, age: float) -> float:
    """That a block of this age has not reached some peer, if that peer's delays are like this one's."""
    delays = timing.longer[row, _DELAYS]
    return _beyond(delays, age) / delays[0] if delays[0] else 1.0


@inner
def waits_beyond(timing: Timing, row: int, age: float) -> float:
    """How many waits, real and imagined, were longer than this. One imagined wait never ends."""
    late = max(age - timing.estimates[row].delay, 0.0)
    return (
        _beyond(timing.longer[row, _WAITS], age) + _PRIOR_WAITS * np.exp(-late / usual_wait(timing, row)) + 1
    )


@inner
def _add(longer: np.ndarray, seconds: float) -> None:
    for index in range(int(_bin(seconds)) + 1):
        longer[index] += 1


@inner
def _beyond(longer: np.ndarray, seconds: float) -> float:
    place = _bin(seconds)
    low = int(place)
    return longer[low] + (place - low) * (longer[low + 1] - longer[low])


@inner
def _bin(seconds: float) -> float:
    return min(_BINS_PER_OCTAVE * np.log2(max(seconds / _SHORTEST, 1.0)), _BINS - 1.0)
