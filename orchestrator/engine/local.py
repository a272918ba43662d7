"""Runs all peers in this process, with no Ray."""

import time

from orchestrator.engine.clocks import Watcher, combined, is_over, run_virtual, run_wall
from orchestrator.engine.host import Host, Status, place
from orchestrator.results.testimony import Testimony
from orchestrator.scenario.plan import Plan


def run_here(plan: Plan, watch: Watcher = lambda round: None, hosts: int = 1) -> list[Testimony]:
    """More than one host gives the same result more slowly, but takes the paths that actors take."""
    if plan.scenario.settings.clock == "wall":
        return [_run_wall(plan, watch)]
    groups = place(plan.setup.peers, hosts)
    everyone = [Host(plan, groups, index) for index in range(hosts)]

    def advance(until: float) -> Status:
        for outbox in [host.advance(until) for host in everyone]:
            for index, mail in outbox.items():
                everyone[index].accept(mail)
        if hosts == 1:
            return everyone[0].status
        everyone[0].work_ahead(until)
        return combined(host.status for host in everyone)

    run_virtual(plan, advance, watch)
    return [host.testify() for host in everyone]


def _run_wall(plan: Plan, watch: Watcher) -> Testimony:
    host = Host(plan, place(plan.setup.peers, 1), 0)

    def keep_going(status: Status) -> bool:
        watch(status.rounds)
        return not is_over(plan, status)

    start = time.monotonic()
    run_wall(host, lambda: time.monotonic() - start, time.sleep, lambda outbox: None, keep_going)
    return host.testify()
