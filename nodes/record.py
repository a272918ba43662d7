"""What peers have recorded by the end of a run. Every result is computed from this."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from nodes.tangle.blocks import Bodies

# `with meter(purpose):` lets the caller account for the work inside.
Meter = Callable[[str], AbstractContextManager[None]]


class Standing(NamedTuple):
    """Sums over honest peers: numbers for one round, or arrays for all rounds."""

    confirmed: Any
    rejected: Any
    reward: Any
    reversals: Any
    done: Any  # transactions decided or, without a vote, seen


class Record(NamedTuple):
    """Arrays have a row per peer and a column per block."""

    stored: Bodies
    status: np.ndarray
    liked: np.ndarray
    decided_at: np.ndarray
    overturned: np.ndarray | None  # once confirmed and then not, which only happens without a vote
    weights: np.ndarray | None
    standings: np.ndarray  # a Standing per round
    rewarded: bool
