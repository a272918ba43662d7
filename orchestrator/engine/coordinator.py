"""One run from end to end: check, plan, place, drive, collect, judge and save."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import psutil

from nodes.setup import NONE
from orchestrator.engine.local import run_here
from orchestrator.engine.rehearsal import rehearse
from orchestrator.engine.remote import Actors, run_on_ray
from orchestrator.errors import InputError
from orchestrator.results.evidence import Evidence
from orchestrator.results.folder import RunFolder
from orchestrator.results.tables import Results
from orchestrator.scenario.algorithms import blaming_plugins
from orchestrator.scenario.loading import Scenario, Source, load
from orchestrator.scenario.plan import Plan, make_plan

Progress = Callable[[int, int], None]  # rounds closed, and the most that there can be

_BYTES_PER_PAIR = 50  # of a peer and a transaction
_BYTES_PER_LINK = 100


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

    Raises:
        InputError: the scenario or an argument is wrong, and nothing has run.
        RunError: the run could not finish.
    """
    check_placement(actors, address)
    checked = scenario if isinstance(scenario, Scenario) else load(scenario, overrides)
    if not address:
        check_memory(checked)
    with blaming_plugins(checked.algorithms):
        plan = make_plan(checked)
    if not address:
        check_memory(checked, added_blocks=int((plan.setup.schedule.added_by != NONE).sum()))
    folder = RunFolder(Path(out), plan) if out is not None else None
    with folder or nullcontext(), blaming_plugins(checked.algorithms):
        results = Results(_drive(plan, actors, address, progress), folder.path if folder else None)
        if folder:
            folder.finish(results)
    return results


def check_placement(actors: Actors, address: str | None) -> None:
    if not (actors is None or actors == "peers" or (isinstance(actors, int) and actors >= 0)):
        raise InputError(f"actors: {actors!r} is not allowed. Allowed: a whole number from 0, or peers")
    if actors == 0 and address:
        raise InputError("an address has no effect with 0 actors, which stays in this process")


def check_memory(scenario: Scenario, added_blocks: int = 0) -> None:
    load, network = scenario.settings.workload, scenario.settings.network
    peers, blocks = network.peers, load.transactions + load.invalid + 2 * load.double_spends + added_blocks
    degree = 0 if load.preloaded else peers if network.topology == "complete" else min(network.degree, peers)
    need, have = peers * (_BYTES_PER_PAIR * blocks + _BYTES_PER_LINK * degree), psutil.virtual_memory().total
    if need > have:
        raise InputError(
            f"{peers:,} peers with {blocks:,} transactions and {degree:,} neighbours each need about "
            f"{need / 2**30:,.0f} GB, and this machine has {have / 2**30:.0f}. Lower one, or use a cluster"
        )


def _drive(plan: Plan, actors: Actors, address: str | None, progress: Progress) -> Evidence:
    def watch(round: int) -> None:
        progress(round, plan.last_round)

    rehearse(plan.scenario)  # With actors too, so that they do not all compile at once.
    return Evidence(plan, run_here(plan, watch) if actors == 0 else run_on_ray(plan, actors, address, watch))
