"""A chunking policy of one's own.

tanglebed trials compare --policies max,planned,examples/step_policy.py:JustUnder --sizes 10000,40000
"""

import numpy as np

from orchestrator.submission.policies import Policy
from orchestrator.submission.terms import CAPACITY, Terms, blocks_for, equal_split


class JustUnder(Policy):
    """The cheapest of the first twenty equal splits."""

    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        fewest = blocks_for(size, CAPACITY)
        return min(
            (equal_split(size, count) for count in range(fewest, min(fewest + 20, size + 1))), key=terms.cost
        )
