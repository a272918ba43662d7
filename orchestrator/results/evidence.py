"""The records of all hosts, put together so that their placement no longer shows."""

from functools import cached_property

import numpy as np

from nodes.record import Standing
from nodes.setup import NONE
from orchestrator.results.losses import with_losses_as_crashes
from orchestrator.results.testimony import Testimony
from orchestrator.scenario.plan import Plan


class Evidence:
    """Arrays have a row per peer, or a column per block with genesis first."""

    def __init__(self, plan: Plan, testimonies: list[Testimony]) -> None:
        self.plan = plan
        self.setup, records = with_losses_as_crashes(plan.setup, testimonies)
        self.schedule = self.setup.schedule
        self.voted, self.rewarded = plan.setup.votes, records[0].rewarded
        self.status = _stack([record.status for record in records])
        self.liked = _stack([record.liked for record in records])
        self.decided_at = _stack([record.decided_at for record in records])
        self.overturned = _stack_if_kept([record.overturned for record in records])
        self.weights = _stack_if_kept([record.weights for record in records])
        self.traffic = _stack([testimony.traffic for testimony in testimonies])
        self.usages = [testimony.usage for testimony in testimonies]
        self.silences = [testimony.silences for testimony in testimonies]
        self.lost = np.concatenate([np.full(usage.peers, usage.lost_s is not None) for usage in self.usages])

        self.parents = np.full((self.setup.blocks, self.setup.max_parents), NONE, np.int32)
        self.issued_at = np.zeros(self.setup.blocks)
        for record in records:
            self.parents[record.stored.ids] = record.stored.parents
            self.issued_at[record.stored.ids] = record.stored.issued_at

        # Under the wall clock, some hosts run a little past the end.
        closed = min(len(record.standings) for record in records)
        sums = np.sum([record.standings[:closed] for record in records], axis=0)
        finished = Standing(*sums.T).done == len(self.honest_peers) * (self.setup.blocks - 1)
        self.rounds = int(np.argmax(finished)) + 1 if finished.any() else closed
        self.standings = Standing(*sums[: self.rounds].T)

    @cached_property
    def honest_peers(self) -> np.ndarray:
        return np.flatnonzero(self.setup.measured_peers())

    @cached_property
    def honest_transactions(self) -> np.ndarray:
        """The ids that most metrics cover."""
        return np.flatnonzero(self.setup.honestly_issued())[1:]

    @property
    def attackers(self) -> int:
        """Peers whose attack began before the last round did, or before the last block was issued."""
        last_chance = max((self.rounds - 1) * self.setup.round_time, self.issued_at.max())
        return sum(len(role.peers) for role in self.setup.roles if role.start <= last_chance)

    @property
    def first_half(self) -> np.ndarray:
        return self.honest_transactions[: len(self.honest_transactions) // 2]


def _stack(arrays: list[np.ndarray]) -> np.ndarray:
    return np.require(arrays[0], requirements=["C", "W"]) if len(arrays) == 1 else np.concatenate(arrays)


def _stack_if_kept(arrays: list[np.ndarray | None]) -> np.ndarray | None:
    kept = [array for array in arrays if array is not None]
    return _stack(kept) if kept else None
