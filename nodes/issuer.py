"""Issues a group's scheduled transactions: has their parents chosen, and stores the blocks."""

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
    """The group's transactions, in order of time but for those of the current step."""

    requests: Requests
    chooser: np.ndarray  # the attack that chooses the parents, or NONE for the selector
    hidden_until: np.ndarray


class Issuer:
    def __init__(
        self,
        selector: Selector,
        attacks: list[Attack],
        consistency: Consistency | None,
        context: Context,
        meter: Meter,
    ) -> None:
        self._context, self._consistency, self._meter = context, consistency, meter
        builders = {attack.role.number: attack for attack in attacks if isinstance(attack, DagAttack)}
        self._agenda = _agenda(context, builders)
        self._choosers: dict[int, Selector] = {NONE: selector, **builders}
        self._next = 0

    @property
    def next_time(self) -> float:
        times = self._agenda.requests.times
        return times[self._next] if self._next < len(times) else np.inf

    @property
    def selections(self) -> int:
        """How many blocks' parents the selector has chosen."""
        return int((self._agenda.chooser[: self._next] == NONE).sum())

    def issue(self, until: float, now: float, on_duty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Issue what is due before `until` at the peers `on_duty`. Returns the new blocks' rows and ids."""
        setup, agenda, first = self._context.setup, self._agenda, self._next
        blind_for = 0.0 if self._consistency else setup.issue_delay
        for stop in _waves(agenda, first, until, on_duty, blind_for):
            wave = slice(self._next, stop)
            requests = Requests(*(column[wave] for column in agenda.requests))
            role = agenda.chooser[wave.start]
            with self._meter("selecting" if role == NONE else "attacking"):
                if self._consistency:
                    parents = self._consistency.select(self._choosers[role], requests, setup.parents)
                else:
                    parents = self._choosers[role].checked_select(requests, setup.parents)
            _store(self._context.views, requests, parents, now, setup.issue_delay, agenda.hidden_until[wave])
            self._next = wave.stop
        return agenda.requests.rows[first : self._next], agenda.requests.blocks[first : self._next]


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
def _waves(agenda: Agenda, first: int, until: float, on_duty: np.ndarray, blind_for: float) -> list[int]:
    """Bring what is due at the peers on duty to the front, and return where each of its waves ends."""
    rows, times, blocks, keys = agenda.requests
    due = slice(first, first + np.searchsorted(times[first:], until))
    acts = on_duty[rows[due]]
    order = np.concatenate((np.flatnonzero(acts), np.flatnonzero(~acts)))
    for column in rows, blocks, keys, agenda.chooser:
        _reorder(column[due], order)
    for clock in times, agenda.hidden_until:
        _reorder(clock[due], order)
    ends, stop = [first], first + acts.sum()
    while ends[-1] < stop:
        ends.append(_end_of_wave(agenda, ends[-1], stop, blind_for))
    return ends[1:]


@kernel
def _reorder(values: np.ndarray, order: np.ndarray) -> None:
    for place, value in enumerate(values[order]):
        values[place] = value


@kernel
def _end_of_wave(agenda: Agenda, first: int, stop: int, blind_for: float) -> int:
    """A wave is a run of selections by one chooser, none of which could see a block made in it."""
    rows, times = agenda.requests.rows, agenda.requests.times
    began = {rows[first]: times[first]}
    last = first + 1
    while last < stop and agenda.chooser[last] == agenda.chooser[first] == NONE:
        if rows[last] not in began:
            began[rows[last]] = times[last]
        elif began[rows[last]] + blind_for <= times[last]:
            break
        last += 1
    return last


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
