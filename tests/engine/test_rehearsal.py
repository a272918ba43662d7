"""A kernel that loads in the middle of a run would count as CPU time, and make the wall clock late."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from numba.core import event

from orchestrator.engine.local import run_here
from orchestrator.engine.rehearsal import rehearse
from tests.helpers import plan_of


def loads(work, *arguments, **options):
    """Numba takes this lock to compile a kernel, and to read one from disk."""
    with event.install_recorder("numba:compiler_lock") as recorder:
        work(*arguments, **options)
    return len(recorder.buffer)


def loads_before_and_during(plan):
    return loads(rehearse, plan.scenario), sum(loads(run_here, plan, hosts=hosts) for hosts in (1, 3))


def test_a_rehearsal_loads_every_kernel_that_a_larger_run_needs():
    calm = plan_of(network__peers=40, workload={"transactions": 1000, "rate": 100.0})
    attack = {"strategy": "berserk-split", "share": 0.2}
    rough = plan_of(network={"peers": 40, "loss": 0.05}, workload__double_spends=20, attacks=[attack])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        before, during = zip(*fresh.map(loads_before_and_during, (calm, rough)), strict=True)
    assert min(before) > 0
    assert during == (0, 0)
