"""What the honest peers decided: safety, progress and agreement."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nodes.compiled import kernel
from nodes.opinions import CONFIRMED, REJECTED, UNSEEN
from nodes.setup import Nature
from orchestrator.results.evidence import Evidence
from orchestrator.results.statistics import Metric, quantiles, share


class Counts(NamedTuple):
    """Per transaction, over the honest peers."""

    confirmed: np.ndarray
    rejected: np.ndarray
    liking: np.ndarray
    first_confirmed: np.ndarray
    last_confirmed: np.ndarray
    last_decided: np.ndarray


class Ledgers:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self.counts = _count(evidence.status, evidence.liked, evidence.decided_at, evidence.honest_peers)
        self._peers = len(evidence.honest_peers)
        self._pending = self._peers - self.counts.confirmed - self.counts.rejected
        rival = evidence.schedule.rival
        self._first_sides = np.flatnonzero(rival > np.arange(len(rival)))
        self._second_sides = rival[self._first_sides]

    def metrics(self) -> dict[str, Metric]:
        evidence, counts, peers = self._evidence, self.counts, self._peers
        own, first, second = evidence.honest_transactions, self._first_sides, self._second_sides
        valid = own[evidence.schedule.nature[own] == Nature.VALID]
        once_confirmed = counts.confirmed > 0
        if evidence.overturned is not None:
            once_confirmed |= evidence.overturned[evidence.honest_peers].any(axis=0)
        safety = {
            "forks": _tally(once_confirmed[first] & once_confirmed[second]),
            "split_verdicts": _tally((counts.confirmed > 0) & (counts.rejected > 0)),
            "invalid_confirmed": _tally(
                (counts.confirmed > 0) & (evidence.schedule.nature == Nature.INVALID)
            ),
        }
        waits = _waits(evidence.status, evidence.decided_at, evidence.issued_at, evidence.honest_peers, own)
        confirm_p50, confirm_p99 = quantiles(waits, [0.5, 0.99])
        return {
            "verdict": "forked" if any(safety.values()) else "stalled" if self._stalled(valid) else "pass",
            "agreement": self._agreement(),
            "confirmed_rate": share(counts.confirmed[valid].sum(), peers * len(valid)),
            "undecided_rate": share(self._pending[own].sum(), peers * len(own)),
            **safety,
            "unsettled_conflicts": _tally(self._unsettled),
            "voided_conflicts": _tally(
                (counts.rejected[first] == peers) & (counts.rejected[second] == peers)
            ),
            "rounds": evidence.rounds if evidence.voted else None,
            "confirm_p50_s": confirm_p50,
            "confirm_p99_s": confirm_p99,
            "health": share(evidence.standings.reward.sum(), peers) if evidence.rewarded else None,
            "reversals": None if evidence.voted else int(evidence.standings.reversals.sum()),
            "conflict_p50_s": self._conflict_median(),
        }

    @cached_property
    def _unsettled(self) -> np.ndarray:
        return (self._pending[self._first_sides] > 0) | (self._pending[self._second_sides] > 0)

    def _stalled(self, valid: np.ndarray) -> bool:
        """Where weight confirms, the latest transactions have had no time, so only the first half counts."""
        evidence = self._evidence
        last = evidence.setup.blocks if evidence.voted else evidence.first_half.max(initial=0)
        unconfirmed = self.counts.confirmed[valid[valid <= last]] < self._peers
        return bool(unconfirmed.any() or self._unsettled[self._first_sides <= last].any())

    def _agreement(self) -> float | None:
        evidence = self._evidence
        own = np.zeros(evidence.setup.blocks, np.bool_)
        own[evidence.honest_transactions] = True
        ledgers = np.packbits((evidence.status[evidence.honest_peers] == CONFIRMED) & own, axis=1)
        held = Counter(ledgers.view(f"V{ledgers.shape[1]}").ravel().tolist())
        return max(held.values()) / self._peers if own.any() else None

    def _conflict_median(self) -> float | None:
        """A conflict that never settles counts until the end, so the median is then a lower bound."""
        evidence, decided = self._evidence, self.counts.last_decided
        settled = np.maximum(decided[self._first_sides], decided[self._second_sides])
        settled[self._unsettled] = evidence.rounds * evidence.setup.round_time
        return quantiles(settled - evidence.issued_at[self._second_sides], [0.5])[0]


def _tally(condition: np.ndarray) -> int:
    return int(np.count_nonzero(condition))


@kernel
def _count(status: np.ndarray, liked: np.ndarray, decided_at: np.ndarray, peers: np.ndarray) -> Counts:
    blocks = status.shape[1]
    confirmed, rejected, liking = (
        np.zeros(blocks, np.int64),
        np.zeros(blocks, np.int64),
        np.zeros(blocks, np.int64),
    )
    first, last, decided = np.full(blocks, np.inf), np.full(blocks, -np.inf), np.full(blocks, -np.inf)
    for peer in peers:
        for tx in range(blocks):
            state, time = status[peer, tx], decided_at[peer, tx]
            confirmed[tx] += state == CONFIRMED
            rejected[tx] += state == REJECTED
            liking[tx] += liked[peer, tx] & (state != UNSEEN)
            if state >= CONFIRMED:
                decided[tx] = max(decided[tx], time)
            if state == CONFIRMED:
                first[tx], last[tx] = min(first[tx], time), max(last[tx], time)
    return Counts(confirmed, rejected, liking, first, last, decided)


@kernel
def _waits(
    status: np.ndarray,
    decided_at: np.ndarray,
    issued_at: np.ndarray,
    peers: np.ndarray,
    transactions: np.ndarray,
) -> np.ndarray:
    """From issue to confirmation, for each confirmed pair of a peer and a transaction."""
    waits, count = np.empty(len(peers) * len(transactions)), 0
    for peer in peers:
        for tx in transactions:
            waits[count] = decided_at[peer, tx] - issued_at[tx]
            count += status[peer, tx] == CONFIRMED
    return waits[:count]
