"""The records of all hosts, put together so that their placement no longer shows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from nodes.record import Record, Standing
from nodes.setup import NONE
from orchestrator.scenario.plan import Plan


class Usage(NamedTuple):
    """A row of resources.csv."""

    host: str
    pid: int
    peers: int
    cpu_s: float
    voting_cpu_s: float
    selecting_cpu_s: float
    selections: int  # blocks whose parents the selector chose
    peak_memory_mb: float
    max_lag_s: float | None  # the most that it fell behind the wall clock


class Testimony(NamedTuple):
    """What one host hands in."""

    record: Record
    traffic: np.ndarray  # per peer: messages and bytes sent
    usage: Usage


class Evidence:
    """Arrays have a row per peer, or a column per block with genesis first."""

    def __init__(self, plan: Plan, testimonies: list[Testimony]) -> None:
        self.plan, self.setup, self.schedule = plan, plan.setup, plan.setup.schedule
        records = [testimony.record for testimony in testimonies]
        self.voted, self.rewarded = plan.setup.votes, records[0].rewarded
        self.status = _stack([record.status for record in records])
        self.liked = _stack([record.liked for record in records])
        self.decided_at = _stack([record.decided_at for record in records])
        self.overturned = _stack_if_kept([record.overturned for record in records])
        self.weights = _stack_if_kept([record.weights for record in records])
        self.traffic = _stack([testimony.traffic for testimony in testimonies])
        self.usages = [testimony.usage for testimony in testimonies]

        self.parents = np.full((self.setup.blocks, self.setup.max_parents), NONE, np.int32)
        self.issued_at = np.zeros(self.setup.blocks)
        for record in records:
            self.parents[record.issued.ids] = record.issued.parents
            self.issued_at[record.issued.ids] = record.issued.issued_at

        # Under the wall clock, some hosts run a little past the end.
        finished = max(record.rounds for record in records)
        self.rounds = min(finished, *(len(record.standings) for record in records))
        self.standings = Standing(*np.sum([record.standings[: self.rounds] for record in records], axis=0).T)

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
