"""What protocols, selectors and attacks have in common, built in or a user's own."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from nodes.draws import key_for
from nodes.setup import Setup
from nodes.tangle.views import Views


class Parameters(BaseModel):
    """One table of a scenario."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)


class Context(NamedTuple):
    """The group of peers that an algorithm works for."""

    setup: Setup
    peers: range
    views: Views

    def key(self, purpose: str) -> int:
        return key_for(self.setup.seed, purpose)

    def per_block(self, dtype: Any) -> np.ndarray:
        """Zeros, with a row for each peer of the group and a column for each block."""
        return np.zeros((len(self.peers), self.setup.blocks), dtype)


class Algorithm:
    """One instance serves a whole group. Whatever it remembers, it must remember per peer."""

    Params: type[Parameters] = Parameters

    def __init__(self, params: Any, context: Context) -> None:
        self.params = params
        self.context = context
        self.prepare()

    @classmethod
    def lacks(cls) -> str | None:
        """What this class must define and does not."""
        return None

    def prepare(self) -> None:
        """Set up state before the run."""


class AlgorithmError(Exception):
    """A method returned something that breaks its contract.

    The error points to the method's first line or, given a way to call it again, to where it returned.
    """

    def __init__(self, method: Any, complaint: str, again: Callable[[], object] | None = None) -> None:
        super().__init__(f"{method.__name__} {complaint}")
        self.filename, self.lineno = method.__code__.co_filename, method.__code__.co_firstlineno

        def note_return(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is method.__code__:
                self.lineno = frame.f_lineno

        if again:
            profiler = sys.getprofile()
            sys.setprofile(note_return)
            try:
                again()
            finally:
                sys.setprofile(profiler)
