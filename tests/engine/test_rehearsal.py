"""A kernel that loads in the middle of a run would count as CPU time, and make the wall clock late."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from numba.core import event

from orchestrator.engine.local import run_here
from orchestrator.engine.rehearsal import rehearse
from tests.helpers import plan_of


def loads(work):
    """Numba takes this lock to compile a kernel, and to read one from disk."""
    with event.install_recorder("numba:compiler_lock") as recorder:
        work()
    return len(recorder.buffer)


def loads_before_and_during_runs():
    attacked = {"network": {"peers": 40}, "attacks": [{"strategy": "berserk-split", "share": 0.2}]}
    calm = plan_of(attacked, workload={"transactions": 1000, "rate": 100.0})
    rough = plan_of(attacked, network__loss=0.05, network__jitter=0.05, workload__double_spends=20)
    before = loads(lambda: [rehearse(plan.scenario) for plan in (calm, rough)])
    return before, loads(lambda: [run_here(plan, hosts=hosts) for plan in (calm, rough) for hosts in (1, 3)])


def test_a_rehearsal_loads_every_kernel_that_a_larger_run_needs():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        before, during = fresh.submit(loads_before_and_during_runs).result()
    assert before > 0
    assert during == 0
