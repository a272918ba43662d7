"""tanglebed run"""

from typing import Annotated

from cyclopts import Parameter

from orchestrator.cli.options import Address, Assignments, Out, actor_count, lasting, overrides
from orchestrator.cli.progress import progress_bar

NOT_PASSED = 3


def run(
    scenario: str | None = None,
    /,
    *,
    assignments: Assignments = None,
    out: Out = None,
    actors: str | None = None,
    address: Address = None,
    check: Annotated[bool, Parameter(negative=())] = False,
) -> int:
    """Run one scenario and write its tables.

    Args:
        scenario: A TOML file or a bundled name. By default, the bundled scenario "default".
        actors: How many Ray actors share the peers: a number, "peers" for one each, or 0 for no Ray.
        check: Exit with status 3 unless the verdict is pass.
    """
    from orchestrator.engine import coordinator
    from orchestrator.results.files import default_folder
    from orchestrator.results.verdict import describe
    from orchestrator.scenario.loading import load

    count = actor_count(actors)
    with progress_bar("rounds") as progress:
        checked = load(scenario, overrides(assignments))
        folder = lasting(out or default_folder(checked.settings.name))
        results = coordinator.run(checked, out=folder, actors=count, address=address, progress=progress)
    print(describe(results.metrics, results, checked.round_time))
    print(f"Results: {folder}")
    return NOT_PASSED if check and results.verdict != "pass" else 0
