"""A host in a Ray actor. One thread runs it, while another answers the coordinator's questions."""

import os
import pickle
from typing import NamedTuple

from orchestrator.engine.clocks import run_virtual, run_wall
from orchestrator.engine.host import Host, Status
from orchestrator.engine.lockstep import Lockstep
from orchestrator.engine.post import Post
from orchestrator.engine.realtime import PATIENCE, Contact, RealTime
from orchestrator.engine.rehearsal import rehearse
from orchestrator.engine.wires import Wires
from orchestrator.results.testimony import Testimony
from orchestrator.scenario.algorithms import blaming_plugins
from orchestrator.scenario.plan import Plan


class Whereabouts(NamedTuple):
    pid: int
    address: str  # of its post


class Pulse(NamedTuple):
    status: Status
    under_way: bool
    steps: int  # barriers passed
    awaited: set[int]  # the actors that it is waiting for at the next


class Handover(NamedTuple):
    testimony: Testimony
    ended: float  # on the wall clock
    contacts: dict[int, Contact]


class HostActor:
    def __init__(self, secret: bytes, wall: bool) -> None:
        import ray

        ip = ray.util.get_node_ip_address()
        self._post = Post(ip, secret, PATIENCE) if wall else Wires(ip, secret)
        self._lockstep = Lockstep(self._post)
        self._status, self._stopped = Status(0.0, 0, finished=False), False
        self._under_way = False
        self._lost: list[range] = []
        self._ended, self._contacts = 0.0, dict[int, Contact]()

    def prepare(self, pickled_plan: bytes) -> Whereabouts:
        """The plan comes pickled, as Ray would make its arrays read-only and Numba would compile anew."""
        self._plan: Plan = pickle.loads(pickled_plan)
        with blaming_plugins(self._plan.scenario.algorithms):
            rehearse(self._plan.scenario)
        return Whereabouts(os.getpid(), self._post.address)

    def run(self, addresses: list[str], groups: list[range]) -> None:
        """The virtual clock runs to the end, and the wall clock until the last round or `stop`."""
        self._post.connect(addresses)
        with blaming_plugins(self._plan.scenario.algorithms):
            self._host = Host(self._plan, groups, self._post.index)
            for _ in range(2):  # After one, this actor's lines are open; after two, everyone's are.
                self._lockstep.exchange(dict.fromkeys(self._post.others))
            self._under_way = True
            self._run_wall(self._post) if isinstance(self._post, Post) else self._run_virtual()
        self._testimony = self._host.testify(self._post.bytes_sent, self._post.idle_cpu)

    def pulse(self) -> Pulse:
        return Pulse(self._status, self._under_way, self._lockstep.steps, self._lockstep.awaited)

    def write_off(self, peers: range) -> None:
        self._lost.append(peers)

    def stop(self) -> None:
        self._stopped = True

    def hand_over(self) -> Handover:
        return Handover(self._testimony, self._ended, self._contacts)

    def _run_virtual(self) -> None:
        def advance(until: float) -> Status:
            self._status = self._lockstep.advance(self._host, until)
            return self._status

        run_virtual(self._plan, advance, lambda round: None)

    def _run_wall(self, post: Post) -> None:
        host, real_time = self._host, RealTime(post)

        def wait(seconds: float) -> None:
            losses = real_time.losses
            for mail in real_time.collect(seconds):
                host.accept(mail)
            if real_time.losses > losses:  # A dead line is dead both ways.
                host.repeat_snapshots()

        def keep_going(status: Status) -> bool:
            self._status = status
            while self._lost:
                host.write_off(self._lost.pop())
            return not self._stopped and status.rounds < self._plan.last_round

        run_wall(host, real_time.now, wait, real_time.send, keep_going)
        self._ended, self._contacts = real_time.now(), real_time.contacts
