"""Issues some peers' scheduled transactions: has their parents chosen, and stores the blocks."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from nodes.algorithm import Context
from nodes.attacks.attack import Attack, DagAttack
from nodes.compiled import kernel
from nodes.draws import fold_each
from nodes.record import Meter
from nodes.setup import NONE
from nodes.tangle.blocks import store
from nodes.tangle.views import Views, log_block
from nodes.tips.consistency import Consistency
from nodes.tips.selector import Requests, Selector


class Agenda(NamedTuple):
    """Transactions in order of time."""

    requests: Requests
    chooser: np.ndarray  # the attack that chooses the parents, or NONE for the selector
    hidden_until: np.ndarray


class Issuer:
    def __init__(
        self,
        on_duty: np.ndarray,
        selector: Selector,
        attacks: list[Attack],
        consistency: Consistency | None,
        context: Context,
        meter: Meter,
    ) -> None:
        self._context, self._consistency, self._meter = context, consistency, meter
        builders = {attack.role.number: attack for attack in attacks if isinstance(attack, DagAttack)}
        self._agenda = _agenda(context, on_duty, builders)
        self._choosers: dict[int, Selector] = {NONE: selector, **builders}
        rows, times, blocks, _ = self._agenda.requests
        blind_for = 0.0 if consistency else context.setup.issue_delay
        self._wave_ends = _wave_ends(rows, times, self._agenda.chooser, len(on_duty), float(blind_for))
        self.holds_back = context.setup.issue_delay > 0 or bool(self._agenda.hidden_until.any())
        self._logged = np.column_stack((rows, blocks))
        self._times = np.append(times, np.inf).data
        self._next, self.next_time = 0, self._times[0]

    @property
    def selections(self) -> int:
        """How many blocks' parents the selector has chosen."""
        return int((self._agenda.chooser[: self._next] == NONE).sum())

    def issue(self, until: float, now: float) -> np.ndarray:
        """Issue what is due before `until`. Returns a (row, block) pair for each."""
        first = self._next
        while self.next_time < until:
            stop = bisect_left(self._times, until, self._next, self._wave_ends.item(self._next))
            self._issue_wave(slice(self._next, stop), now)
            self._next, self.next_time = stop, self._times[stop]
        return self._logged[first : self._next]

    def _issue_wave(self, wave: slice, now: float) -> None:
        setup, ((rows, times, blocks, keys), chooser, hidden_until) = self._context.setup, self._agenda
        requests, role = Requests(rows[wave], times[wave], blocks[wave], keys[wave]), chooser.item(wave.start)
        with self._meter("selecting" if role == NONE else "attacking"):
            if self._consistency:
                parents = self._consistency.select(self._choosers[role], requests, setup.parents)
            else:
                parents = self._choosers[role].checked_select(requests, setup.parents)
        _store(self._context.views, requests, parents, now, setup.issue_delay, hidden_until[wave])


def _agenda(context: Context, on_duty: np.ndarray, attacks: dict[int, DagAttack]) -> Agenda:
    schedule, peers = context.setup.schedule, context.peers
    blocks = np.flatnonzero(np.isin(schedule.issuer, peers.start + np.flatnonzero(on_duty)))
    issuers, times = schedule.issuer[blocks].astype(np.int64), schedule.time[blocks]
    chooser, hidden_until = np.full(len(blocks), NONE), np.zeros(len(blocks))
    for index, attack in attacks.items():
        # The first side of an attack's double spend is an ordinary payment, made in the open.
        planned = (schedule.added_by[blocks] == index) & (schedule.rival[blocks] != blocks + 1)
        hidden_until[planned] = attack.release_time(attack.params, attack.role.start)
        turned = np.isin(issuers, attack.role.peers) & (times >= attack.role.start)
        chooser[planned | (turned & attack.takes_workload)] = index
    keys = fold_each(context.key("tips"), blocks)
    return Agenda(Requests(issuers - peers.start, times, blocks, keys), chooser, hidden_until)


@kernel
def _wave_ends(
    rows: np.ndarray, times: np.ndarray, chooser: np.ndarray, peers: int, blind_for: float
) -> np.ndarray:
    """Where the longest wave from each transaction on ends.

    A wave is a run of selections by the selector, none of which could see a block made in it.
    An attack's choice is a wave by itself.
    """
    ends, next_own = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    following = np.full(peers, len(rows))  # per peer, its next transaction
    end = len(rows)
    for index in range(len(rows) - 1, -1, -1):
        later = next_own[index] = following[rows[index]]
        following[rows[index]] = index
        while later < end and times[later] < times[index] + blind_for:
            later = next_own[later]
        end = min(end, later)
        ends[index], end = (end, end) if chooser[index] == NONE else (index + 1, index)
    return ends


@kernel
def _store(
    views: Views,
    requests: Requests,
    parents: np.ndarray,
    now: float,
    issue_delay: float,
    hidden_until: np.ndarray,
) -> None:
    for index, block in enumerate(requests.blocks):
        issued_at = max(requests.times[index], now)
        store(views.blocks, block, parents[index], issued_at)
        log_block(views, requests.rows[index], block, max(issued_at + issue_delay, hidden_until[index]))
