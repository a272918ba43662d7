"""The shape of the DAG that was built, judged from all blocks as if none were ever hidden."""

from functools import cached_property

import numpy as np

from nodes.compiled import kernel
from nodes.setup import NONE
from orchestrator.results.evidence import Evidence
from orchestrator.results.statistics import Metric, quantiles, share

METRICS = (
    "tips_mean",
    "orphan_rate",
    "embedded_rate",
    "lazy_rate",
    "wait_p50_s",
    "wait_p99_s",
    "attacker_approval_rate",
)


class Dag:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._parents, self._issued_at = evidence.parents, evidence.issued_at

    @cached_property
    def first_approved(self) -> np.ndarray:
        """When each block's first approver was issued, or infinity."""
        times = np.full(len(self._parents) + 1, np.inf)  # The last entry takes what NONE points to.
        for column in self._parents.T:
            np.minimum.at(times, column, self._issued_at)
        return times[:-1]

    def tips_at(self, times: np.ndarray) -> np.ndarray:
        """Blocks issued before each time, with no approver issued before it."""
        return np.searchsorted(np.sort(self._issued_at), times) - np.searchsorted(
            np.sort(self.first_approved), times
        )

    def metrics(self) -> dict[str, Metric]:
        evidence = self._evidence
        if evidence.setup.preloaded:
            return dict.fromkeys(METRICS)
        own, early, end = evidence.honest_transactions, evidence.first_half, self._issued_at.max()
        as_tip = np.minimum(self.first_approved, end) - np.maximum(self._issued_at, end / 2)
        late = own[len(own) - max(len(own) // 10, 1) :]
        choices = self._parents[own][self._parents[own] != NONE]
        waits = np.minimum(self.first_approved[early], end) - self._issued_at[early]
        values = (
            share(as_tip[as_tip > 0].sum(), end / 2),
            share(np.isinf(self.first_approved[early]).sum(), len(early)),
            share(embedded(self._parents, early, late)[early].sum(), len(early)),
            share(self._lazy()[choices].sum(), len(choices)),
            *quantiles(waits, [0.5, 0.99]),
            share((~evidence.setup.honestly_issued()[choices]).sum(), len(choices))
            if any(len(role.peers) for role in evidence.setup.roles)
            else None,
        )
        return dict(zip(METRICS, values, strict=True))

    def _lazy(self) -> np.ndarray:
        """Blocks whose parents were all old, and approved already."""
        issued, parents = self._issued_at[:, None], self._parents
        old = issued - self._issued_at[parents] > self._evidence.setup.lazy_after
        stale = (old & (self.first_approved[parents] < issued)) | (parents == NONE)
        return stale.all(axis=1) & (parents[:, 0] != NONE)


@kernel
def embedded(parents: np.ndarray, early: np.ndarray, late: np.ndarray) -> np.ndarray:
    """Marks those of `early` that 95% of `late` approve, directly or not.

    Counting takes a sweep per 64 blocks, but few need it: whatever an embedded block approves is
    embedded too, and what no late block reaches is not.
    """
    reached, found = np.zeros(len(parents), np.bool_), np.zeros(len(parents), np.bool_)
    reached[late] = True
    _mark_past(parents, reached)
    unknown = early[reached[early]]
    while len(unknown):
        tried, unknown = unknown[-64:], unknown[:-64]
        bits = np.zeros(len(parents), np.int64)
        for bit, block in enumerate(tried):
            bits[block] = 1 << bit
        for block in range(tried[0], len(parents)):
            for parent in parents[block]:
                bits[block] |= bits[parent] if parent != NONE else 0
        for bit, block in enumerate(tried):
            found[block] |= 100 * (bits[late] >> bit & 1).sum() >= 95 * len(late)
        _mark_past(parents, found)
        unknown = unknown[~found[unknown]]
    return found


@kernel
def _mark_past(parents: np.ndarray, marked: np.ndarray) -> None:
    for block in range(len(parents) - 1, 0, -1):
        if marked[block]:
            for parent in parents[block]:
                if parent != NONE:
                    marked[parent] = True
