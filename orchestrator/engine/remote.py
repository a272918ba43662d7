"""Runs peers on Ray actors. Their mail goes from actor to actor; only the time passes through here."""

import itertools
import pickle
import time
from types import ModuleType
from typing import Any, Literal

from orchestrator.engine.actor import HostActor, Stamp
from orchestrator.engine.clocks import Watcher, combined, is_over, run_virtual
from orchestrator.engine.cluster import ray_session
from orchestrator.engine.host import Status, place
from orchestrator.errors import RunError
from orchestrator.results.evidence import Testimony
from orchestrator.scenario.plan import Plan

Actors = int | Literal["peers"] | None

_ACTOR_BYTES = 250 * 2**20  # with its kernels loaded
_WALL_ACTORS_PER_CORE = 8


def run_on_ray(plan: Plan, actors: Actors, address: str | None, watch: Watcher) -> list[Testimony]:
    with ray_session(address, plan.scenario.algorithms) as ray:
        crew = _Crew(ray, plan, _count(plan, actors, ray.cluster_resources()))
        try:
            crew.prepare()
            if plan.scenario.settings.clock == "wall":
                crew.run_wall(watch)
            else:
                run_virtual(plan, crew.advance, watch)
            return crew.ask("testify")
        finally:
            crew.dismiss()


def _count(plan: Plan, actors: Actors, resources: dict[str, float]) -> int:
    peers, cores = plan.setup.peers, max(int(resources.get("CPU", 1)), 1)
    room = int(resources["memory"] // _ACTOR_BYTES)
    if actors is None:
        fit = plan.scenario.settings.clock == "wall" and peers <= min(room, cores * _WALL_ACTORS_PER_CORE)
        return peers if fit else min(cores, peers)
    count = peers if actors == "peers" else min(actors, peers)
    if count > max(2 * room, 1):
        raise RunError(f"{count} actors do not fit in the cluster's memory. Ask for at most {2 * room}")
    return count


class _Crew:
    def __init__(self, ray: ModuleType, plan: Plan, count: int) -> None:
        self._ray, self._plan = ray, plan
        self._groups = place(plan.setup.peers, count)
        options = {
            "num_cpus": 0,
            "max_concurrency": 2,
            "scheduling_strategy": "SPREAD",
            "enable_task_events": False,
        }
        remote = ray.remote(**options)(HostActor)
        self._actors = [remote.remote() for _ in range(count)]
        self._statuses = [Status(0.0, 0, finished=False)] * count
        self._expected: list[list[Stamp]] = [[] for _ in range(count)]
        self._steps = itertools.count(1)

    def prepare(self) -> None:
        plan = self._ray.put(pickle.dumps(self._plan, protocol=5))
        actors = self._actors
        self._get(
            [actor.prepare.remote(plan, self._groups, index, actors) for index, actor in enumerate(actors)]
        )

    def ask(self, method: str) -> list[Any]:
        return self._get([getattr(actor, method).remote() for actor in self._actors])

    def advance(self, until: float) -> Status:
        """One window, on the actors that have anything to do in it."""
        step = next(self._steps)
        closing = until >= (self._statuses[0].rounds + 1) * self._plan.setup.round_time
        busy = [index for index, status in enumerate(self._statuses) if closing or status.next_time < until]
        replies = self._get(
            [self._actors[index].advance.remote(step, until, self._expected[index]) for index in busy]
        )
        for index, (status, _) in zip(busy, replies, strict=True):
            self._statuses[index], self._expected[index] = status, []
        for sender, (_, arrivals) in zip(busy, replies, strict=True):
            for index, earliest in arrivals.items():
                status = self._statuses[index]
                self._statuses[index] = status._replace(next_time=min(status.next_time, earliest))
                self._expected[index].append((step, sender))
        return combined(self._statuses)

    def run_wall(self, watch: Watcher) -> None:
        self.ask("connect")
        offsets = [self._clock_offset(actor) for actor in self._actors]
        start = time.monotonic() + 0.2 + 0.005 * len(offsets)
        runs = [
            actor.run_free.remote(start + offset) for actor, offset in zip(self._actors, offsets, strict=True)
        ]
        while not is_over(self._plan, status := combined(self.ask("status"))):
            watch(status.rounds)
            pause = min(max(self._plan.setup.round_time / 4, 0.05), 0.5)
            ended, _ = self._ray.wait(runs, num_returns=len(runs), timeout=pause)
            self._get(ended)
        self.ask("stop")
        self._get(runs)

    def dismiss(self) -> None:
        for actor in self._actors:
            self._ray.kill(actor)

    def _clock_offset(self, actor: Any) -> float:
        """How far the actor's clock is ahead of this one, from the quickest of a few round trips."""
        trips = []
        for _ in range(5):
            sent = time.monotonic()
            (theirs,) = self._get([actor.clock.remote()])
            trip = time.monotonic() - sent
            trips.append((trip, theirs - sent - trip / 2))
        return min(trips)[1]

    def _get(self, calls: list[Any]) -> list[Any]:
        """Their results. Meanwhile it checks on every actor, as one may be waiting for a dead one's mail."""
        errors = self._ray.exceptions
        try:
            while True:
                try:
                    return self._ray.get(calls, timeout=1)
                except errors.GetTimeoutError:
                    checks = [actor.status.remote() for actor in self._actors]
                    self._ray.get(self._ray.wait(checks, num_returns=len(checks), timeout=1)[0])
        except errors.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, RunError) else error) from None
        except errors.OutOfMemoryError:
            raise RunError("an actor ran out of memory. Use fewer peers, transactions or actors") from None
        except errors.RayActorError:
            raise RunError(
                "an actor died: its process was killed, ran out of memory or lost its machine"
            ) from None
