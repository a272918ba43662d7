"""tanglebed sweep"""

import sys
from collections import Counter
from typing import Annotated, Any

from cyclopts import Parameter

from orchestrator.cli.options import Address, Assignments, Out, lasting, overrides
from orchestrator.cli.progress import progress_bar
from orchestrator.errors import InputError


def sweep(
    scenario: str,
    /,
    *,
    vary: Annotated[list[str] | None, Parameter(negative=())] = None,
    assignments: Assignments = None,
    seeds: int = 10,
    out: Out = None,
    actors: int | None = None,
    address: Address = None,
) -> int:
    """Run a grid of scenarios with several seeds. The same command again resumes.

    Args:
        scenario: A TOML file or a bundled name.
        vary: KEY=A,B,C. Repeatable; every combination runs.
        seeds: Runs of each combination, counting up from the scenario's seed.
        actors: Runs at once. By default one per core; 0 for no Ray.
    """
    from orchestrator.engine import sweeps
    from orchestrator.results.journal import usual_folder
    from orchestrator.scenario.grid import Grid

    with progress_bar("runs") as progress:
        grid = Grid(scenario, _varied(vary or []), overrides(assignments), seeds)
        results = sweeps.sweep(
            grid, out=lasting(out or usual_folder(grid)), actors=actors, address=address, progress=progress
        )
    verdicts = Counter(results.runs["verdict"].fill_null("failed"))
    print(
        f"{len(grid):,} runs: "
        + ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    )
    for error, count in Counter(results.errors).most_common(3):
        print(f"tanglebed: {count:,} failed with: {error}", file=sys.stderr)
    print(f"Results: {results.folder}")
    return int(bool(results.errors))


def _varied(options: list[str]) -> dict[str, list[Any]]:
    from orchestrator.scenario.keys import parse_value, split_assignment

    varied: dict[str, list[Any]] = {}
    for key, values in (split_assignment(text, "--vary") for text in options):
        if key in varied:
            raise InputError(f"--vary {key} is given twice. List all of its values at once: {key}=A,B,C")
        varied[key] = [parse_value(key, value.strip()) for value in values.split(",")]
    return varied
