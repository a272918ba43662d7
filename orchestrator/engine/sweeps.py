"""Many runs, each in one process, spread over Ray's cores."""

import pickle
import socket
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from orchestrator.engine.cluster import ray_session
from orchestrator.engine.coordinator import check_placement, on_a_cluster
from orchestrator.engine.local import run_here
from orchestrator.engine.memory import Size, check_memory, gigabytes
from orchestrator.engine.placement import Machine, machines_of
from orchestrator.engine.rehearsal import rehearse
from orchestrator.errors import InputError, RunError
from orchestrator.results.aggregate import Outcome, SweepResults
from orchestrator.results.evidence import Evidence
from orchestrator.results.journal import Journal
from orchestrator.results.tables import Results
from orchestrator.scenario.algorithms import blaming_plugins
from orchestrator.scenario.grid import Grid
from orchestrator.scenario.loading import Scenario, Source
from orchestrator.scenario.plan import make_plan
from orchestrator.words import Progress

_TASK_SECONDS = 0.5  # Short runs share a task, so that sending it costs little beside them.


def sweep(
    scenario: Source | Grid,
    vary: Mapping[str, Sequence[Any]] | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    seeds: int = 10,
    out: str | Path | None = None,
    actors: int | None = None,
    address: str | None = None,
    progress: Progress = lambda done, total: None,
) -> SweepResults:
    """Run every combination of the varied keys with each seed, and return the tables.

    A run that fails is recorded in `errors` and in the `error` column, and the others go on.

    Args:
        vary: dotted keys, each with a list of values.
        seeds: how many, counting up from the scenario's own.
        out: a folder for the results. The same sweep in the same folder resumes.
        actors: how many runs go at once; by default one per core. 0 stays in this process.

    The other arguments are those of `run`.
    """
    check_placement(actors, address)
    if isinstance(actors, str):
        raise InputError("actors: a sweep keeps each run in one process. Allowed: a whole number from 0")
    grid = scenario if isinstance(scenario, Grid) else Grid(scenario, vary or {}, overrides or {}, seeds)
    largest = max(map(Size.of, grid.scenarios), key=lambda size: size.in_one_process)
    if not on_a_cluster(actors, address):
        check_memory(largest)
    journal = Journal(Path(out), grid) if out is not None else None
    with journal or nullcontext([]) as outcomes:
        runs = sorted(set(range(len(grid))) - {outcome.run for outcome in outcomes})
        progress(len(outcomes), len(grid))
        with closing(
            _here(grid, runs) if actors == 0 or not runs else _on_ray(grid, runs, largest, actors, address)
        ) as work:
            for finished in work:
                outcomes += finished
                if journal:
                    journal.append(finished)
                progress(len(outcomes), len(grid))
        results = SweepResults(grid, outcomes, journal.path if journal else None)
        if journal:
            journal.finish(results)
    return results


def _measure(run: int, scenario: Scenario, host: str) -> Outcome:
    try:
        with blaming_plugins(scenario.algorithms):
            rehearse(scenario)
            began = time.process_time()
            plan = make_plan(scenario)
            check_memory(Size.of(scenario, plan.setup.blocks))
            evidence = Evidence(plan, run_here(plan))
            metrics = Results(evidence).metrics
    except Exception as error:
        return Outcome(
            run,
            {},
            {},
            str(error) if isinstance(error, InputError | RunError) else f"{type(error).__name__}: {error}",
        )
    (usage,) = evidence.usages
    timing = {
        "cpu_s": time.process_time() - began,
        "voting_cpu_s": usage.voting_cpu_s,
        "selecting_cpu_s": usage.selecting_cpu_s,
        "selections": usage.selections,
        "max_lag_s": usage.max_lag_s,
        "host": host,
    }
    return Outcome(run, metrics, timing)


def _here(grid: Grid, runs: list[int]) -> Generator[list[Outcome]]:
    for run in runs:
        yield [_measure(run, grid.scenario(run), socket.gethostname())]


def _task(pickled_runs: bytes, names: dict[str, str]) -> tuple[list[Outcome], float]:
    import ray

    host = names.get(ray.get_runtime_context().get_node_id(), socket.gethostname())
    began = time.monotonic()
    outcomes = [_measure(run, scenario, host) for run, scenario in pickle.loads(pickled_runs)]
    return outcomes, (time.monotonic() - began) / len(outcomes)


def _room(machines: list[Machine], largest: Size) -> int:
    """How many runs the cluster holds at once."""
    need = largest.in_one_process
    if room := sum(int(min(machine.cores, machine.memory // need)) for machine in machines):
        return room
    raise RunError(f"{largest} need about {gigabytes(need)} in each run, more than any machine offers")


def _on_ray(
    grid: Grid, runs: list[int], largest: Size, actors: int | None, address: str | None
) -> Generator[list[Outcome]]:
    """Ray reruns a task whose process or machine is lost. If that goes on, its runs are tried one by one."""
    algorithms = (choice for scenario in grid.scenarios for choice in scenario.algorithms)
    with ray_session(address, algorithms) as ray:
        memory = largest.in_one_process
        task = ray.remote(num_cpus=1, memory=memory, max_retries=2, enable_task_events=False)(_task)
        waiting, suspects, running, size = deque(runs), deque[int](), dict[Any, list[int]](), 1
        while waiting or suspects or running:
            machines = machines_of(ray)  # They may come and go.
            at_once = min(_room(machines, largest), actors or len(grid))
            names = {machine.node: machine.name for machine in machines}
            while (waiting or suspects) and len(running) < at_once:
                count = min(size, len(waiting) // (2 * at_once) + 1)
                batch = [suspects.pop()] if suspects else [waiting.popleft() for _ in range(count)]
                pickled = pickle.dumps([(run, grid.scenario(run)) for run in batch], protocol=5)
                running[task.remote(pickled, names)] = batch
            for ended in ray.wait(list(running), timeout=1)[0]:
                batch = running.pop(ended)
                try:
                    outcomes, seconds_each = ray.get(ended)
                except (
                    ray.exceptions.WorkerCrashedError,
                    ray.exceptions.OutOfMemoryError,
                    ray.exceptions.NodeDiedError,
                    ray.exceptions.ObjectLostError,
                ):
                    if len(batch) > 1:
                        suspects += batch
                    else:
                        yield [
                            Outcome(batch[0], {}, {}, "its process died each time: killed, or out of memory")
                        ]
                else:
                    size = max(min(int(_TASK_SECONDS / seconds_each), 2 * size), 1)
                    yield outcomes
