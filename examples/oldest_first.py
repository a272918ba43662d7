"""A selector that favours the tips that have waited longest.

tanglebed run lazy --set tips.selector=examples/oldest_first.py:OldestFirst
"""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.tangle.view import View
from nodes.tips.selector import Selector


class OldestFirst(Selector):
    class Params(Parameters):
        power: float = Field(1.0, ge=0)  # 0 ignores how long a tip has waited
        max_gap: float = Field(3.0, gt=0)  # seconds between a tip and its youngest parent

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        tips = [tip for tip in view.tips if not self.looks_lazy(view, tip)] or list(view.tips)
        waits = np.array([view.now - view.arrived_at(tip) for tip in tips])
        odds = (waits + 0.001) ** self.params.power
        return rng.choice(tips, min(count, len(tips)), replace=False, p=odds / odds.sum()).tolist()

    def looks_lazy(self, view: View, tip: int) -> bool:
        youngest = max(map(view.issued_at, view.parents(tip)), default=0.0)
        return view.issued_at(tip) - youngest > self.params.max_gap
