"""Attacks on a ledger in which weight settles conflicts. Each opens with a double spend of its own."""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.attacks.attack import Campaign, DagAttack, Extra
from nodes.setup import GENESIS, NONE
from nodes.tangle.view import View


class ParasiteChain(DagAttack):
    """Pay in the open, spend the same money on a hidden chain, and release the chain late.

    One attacker builds it with the power of all. Each link also approves a block from before the
    payment, which leads walks from the main DAG onto the chain.
    """

    class Params(Parameters):
        power: float = Field(1.0, gt=0, le=1000)  # times the attackers' part of the workload's rate
        hidden_for: float = Field(10.0, gt=0)  # seconds

    takes_workload = False

    @classmethod
    def plan(cls, params: Params, campaign: Campaign) -> Extra:
        chain = campaign.poisson(params.power * campaign.own_rate, cls.release_time(params, campaign.start))
        times = np.concatenate([[campaign.start] * 2, chain])
        return Extra(times, np.full(len(times), campaign.attackers[0]), opens_with_conflict=True)

    @classmethod
    def release_time(cls, params: Params, start: float) -> float:
        return start + params.hidden_for

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        payment, place = self.planned[0], int(np.searchsorted(self.planned, view.issuing))
        drawn = rng.integers(payment, size=4 * count).tolist()
        anchors = [block for block in drawn if block in view and view.likes(block)] or [GENESIS]
        return ([int(self.planned[place - 1])] * (place > 1) + anchors)[:count]


class Splitting(DagAttack):
    """Publish both sides of a double spend, and keep their branches level by feeding the lighter."""

    class Params(Parameters):
        power: float = Field(1.0, gt=0, le=1000)  # times the attackers' part of the workload's rate

    takes_workload = False

    @classmethod
    def plan(cls, params: Params, campaign: Campaign) -> Extra:
        feed = campaign.poisson(params.power * campaign.own_rate)
        times = np.concatenate([[campaign.start] * 2, feed])
        issuers = np.concatenate([campaign.attackers[[0, 0]], campaign.anyone(feed)])
        return Extra(times, issuers, opens_with_conflict=True)

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        first, second = self.planned[:2].tolist()
        if view.issuing == second:  # Beside the first side, so that walks meet both at once.
            return [parent for parent in self.context.views.blocks.parents[first].tolist() if parent != NONE][
                :count
            ]
        sides = [side for side in (first, second) if side in view]
        if not sides:
            return rng.choice(view.tips, count).tolist()
        lighter = min(sides, key=view.weight)
        return [view.tip_above(lighter, rng) for _ in range(count)]
