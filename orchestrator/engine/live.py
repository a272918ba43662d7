"""A testbed network that runs in real time, and takes blocks from outside through one honest peer.

A run's transactions are fixed before it starts, so that peer, the gateway, is given regular slots.
A slot carries a block from outside when one is waiting, and is an ordinary block otherwise.
"""

import itertools
import math
import threading
import time
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nodes.algorithm import Context
from nodes.draws import key_for
from nodes.setup import NONE, Nature, Schedule
from nodes.stardust.block import MAX_PARENTS
from nodes.tangle.views import Views
from nodes.tips.selector import Requests, Selector
from orchestrator.engine.clocks import is_over, run_wall
from orchestrator.engine.host import Host, Status, place
from orchestrator.engine.memory import Size, check_memory
from orchestrator.engine.rehearsal import rehearse
from orchestrator.errors import InputError
from orchestrator.scenario.algorithms import blaming_plugins
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.plan import Plan, make_plan

_STEPS_PER_ROUND = 50  # at most; stepping at every message would take a whole core


@dataclass(eq=False)
class Entry:
    """A block of the network, or one from outside that waits for a slot."""

    parents: list[Entry]
    issued_at: float
    index: int = NONE  # its id in the run, once it has one


class LiveNetwork:
    """`run` needs a thread of its own. Any other use must hold `lock`."""

    def __init__(self, scenario: Scenario, lifetime: float, slot_rate: float) -> None:
        self.lock = threading.Condition()
        self.waiting: deque[Entry] = deque()
        self.round_time = scenario.round_time
        self._scenario, self._lifetime = scenario, lifetime
        self._stopped = False
        self._selections = itertools.count()
        with blaming_plugins(scenario.algorithms):
            plan = make_plan(_stretched(scenario, lifetime, slot_rate))
            rehearse(plan.scenario)
            steady = ~plan.setup.faults.down(0, np.inf)
            self.gateway = int(np.argmax(steady & plan.setup.measured_peers()))
            self._plan = self._with_slots(plan, np.arange(1, lifetime * slot_rate + 1) / slot_rate)
            self._host = Host(self._plan, place(plan.setup.peers, 1), 0)
        self._start = time.monotonic()

    @property
    def now(self) -> float:
        return time.monotonic() - self._start

    @property
    def rounds(self) -> int:
        return self._host.status.rounds

    @property
    def accepting(self) -> bool:
        return not self._stopped and self.now < self._lifetime

    @property
    def views(self) -> Views:
        return self._selector.context.views

    def run(self) -> None:
        """Until `stop`, or until the lifetime is over and the vote has ended."""

        def wait(seconds: float) -> None:
            self.lock.wait(max(seconds, self.round_time / _STEPS_PER_ROUND))

        def keep_going(status: Status) -> bool:
            return not (self._stopped or is_over(self._plan, status))

        with self.lock, blaming_plugins(self._scenario.algorithms):
            try:
                run_wall(self._host, lambda: self.now, wait, lambda outbox: None, keep_going)
            finally:
                self._stopped = True

    def stop(self) -> None:
        self._stopped = True
        self.lock.notify()

    def select_tips(self) -> list[int]:
        """What the gateway's selector would approve now."""
        # Its view must not run ahead of blocks that are due and not yet issued.
        moment = min(self.now, self._host.status.next_time)
        key = key_for(self._plan.setup.seed, f"gateway's tips {next(self._selections)}")
        requests = Requests(*(np.array([value]) for value in (self.gateway, moment, NONE, key)))
        chosen = self._selector.checked_select(requests, self._plan.setup.parents)[0].tolist()
        return [tip for tip in dict.fromkeys(chosen) if tip != NONE]

    def _with_slots(self, plan: Plan, times: np.ndarray) -> Plan:
        like_share = plan.scenario.settings.workload.like_share
        schedule, is_slot = _add_slots(plan.setup.schedule, times, self.gateway, like_share)

        def selector(context: Context) -> Selector:
            self._selector = plan.setup.selector(context)
            return _Carrier(self._selector, is_slot, self.waiting)

        most = max(plan.setup.max_parents, MAX_PARENTS)
        rounds = math.ceil(times[-1] / self.round_time) + plan.scenario.settings.voting.max_rounds
        setup = replace(plan.setup, schedule=schedule, selector=selector, max_parents=most)
        return replace(plan, setup=setup, last_round=max(plan.last_round, rounds))


