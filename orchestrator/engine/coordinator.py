"""One run from end to end: check, plan, place, drive, collect, judge and save."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

from orchestrator.engine.clocks import Watcher
from orchestrator.engine.cluster import ray_session
from orchestrator.engine.local import run_here
from orchestrator.engine.memory import Size, check_memory
from orchestrator.engine.placement import Actors
from orchestrator.engine.rehearsal import rehearse
from orchestrator.engine.remote import run_on_ray
from orchestrator.errors import InputError
from orchestrator.results.evidence import Evidence
from orchestrator.results.folder import RunFolder
from orchestrator.results.tables import Results
from orchestrator.results.testimony import Testimony
from orchestrator.scenario.algorithms import blaming_plugins
from orchestrator.scenario.loading import Scenario, Source, load
from orchestrator.scenario.plan import Plan, make_plan
from orchestrator.words import Progress


def run(
    scenario: Source | Scenario = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    actors: Actors = None,
    address: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Results:
    """Run a scenario and return its tables.

    Args:
        scenario: a file, a bundled name, or a dictionary of a file's shape. By default, `default`.
        overrides: dotted keys and their values, such as `{"attacks.0.share": 0.3}`.
        out: a new or empty folder for the results. Without one, nothing is written.
        actors: how many Ray actors share the peers; `"peers"` for one each, 0 to stay in this process.
        address: a Ray cluster to join. Without one, a private Ray starts and stops by itself.
        progress: is told the rounds closed, and the most that there can be.

    Raises:
        InputError: the scenario or an argument is wrong, and nothing has run.
        RunError: the run could not finish.
    """
    check_placement(actors, address)
    checked = scenario if isinstance(scenario, Scenario) else load(scenario, overrides)
    elsewhere = on_a_cluster(actors, address)
    check_memory(Size.of(checked), elsewhere)
    with blaming_plugins(checked.algorithms):
        plan = make_plan(checked)
    check_memory(Size.of(checked, plan.setup.blocks), elsewhere)
    folder = RunFolder(Path(out), plan) if out is not None else None
    # A cluster is joined first, so that its refusal leaves no folder in the way of the next try.
    with (
        ray_session(address, checked.algorithms) if elsewhere else nullcontext() as cluster,
        folder or nullcontext(),
        blaming_plugins(checked.algorithms),
    ):
        evidence = Evidence(
            plan, _drive(plan, actors, cluster, lambda round: progress(round, plan.last_round))
        )
        results = Results(evidence, folder.path if folder else None)
        if folder:
            folder.finish(results)
    return results


def check_placement(actors: Actors, address: str | None) -> None:
    if not (actors is None or actors == "peers" or (isinstance(actors, int) and actors >= 0)):
        raise InputError(f"actors: {actors!r} is not allowed. Allowed: a whole number from 0, or peers")
    if actors == 0 and address:
        raise InputError("an address has no effect with 0 actors, which stays in this process")


def on_a_cluster(actors: Actors, address: str | None) -> bool:
    return actors != 0 and (address or os.environ.get("RAY_ADDRESS") or "local") != "local"


def _drive(plan: Plan, actors: Actors, cluster: ModuleType | None, watch: Watcher) -> list[Testimony]:
    if cluster:
        return run_on_ray(cluster, plan, actors, watch)
    rehearse(plan.scenario)  # With actors too, so that they do not all compile at once.
    if actors == 0:
        return run_here(plan, watch)
    with ray_session("local", plan.scenario.algorithms) as ray:
        return run_on_ray(ray, plan, actors, watch)
