"""E-IOTA: a mix of unweighted, lightly weighted and heavily weighted steps."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from nodes.tangle.walks import Bias
from nodes.tips.walker import Walker


class EIota(Walker):
    """Alpha is drawn at each step, as in its authors' code."""

    class Params(Walker.Params):
        low_alpha: float = Field(0.1, ge=0)
        high_alpha: float = Field(5.0, ge=0)
        unweighted_share: float = Field(0.10, ge=0, le=1)
        high_share: float = Field(0.35, ge=0, le=1)

        @model_validator(mode="after")
        def _in_order(self) -> Self:
            if self.unweighted_share + self.high_share > 1 or self.low_alpha > self.high_alpha:
                raise ValueError(
                    "the two shares must add up to at most 1, and low_alpha be at most high_alpha"
                )
            return self

    def bias(self) -> Bias:
        params = self.params
        alphas = np.array([0.0, params.low_alpha, params.high_alpha])
        chances = [
            params.unweighted_share,
            1 - params.unweighted_share - params.high_share,
            params.high_share,
        ]
        return Bias(np.column_stack([alphas, alphas]), np.array(chances))
