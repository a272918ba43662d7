import numpy as np
import pytest

from nodes.tangle.views import VISIBLE
from tests.helpers import finished_host, parents_of, plan_of, run, views_of
from tests.obvious.gossip import spread

SPARSE = {
    "network": {"peers": 12, "degree": 4},
    "workload": {"transactions": 80, "rate": 30.0},
    "voting": {"protocol": "none"},
    "tips": {"selector": "uniform"},
}


@pytest.mark.parametrize(
    ("jitter", "loss", "delay"), [(0, 0, 0), (0.15, 0, 0.1), (0.1, 0.4, 0), (0.2, 0.6, 0.3)]
)
def test_arrivals_and_traffic_equal_a_plain_event_queue(jitter, loss, delay):
    plan = plan_of(SPARSE, network__jitter=jitter, network__loss=loss, workload__issue_delay=delay)
    host = finished_host(plan)
    views = views_of(host)
    solid, sent = spread(plan, parents_of(views.blocks.parents), host.status.rounds)
    for peer in range(12):
        seen = np.flatnonzero(views.stage[peer] == VISIBLE)
        assert {block: views.arrived_at[peer, block] for block in seen} == solid[peer]
    assert host.testify().traffic[:, 0].tolist() == sent


@pytest.mark.parametrize("peers", [2, 12])
def test_every_block_reaches_every_peer_despite_heavy_loss(peers):
    host = finished_host(plan_of(SPARSE, network__peers=peers, network__loss=0.5))
    assert (views_of(host).stage == VISIBLE).all()


def test_tips_that_no_one_will_approve_reach_every_peer_too():
    keys = {
        "network__degree": 2,
        "network__loss": 0.4,
        "tips__lazy_after": 0.3,
        "attacks": [{"strategy": "lazy"}],
    }
    plan = plan_of(SPARSE, tips__selector="restricted", **keys)
    views = views_of(finished_host(plan))
    assert views.shunned_count.sum() > 20
    assert (views.stage[plan.setup.role_of_peers() < 0] == VISIBLE).all()


def test_repair_costs_no_more_for_tips_that_stay_for_ever():
    def messages_per_block(transactions):
        keys = {"network__loss": 0.01, "attacks": [{"strategy": "lazy"}], "tips__lazy_after": 0.3}
        results = run(SPARSE, tips__selector="restricted", workload__transactions=transactions, **keys)
        assert results.metrics["tips_mean"] > transactions / 10
        return results.peers["messages"].sum() / transactions

    assert messages_per_block(3000) < 1.05 * messages_per_block(300)


def test_a_peer_approves_only_what_had_reached_it():
    plan = plan_of(SPARSE, network__jitter=0.1, tips__selector="pomdp", workload__issue_delay=0.2)
    views, schedule = views_of(finished_host(plan)), plan.setup.schedule
    for block, parents in enumerate(parents_of(views.blocks.parents)[1:], 1):
        assert parents
        assert (views.arrived_at[schedule.issuer[block], parents] <= schedule.time[block]).all()


def test_a_latency_matrix_gives_each_direction_its_delay(tmp_path):
    (tmp_path / "delays.csv").write_text("0,0.1\n0.3,0\n")
    plan = plan_of(SPARSE, network__peers=2, network__latency=str(tmp_path / "delays.csv"))
    views, schedule = views_of(finished_host(plan)), plan.setup.schedule
    for issuer, delay in [(0, 0.1), (1, 0.3)]:
        own = schedule.issuer == issuer
        assert views.arrived_at[1 - issuer, own] == pytest.approx(schedule.time[own] + delay)


def test_bytes_count_a_header_and_each_parent():
    results = run(SPARSE, network__peers=2)
    parents = results.transactions["parents"].str.split(" ").list.len()
    assert results.peers["bytes"].sum() == (24 + 32 * parents).sum()
