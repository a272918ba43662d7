"""Attackers that serve only each other."""

import itertools

import numpy as np

from nodes.attacks.attack import DagAttack
from nodes.setup import GENESIS
from nodes.tangle.view import View


class Selfish(DagAttack):
    """Approve the attackers' newest blocks and no others, and pass on no honest block."""

    relays_honest_blocks = False

    def prepare(self) -> None:
        self._allied = np.flatnonzero(np.isin(self.context.setup.schedule.issuer, self.role.peers))

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        earlier = self._allied[: np.searchsorted(self._allied, view.issuing)]
        usable = (int(block) for block in earlier[::-1] if block in view and view.likes(block))
        return list(itertools.islice(usable, count)) or [GENESIS]
