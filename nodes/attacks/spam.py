"""Attackers that add tips to the DAG and take none away."""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.attacks.attack import Campaign, DagAttack, Extra
from nodes.setup import GENESIS
from nodes.tangle.view import View

_TRIES = 32


class Lazy(DagAttack):
    """Approve only blocks that are approved already and older than `lazy_after`, or genesis."""

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        setup = self.context.setup
        old = range(np.searchsorted(setup.schedule.time, view.now - setup.lazy_after))
        return _approved(view, rng, old, count) or [GENESIS]


class Flood(DagAttack):
    """Issue many extra blocks on recent blocks that are approved already, so that no age limit stops them."""

    class Params(Parameters):
        power: float = Field(10.0, gt=0, le=1000)  # times the attackers' part of the workload's rate

    takes_workload = False

    @classmethod
    def plan(cls, params: Params, campaign: Campaign) -> Extra:
        times = campaign.poisson(params.power * campaign.own_rate)
        return Extra(times, campaign.anyone(times))

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        setup = self.context.setup
        recent = range(np.searchsorted(setup.schedule.time, view.now - setup.lazy_after / 2), view.issuing)
        return _approved(view, rng, recent, count) or view.parents(view.blocks[-1])[:count] or [GENESIS]


class Blowball(DagAttack):
    """Bursts of blocks. The first of each is an ordinary block, and all the others approve it alone."""

    class Params(Parameters):
        size: int = Field(100, ge=2, le=1_000_000)
        power: float = Field(5.0, gt=0, le=1000)  # mean rate, in times the attackers' part of the workload's

    takes_workload = False

    @classmethod
    def plan(cls, params: Params, campaign: Campaign) -> Extra:
        bursts = campaign.bursts(params.power * campaign.own_rate, params.size)
        return Extra(bursts.repeat(params.size), campaign.anyone(bursts).repeat(params.size))

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        place = int(np.searchsorted(self.planned, view.issuing))
        core = int(self.planned[place - place % self.params.size])
        return [core] if core != view.issuing else rng.choice(view.tips, count).tolist()


def _approved(view: View, rng: np.random.Generator, among: range, count: int) -> list[int]:
    """Up to `count` blocks that have an approver, drawn evenly."""
    found = []
    for block in rng.integers(among.start, among.stop, _TRIES).tolist() if among else []:
        if block in view and view.likes(block) and view.is_approved(block):
            found.append(block)
            if len(found) == count:
                break
    return found
