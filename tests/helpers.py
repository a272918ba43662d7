import subprocess
import sys

import numpy as np

import orchestrator
from orchestrator.engine.clocks import run_virtual
from orchestrator.engine.host import Host, place
from orchestrator.engine.local import run_here
from orchestrator.results.evidence import Evidence
from orchestrator.results.tables import Results
from orchestrator.scenario.loading import load
from orchestrator.scenario.plan import make_plan

REPEATABLE = ("summary", "transactions", "peers", "timeline")
VOTE_ATTACKS = ("oppose-initial", "oppose-majority", "berserk-split", "berserk-uncertain", "berserk-median")
COMMAND = [sys.executable, "-m", "orchestrator.cli"]


def dotted(keys):
    return {key.replace("__", "."): value for key, value in keys.items()}


def run(base=None, **keys):
    """A run in this process. In a key, two underscores stand for a dot."""
    return orchestrator.run(base or {}, dotted(keys), actors=0)


def plan_of(base=None, **keys):
    return make_plan(load(base or {}, dotted(keys)))


def evidence_of(plan, hosts=1):
    return Evidence(plan, run_here(plan, hosts=hosts))


def texts(results):
    return {table: getattr(results, table).write_csv() for table in REPEATABLE}


def texts_on(plan, hosts):
    return texts(Results(evidence_of(plan, hosts)))


def finished_host(plan, after_round=lambda host: None):
    """A host that has run the plan, for a look inside."""
    host = Host(plan, place(plan.setup.peers, 1), 0)

    def advance(until):
        host.advance(until)
        return host.status

    run_virtual(plan, advance, lambda round: after_round(host))
    return host


def views_of(host):
    return host._group._views


def parents_of(parents):
    return [[int(parent) for parent in row if parent >= 0] for row in parents]


def mean_and_error(values):
    return np.mean(values), np.std(values, ddof=1) / np.sqrt(len(values))


def tanglebed(*arguments, cwd):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, timeout=200
    )
