"""Walks whose alpha varies. Both are reconstructed from one paragraph of Computers 14(4):117, 2025."""

import numpy as np
from pydantic import Field

from nodes.tangle.walks import Bias
from nodes.tips.walker import fixed
from nodes.tips.weighted import Weighted


class Hybrid1(Weighted):
    """Every step of every walk draws its alpha evenly from 0 to twice `alpha`."""

    def bias(self) -> Bias:
        return Bias(np.array([[0.0, 2 * self.params.alpha]]), np.ones(1))


class Hybrid2(Weighted):
    """Every walk starts at `alpha`, which fades towards the tips as blocks get lighter."""

    class Params(Weighted.Params):
        fade: float = Field(100.0, ge=0)  # the weight at which alpha is halved

    def bias(self) -> Bias:
        return fixed(self.params.alpha, self.params.fade)
