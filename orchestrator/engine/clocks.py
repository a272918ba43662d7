"""The two ways in which time passes."""

from collections.abc import Callable, Iterable

from orchestrator.engine.host import Host, Mail, Status
from orchestrator.engine.links import Links
from orchestrator.scenario.plan import Plan

Watcher = Callable[[int], None]  # told the number of each round as it closes


def combined(statuses: Iterable[tuple[float, int, bool]]) -> Status:
    next_times, rounds, finished = zip(*statuses, strict=True)
    return Status(min(next_times), min(rounds), all(finished))


def is_over(plan: Plan, status: Status) -> bool:
    return status.finished or status.rounds >= plan.last_round


def run_virtual(plan: Plan, advance: Callable[[float], Status], watch: Watcher) -> None:
    """Jump to the next event, and let every host run on for as long as no new message could reach it."""
    window = Links.of(plan).shortest_delay
    status = Status(0.0, 0, finished=False)
    while not is_over(plan, status):
        round = status.rounds + 1
        while status.rounds < round:
            status = advance(min(status.next_time + window, round * plan.setup.round_time))
        watch(round)


def run_wall(
    host: Host,
    clock: Callable[[], float],
    wait: Callable[[float], object],
    send: Callable[[dict[int, Mail]], object],
    keep_going: Callable[[Status], bool],
) -> None:
    """Follow real time, with no regard for other hosts.

    `wait` takes in any mail, and returns when some comes or after the seconds that it is given.
    """
    while keep_going(status := host.status):
        wait(max(status.next_time - clock(), 0.0))
        now = clock()
        if now > host.status.next_time:
            send(host.advance(min(now, host.round_end), now))
