import numpy as np
import polars as pl
import pytest

from nodes.tangle.views import VISIBLE
from nodes.voting import PROTOCOLS
from orchestrator import InputError
from orchestrator.engine.clocks import is_over, run_wall
from orchestrator.engine.host import Host
from orchestrator.results.evidence import Evidence
from orchestrator.results.tables import Results
from tests.helpers import evidence_of, finished_host, plan_of, run, texts_on, views_of

SMALL = {"network": {"peers": 20, "degree": 6}, "workload": {"transactions": 150, "rate": 5.0}}
CRASH = {"kind": "crash", "start": 12.5, "end": 24.5, "share": 0.2}
PARTITION = {"kind": "partition", "start": 4.0, "end": 15.0, "share": 0.4}


@pytest.mark.parametrize("clock", ["virtual", "wall"])
@pytest.mark.parametrize("protocol", ["allc", "fpc"])
def test_a_crashed_peer_does_nothing_and_catches_up_when_it_returns(protocol, clock):
    pace = 1.0 if clock == "virtual" else 0.05
    crash = CRASH | {"start": 12.5 * pace, "end": 24.5 * pace}
    keys = {"network__latency": 0.05 * pace, "workload__rate": 5 / pace, "voting__round_time": pace}
    plan = plan_of(SMALL, clock=clock, faults=[crash], voting__protocol=protocol, **keys)
    evidence, crashed = evidence_of(plan), plan.setup.faults.members[0]
    assert crashed.sum() == 4
    assert Results(evidence).verdict == "pass"
    if clock == "virtual":  # A late host records real times, which may fall into the crash.
        assert not ((evidence.decided_at[crashed] > 12.5) & (evidence.decided_at[crashed] < 24.5)).any()
        assert ((evidence.decided_at[~crashed] > 12.5) & (evidence.decided_at[~crashed] < 24.5)).any()
        meanwhile = (evidence.issued_at > 12.5) & (evidence.issued_at < 24.5)
        assert not crashed[plan.setup.schedule.issuer[meanwhile]].any()


def test_peers_that_never_return_are_left_out_of_the_metrics():
    results = run(SMALL, faults=[{"kind": "crash", "start": 12.5, "share": 0.2}])
    assert (results.verdict, results.metrics["confirmed_rate"]) == ("pass", 1)
    assert results.transactions["confirmed_peers"].max() == 16
    assert results.peers.filter(~pl.col("alive"))["pending"].to_list() == [150] * 4


def test_no_block_crosses_a_partition_until_it_heals():
    plan = plan_of(SMALL, faults=[PARTITION])
    views, side, schedule = views_of(finished_host(plan)), plan.setup.faults.members[0], plan.setup.schedule
    meanwhile = np.flatnonzero((schedule.time >= 4) & (schedule.time < 15))
    across = side[:, None] != side[schedule.issuer[meanwhile]]
    assert views.arrived_at[:, meanwhile][across].min() > 15
    assert np.median(views.arrived_at[:, meanwhile][~across]) < 15
    assert (views.stage == VISIBLE).all()


def test_a_partition_holds_under_the_wall_clock_too():
    keys = {"network__latency": 0.0025, "workload__rate": 100.0, "voting__round_time": 0.05}
    plan = plan_of(SMALL, clock="wall", faults=[PARTITION | {"start": 0.2, "end": 0.75}], **keys)
    evidence, side = evidence_of(plan), plan.setup.faults.members[0]
    meanwhile = np.flatnonzero((evidence.issued_at > 0.2) & (evidence.issued_at < 0.75))
    children, parents = np.repeat(meanwhile, 2), evidence.parents[meanwhile].ravel()
    both = np.isin(parents, meanwhile)
    sides = side[plan.setup.schedule.issuer]
    assert both.any()
    assert (sides[children[both]] == sides[parents[both]]).all()
    assert Results(evidence).faults.rows() == [("partition", True, 0.2, 0.75, 8, None)]


def test_after_a_partition_guarded_peers_reach_one_ledger_where_allc_forks():
    plan = plan_of("partition")
    side, schedule = plan.setup.faults.members[0], plan.setup.schedule
    contested = np.flatnonzero((schedule.rival >= 0) & (schedule.time > 5) & (schedule.time < 25))
    assert (side[schedule.issuer[contested]] != side[schedule.issuer[schedule.rival[contested]]]).any()
    guarded = Results(evidence_of(plan))
    assert guarded.verdict == "pass"
    assert guarded.peers["ledger_digest"].n_unique() == 1
    assert run("partition", voting__protocol="allc").metrics["forks"] > 0


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_placement_changes_nothing_under_faults(protocol):
    faults = [CRASH, PARTITION, {"kind": "crash", "start": 19.5, "share": 0.2}]
    keys = {
        "workload__double_spends": 6,
        "workload__invalid": 6,
        "network__jitter": 0.1,
        "voting__max_rounds": 30,
        "voting__none__samples": 20,
    }
    plan = plan_of(
        SMALL,
        faults=faults,
        attacks=[{"strategy": "sybil", "share": 0.05}],
        voting__protocol=protocol,
        **keys,
    )
    assert texts_on(plan, 1) == texts_on(plan, 10)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ({"start": 5.0, "end": 5.0}, "faults.0: end must be after start"),
        ({"kind": "fire"}, "faults.0.kind: .* crash, partition"),
        ({"share": 0.01}, "faults.0.share: no effect"),
        ({"share": 0.99}, "faults.0.share: no honest peer"),
        ({"start": 5000.0}, "faults.0.start: it would have no effect"),
    ],
)
def test_a_wrong_fault_is_explained(fault, says):
    with pytest.raises(InputError, match=says):
        run(SMALL | {"faults": [fault]})


def test_a_host_that_freezes_decides_nothing_in_the_rounds_that_it_missed():
    """With no answers, ALLC would confirm the invalid transactions on its prior."""
    plan = plan_of(SMALL, clock="wall", workload__invalid=20)
    host, now = Host(plan, [range(20)], 0), 0.0

    def wait(seconds):
        nonlocal now
        now += seconds + 0.001 + (12 if 10.5 < now < 20 else 0)

    run_wall(host, lambda: now, wait, lambda outbox: None, lambda status: not is_over(plan, status))
    evidence = Evidence(plan, [host.testify()])
    results = Results(evidence)
    assert results.resources["max_lag_s"].item() > 11
    assert results.verdict == "pass"
    assert not ((evidence.decided_at > 12) & (evidence.decided_at < 30)).any()