class _Carrier(Selector):
    """The scenario's selector, but for slots that carry a block from outside."""

    def __init__(self, selector: Selector, is_slot: np.ndarray, waiting: deque[Entry]) -> None:
        super().__init__(selector.params, selector.context)
        self._selector, self._is_slot, self._waiting = selector, is_slot, waiting
        self._last = Entry([], 0.0)

    def checked_select(self, requests: Requests, count: int) -> np.ndarray:
        chosen = self._selector.checked_select(requests, count)
        parents = np.full((len(chosen), self.context.setup.max_parents), NONE, np.int32)
        parents[:, : chosen.shape[1]] = chosen
        for index in np.flatnonzero(self._is_slot[requests.blocks] & (requests.blocks != NONE)):
            if entry := self._cargo(requests.blocks[index], requests.rows[index], requests.times[index]):
                parents[index] = NONE
                parents[index, : len(entry.parents)] = [parent.index for parent in entry.parents]
        return parents

    def _cargo(self, slot: int, row: int, moment: float) -> Entry | None:
        """Without a vote, a slot's parents may be asked for more than once."""
        if self._last.index != slot and self._waiting and self._is_ready(self._waiting[0], row, moment):
            self._last = self._waiting.popleft()
            self._last.index = int(slot)
        return self._last if self._last.index == slot else None

    def _is_ready(self, entry: Entry, row: int, moment: float) -> bool:
        """A parent from outside may have had its own slot too lately to be in view."""
        views = self.context.views
        return all(
            views.stage[row, parent.index] and views.arrived_at[row, parent.index] <= moment
            for parent in entry.parents
        )


def _stretched(scenario: Scenario, lifetime: float, slot_rate: float) -> Scenario:
    """The scenario under the wall clock, with the same mix of transactions for as long as `lifetime`."""
    load = scenario.settings.workload
    if load.preloaded:
        raise InputError("a preloaded workload builds no DAG to post to. Allowed: workload.preloaded = false")
    counts = {name: getattr(load, name) for name in ("transactions", "invalid", "double_spends")}
    factor = lifetime * load.rate / sum(counts.values())
    counts = {name: math.ceil(count * factor) for name, count in counts.items()}

    def with_counts(**changed: Any) -> Scenario:
        update = {"clock": "wall", "workload": load.model_copy(update=counts | changed)}
        return replace(scenario, settings=scenario.settings.model_copy(update=update))

    try:
        check_memory(
            Size.of(with_counts(transactions=counts["transactions"] + math.ceil(lifetime * slot_rate)))
        )
    except InputError as error:
        raise InputError(f"--lifetime {lifetime:g} is too long for this scenario: {error}") from None
    return with_counts()


def _add_slots(
    schedule: Schedule, times: np.ndarray, peer: int, like_share: float
) -> tuple[Schedule, np.ndarray]:
    """The schedule with a valid transaction of this peer at each time, and which blocks those are."""
    slots = Schedule(times, peer, Nature.VALID, NONE, NONE, like_share)  # type: ignore[arg-type]
    places = np.searchsorted(schedule.time, times, side="right")  # so a conflict's sides stay neighbours
    is_slot = np.insert(np.zeros(len(schedule.time), np.bool_), places, True)
    moved = np.flatnonzero(~is_slot).astype(schedule.rival.dtype)
    renumbered = schedule._replace(rival=np.where(schedule.rival == NONE, NONE, moved[schedule.rival]))
    return Schedule(
        *(np.insert(old, places, new) for old, new in zip(renumbered, slots, strict=True))
    ), is_slot
