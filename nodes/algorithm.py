"""What protocols, selectors and attacks have in common, built in or a user's own."""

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

    def prepare(self) -> None:
        """Set up state before the run."""


class AlgorithmError(Exception):
    """An algorithm returned something that breaks its contract."""

    def __init__(self, algorithm: Algorithm, method: str, complaint: str) -> None:
        super().__init__(f"{method} {complaint}")
        code = getattr(algorithm, method).__code__
        self.filename, self.lineno = code.co_filename, code.co_firstlineno
