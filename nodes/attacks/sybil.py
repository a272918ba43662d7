"""Attackers that pose as many peers."""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.attacks.attack import Campaign, DagAttack, Extra
from nodes.attacks.cautious import OpposeMajority
from nodes.tangle.view import View


class Sybil(OpposeMajority, DagAttack):
    """Every identity can be drawn into a quorum, where it opposes the majority, and issues as a peer does."""

    class Params(Parameters):
        identities: int = Field(5, ge=1, le=1000)  # per attacker

    takes_workload = False

    def prepare(self) -> None:
        self.identities = self.params.identities

    @classmethod
    def plan(cls, params: Params, campaign: Campaign) -> Extra:
        times = campaign.poisson((params.identities - 1) * campaign.own_rate)
        return Extra(times, campaign.anyone(times))

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        return rng.choice(view.tips, count).tolist()
