"""Issues a group's scheduled transactions: has their parents chosen, checks them, and stores the blocks."""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import AlgorithmError, Context
from nodes.attacks.attack import Attack, DagAttack
from nodes.compiled import kernel
from nodes.draws import fold_each
from nodes.setup import NONE
from nodes.tangle.blocks import store
from nodes.tangle.views import LOGGED, Views, log_block
from nodes.tips.selector import Requests, Selector


class Agenda(NamedTuple):
    """The group's transactions, in order."""

    requests: Requests
    chooser: np.ndarray  # the attack that chooses the parents, or NONE for the selector
    hidden_until: np.ndarray


class Issuer:
    def __init__(self, selector: Selector, attacks: list[Attack], context: Context) -> None:
        self._context = context
        self._choosers = {
            index: attack for index, attack in enumerate(attacks) if isinstance(attack, DagAttack)
        }
        self._agenda = _agenda(context, self._choosers)
        self._choosers[NONE] = selector  # type: ignore[assignment]
        self._next = 0

    @property
    def next_time(self) -> float:
        times = self._agenda.requests.times
        return times[self._next] if self._next < len(times) else np.inf

    def issue(self, until: float, now: float) -> tuple[np.ndarray, np.ndarray]:
        """Issue all that is due before `until`, and return the rows and ids of the new blocks."""
        setup, agenda, first = self._context.setup, self._agenda, self._next
        while self.next_time < until:
            wave = slice(self._next, _end_of_wave(agenda, self._next, until, setup.issue_delay))
            requests = Requests(*(column[wave] for column in agenda.requests))
            role = agenda.chooser[wave.start]
            parents = np.ascontiguousarray(self._choosers[role].select(requests, setup.parents), np.int32)
            self._check(role, requests, parents)
            _store(self._context.views, requests, parents, now, setup.issue_delay, agenda.hidden_until[wave])
            self._next = wave.stop
        return agenda.requests.rows[first : self._next], agenda.requests.blocks[first : self._next]

    def _check(self, role: int, requests: Requests, parents: np.ndarray) -> None:
        chooser, most = self._choosers[role], self._context.setup.max_parents
        if parents.ndim != 2 or len(parents) != len(requests.rows) or parents.shape[1] > most:
            raise AlgorithmError(
                chooser, "select", f"must return a row of up to {most} parents for each request"
            )
        index, parent = _first_fault(self._context.views, requests, parents, role != NONE)
        if index != NONE:
            method = "choose" if type(chooser).choose is not Selector.choose else "select"
            peer = self._context.peers[requests.rows[index]]
            fault = "no parent" if parent == NONE else f"block {parent}, which peer {peer} has not seen"
            raise AlgorithmError(chooser, method, f"returned {fault}")


def _agenda(context: Context, attacks: dict[int, DagAttack]) -> Agenda:
    schedule, peers = context.setup.schedule, context.peers
    blocks = np.flatnonzero((schedule.issuer >= peers.start) & (schedule.issuer < peers.stop))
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
def _end_of_wave(agenda: Agenda, first: int, until: float, issue_delay: float) -> int:
    """A wave is a run of selections by one chooser, none of which could see a block made in it."""
    rows, times = agenda.requests.rows, agenda.requests.times
    began = {rows[first]: times[first]}
    last = first + 1
    while last < len(rows) and times[last] < until and agenda.chooser[last] == agenda.chooser[first] == NONE:
        if rows[last] not in began:
            began[rows[last]] = times[last]
        elif began[rows[last]] + issue_delay <= times[last]:
            break
        last += 1
    return last


@kernel
def _first_fault(views: Views, requests: Requests, parents: np.ndarray, attacking: bool) -> tuple[int, int]:
    """The first request with no parent or an unseen one. An attacker may build on what it still hides."""
    for index, row in enumerate(requests.rows):
        chosen = 0
        for parent in parents[index]:
            if parent == NONE:
                continue
            if not 0 <= parent < requests.blocks[index]:
                return index, parent
            seen = (
                views.stage[row, parent] >= LOGGED and views.arrived_at[row, parent] <= requests.times[index]
            )
            if not (seen or (attacking and views.stage[row, parent] == LOGGED)):
                return index, parent
            chosen += 1
        if not chosen:
            return index, NONE
    return NONE, NONE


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
