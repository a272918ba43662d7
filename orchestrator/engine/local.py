"""Runs all peers in this process, with no Ray."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from orchestrator.engine.clocks import Watcher, combined, is_over, run_virtual, run_wall
from orchestrator.engine.host import Host, Status, place
from orchestrator.errors import RunError
from orchestrator.results.evidence import Testimony
from orchestrator.scenario.algorithms import blame
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.plan import Plan, make_plan

_rehearsed: set[tuple[object, ...]] = set()


def run_here(plan: Plan, watch: Watcher = lambda round: None, hosts: int = 1) -> list[Testimony]:
    """More than one host gives the same result more slowly, but takes the paths that actors take."""
    rehearse(plan.scenario)
    return (
        _run_wall(plan, watch) if plan.scenario.settings.clock == "wall" else _run_virtual(plan, watch, hosts)
    )


def _run_virtual(plan: Plan, watch: Watcher, hosts: int) -> list[Testimony]:
    groups = place(plan.setup.peers, hosts)
    everyone = [Host(plan, groups, index) for index in range(hosts)]

    def advance(until: float) -> Status:
        for outbox in [host.advance(until) for host in everyone]:
            for index, mail in outbox.items():
                everyone[index].accept(mail)
        return everyone[0].status if hosts == 1 else combined(host.status for host in everyone)

    run_virtual(plan, advance, watch)
    return [host.testify() for host in everyone]


def _run_wall(plan: Plan, watch: Watcher) -> list[Testimony]:
    host = Host(plan, place(plan.setup.peers, 1), 0)

    def keep_going(status: Status) -> bool:
        watch(status.rounds)
        return not is_over(plan, status)

    run_wall(host, time.monotonic(), time.sleep, lambda outbox: None, keep_going)
    return [host.testify()]


def rehearse(scenario: Scenario) -> None:
    """Run a miniature of the scenario, so that its kernels are compiled and loaded before they are timed."""
    settings = scenario.settings
    cast = (
        *(choice.kind for choice in scenario.algorithms),
        settings.workload.preloaded,
        settings.network.loss > 0,
    )
    if cast in _rehearsed:
        return
    peers = 12 + len(settings.attacks)
    load = {"transactions": 40, "invalid": 1, "double_spends": 1, "rate": 20.0, "issue_delay": 0.0}
    links = {"peers": peers, "topology": "complete", "jitter": 0.1, "loss": 0.1 * (settings.network.loss > 0)}
    small = settings.model_copy(
        update={
            "clock": "virtual",
            "network": settings.network.model_copy(update=links),
            "workload": settings.workload.model_copy(update=load),
            "voting": settings.voting.model_copy(update={"max_rounds": 25}),
            "attacks": [
                entry.model_copy(update={"share": 1 / peers, "start": 0.0}) for entry in settings.attacks
            ],
        }
    )
    plan = make_plan(
        replace(scenario, settings=small, latency=np.full((1, 1), 0.2), topology=None, round_time=1.0)
    )
    _run_virtual(replace(plan, last_round=25), lambda round: None, hosts=2)
    _rehearsed.add(cast)


@contextmanager
def blaming_plugins(scenario: Scenario) -> Iterator[None]:
    """Turn an error in a user's algorithm into a message that says where it is."""
    try:
        yield
    except Exception as error:
        if message := blame(error, scenario.algorithms):
            raise RunError(message) from error
        raise
