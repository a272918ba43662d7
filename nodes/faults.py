"""Crashes and partitions, as planned before the run."""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner


class Faults(NamedTuple):
    """Arrays have a row per fault. It lasts from its start up to, and not including, its end."""

    start: np.ndarray
    end: np.ndarray  # infinity if it never ends
    is_crash: np.ndarray
    members: np.ndarray  # per peer: whether it crashes, or is cut off from the rest

    def down(self, start: float, end: float) -> np.ndarray:
        """Per peer, whether it is crashed at any moment from `start` up to `end`."""
        return self.members[self.is_crash & (self.start < end) & (self.end > start)].any(axis=0)

    def gone(self) -> np.ndarray:
        """Per peer, whether it crashes for good."""
        return self.members[self.is_crash & np.isinf(self.end)].any(axis=0)


@inner
def is_down(faults: Faults, peer: int, time: float) -> bool:
    down = False
    for fault in range(len(faults.start)):
        down |= faults.is_crash[fault] and faults.members[fault, peer] and _is_on(faults, fault, time)
    return down


@inner
def is_cut(faults: Faults, sender: int, receiver: int, left: float, arrives: float) -> bool:
    """Whether a message finds its receiver down, or a partition in its way as it leaves or arrives."""
    cut = is_down(faults, receiver, arrives)
    for fault in range(len(faults.start)):
        if not faults.is_crash[fault] and faults.members[fault, sender] != faults.members[fault, receiver]:
            cut |= _is_on(faults, fault, left) or _is_on(faults, fault, arrives)
    return cut


@inner
def _is_on(faults: Faults, fault: int, time: float) -> bool:
    return faults.start[fault] <= time < faults.end[fault]
