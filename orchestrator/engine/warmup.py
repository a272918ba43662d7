"""Compiles kernels ahead of any run. The playbook runs this on each host.

python -m orchestrator.engine.warmup '"all"'        or, as JSON, a list of scenarios
"""

import json
import sys
import tempfile
from collections.abc import Iterator

from nodes.attacks import ATTACKS
from nodes.stardust.search import Stop, search
from nodes.tips import SELECTORS
from nodes.voting import PROTOCOLS
from orchestrator.engine.coordinator import run
from orchestrator.engine.rehearsal import Understudy, rehearse
from orchestrator.errors import InputError
from orchestrator.scenario.catalogue import bundled
from orchestrator.scenario.loading import Source, load

# A rehearsal makes no tables.
_FOR_TABLES = {"network": {"peers": 12}, "workload": {"transactions": 40}, "tips": {"selector": "uniform"}}


def everything() -> Iterator[Source]:
    yield from bundled()
    yield from ({"voting": {"protocol": name}} for name in PROTOCOLS)
    yield from ({"attacks": [{"strategy": name, "share": 0.1}]} for name in ATTACKS)
    for name in [*SELECTORS, f"{Understudy.__module__}:{Understudy.__name__}"]:
        yield {"tips": {"selector": name}}


def warm_up(scenarios: list[Source] | None = None) -> None:
    """By default every built-in algorithm, and the miner."""
    for scenario in [load(source) for source in (everything() if scenarios is None else scenarios)]:
        rehearse(scenario)
    with tempfile.TemporaryDirectory() as folder:
        run(_FOR_TABLES, out=folder, actors=0)
    if scenarios is None:
        search(bytes(64), 1, range(1), Stop())


if __name__ == "__main__":
    wanted = json.loads(sys.argv[1])
    try:
        warm_up(None if wanted == "all" else wanted)
    except InputError as error:
        sys.exit(str(error))
