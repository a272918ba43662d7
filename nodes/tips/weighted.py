"""The random walks of the Tangle's white paper."""

from pydantic import Field

from nodes.tangle.walks import Bias
from nodes.tips.walker import Walker, fixed


class Unweighted(Walker):
    def bias(self) -> Bias:
        return fixed(0.0)


class Weighted(Walker):
    class Params(Walker.Params):
        alpha: float = Field(0.01, ge=0)

    def bias(self) -> Bias:
        return fixed(self.params.alpha)
