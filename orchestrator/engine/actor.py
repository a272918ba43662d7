"""A host in a Ray actor. One thread runs it, while another takes mail and questions."""

import contextlib
import pickle
import queue
import time
from typing import Any

from orchestrator.engine.clocks import run_wall
from orchestrator.engine.host import Host, Mail, Status
from orchestrator.engine.rehearsal import rehearse
from orchestrator.results.evidence import Testimony
from orchestrator.scenario.algorithms import blaming_plugins
from orchestrator.scenario.plan import Plan

Stamp = tuple[int, int]  # a step's number and its sender


class HostActor:
    """Arrays come pickled, because Ray would make them read-only and Numba would then compile anew."""

    def __init__(self) -> None:
        self._letters: queue.SimpleQueue[tuple[Stamp, bytes] | None] = queue.SimpleQueue()
        self._opened: set[Stamp] = set()
        self._status = Status(0.0, 0, finished=False)
        self._stopped = False

    def prepare(self, pickled_plan: bytes, groups: list[range], index: int, actors: list[Any]) -> None:
        self._plan: Plan = pickle.loads(pickled_plan)
        self._index, self._actors = index, actors
        with blaming_plugins(self._plan.scenario.algorithms):
            rehearse(self._plan.scenario)
            self._host = Host(self._plan, groups, index)

    def deliver(self, stamp: Stamp, pickled_mail: bytes) -> None:
        self._letters.put((stamp, pickled_mail))

    def advance(self, step: int, until: float, expected: list[Stamp]) -> tuple[Status, dict[int, float]]:
        """One window of the virtual clock. Returns the host's status and when its mail arrives where."""
        while not self._opened.issuperset(expected):
            self._open_letter(timeout=None)
        self._opened.difference_update(expected)
        with blaming_plugins(self._plan.scenario.algorithms):
            outbox = self._host.advance(until)
        self._send(outbox, step)
        return self._host.status, {host: mail.earliest for host, mail in outbox.items()}

    def run_free(self, start: float) -> None:
        """The wall clock, until the last round or `stop`."""

        def keep_going(status: Status) -> bool:
            self._status = status
            return not self._stopped and status.rounds < self._plan.last_round

        with blaming_plugins(self._plan.scenario.algorithms):
            run_wall(self._host, start, self._wait_for_mail, self._send, keep_going)

    def connect(self) -> None:
        """Open the line to every other actor, so that the first real message does not wait for that."""
        import ray

        ray.get([actor.clock.remote() for actor in self._actors])

    def clock(self) -> float:
        return time.monotonic()

    def status(self) -> Status:
        return self._status

    def stop(self) -> None:
        self._stopped = True
        self._letters.put(None)

    def testify(self) -> Testimony:
        return self._host.testify()

    def _send(self, outbox: dict[int, Mail], step: int = 0) -> None:
        for host, mail in outbox.items():
            self._actors[host].deliver.remote((step, self._index), pickle.dumps(mail, protocol=5))

    def _open_letter(self, timeout: float | None) -> None:
        if letter := self._letters.get(timeout=timeout):
            self._opened.add(letter[0])
            self._host.accept(pickle.loads(letter[1]))

    def _wait_for_mail(self, seconds: float) -> None:
        with contextlib.suppress(queue.Empty):
            self._open_letter(seconds)
        for _ in range(self._letters.qsize()):
            self._open_letter(None)
