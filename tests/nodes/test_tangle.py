"""Weights and confidence in a peer's partial view, against NetworkX."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

from nodes.opinions import CONFIRMED, REJECTED
from nodes.tangle.views import VISIBLE
from nodes.tips.selector import Selector
from nodes.tips.walker import Walker
from nodes.voting import classical
from tests.helpers import finished_host, parents_of, plan_of, run, views_of

LOSSY = {
    "network": {"peers": 4, "degree": 2, "jitter": 0.2, "loss": 0.2},
    "workload": {"transactions": 300, "rate": 40.0},
    "voting": {"protocol": "none"},
}


def seen_dag(views, row):
    """Edges lead from a block to its parents."""
    seen = np.flatnonzero(views.stage[row] == VISIBLE).tolist()
    return nx.DiGraph(dict(zip(seen, parents_of(views.blocks.parents[seen]), strict=True)))


class RandomDag(Selector):
    """Approves any blocks at all, and checks on the way all that its view says."""

    checks = 0

    def choose(self, view, rng, count):
        if view.issuing % 7 == 0:
            dag = nx.DiGraph({int(block): view.parents(block) for block in view.blocks})
            assert set(dag) == set(view.blocks)
            assert {block: view.weight(block) for block in dag} == {
                block: 1 + len(nx.ancestors(dag, block)) for block in dag
            }
            assert view.tips == tuple(sorted(block for block in dag if not dag.in_degree(block)))
            assert all(set(view.approvers(block)) == set(dag.predecessors(block)) for block in dag)
            assert all(view.issued_at(block) <= view.arrived_at(block) <= view.now for block in dag)
            RandomDag.checks += len(dag) < view.issuing
        return rng.choice(view.blocks[-int(rng.choice([5, 1000])) :], rng.integers(1, count + 1))


@pytest.mark.parametrize("issue_delay", [0.0, 2.0])
def test_a_partial_view_of_a_random_dag_agrees_with_networkx(issue_delay, monkeypatch):
    monkeypatch.setattr(RandomDag, "checks", 0)
    tips = {"selector": f"{__name__}:RandomDag", "parents": 4}
    run(LOSSY, tips=tips, workload__issue_delay=issue_delay, voting__none__samples=1)
    assert RandomDag.checks > 30


class ChecksTips(Selector):
    def choose(self, view, rng, count):
        liked = [block for block in view.blocks.tolist() if view.likes(block)]
        assert set(view.tips) == set(liked) - {parent for block in liked for parent in view.parents(block)}
        return rng.choice(view.tips, count)


def test_tips_follow_the_opinions_as_the_vote_changes_them():
    workload = {"transactions": 80, "rate": 0.5, "double_spends": 20, "like_share": 0.8}
    results = run(
        network__peers=10, voting__protocol="fpc", workload=workload, tips__selector=f"{__name__}:ChecksTips"
    )
    assert results.transactions.filter(
        pl.col("rejected_peers") > 0, pl.col("first_approved_s").is_not_null()
    ).height


def test_weights_above_the_entry_stay_exact_as_it_rises(monkeypatch):
    floors, select = [], Walker.select

    def checking(self, requests, count):
        parents = select(self, requests, count)
        row, weights = requests.rows[-1], self.weights
        if requests.blocks[-1] % 10 == 0:
            dag = seen_dag(self.context.views, row)
            for block in (block for block in dag if block >= weights.floor[row]):
                in_batch = (int(weights.reached[row, block] & weights.in_view[row]) % 2**64).bit_count()
                assert weights.settled[row, block] + in_batch == 1 + len(nx.ancestors(dag, block))
            floors.append(weights.floor[row])
        return parents

    monkeypatch.setattr(Walker, "select", checking)
    run(LOSSY, tips={"selector": "weighted", "weighted": {"entry_depth": 4}})
    assert max(floors) > 100


@pytest.mark.parametrize("selector", ["uniform", "weighted"])
def test_without_a_vote_a_peer_confirms_what_95_of_100_tips_approve(selector, monkeypatch):
    judge, reversals = classical._judge, []

    def checking(views, progress, tips, needed, conflicts, now, up):
        before = views.opinions.status == CONFIRMED
        undone = judge(views, progress, tips, needed, conflicts, now, up)
        for row, status in enumerate(views.opinions.status):
            dag = seen_dag(views, row)
            pasts = {tip: [tip, *nx.descendants(dag, tip)] for tip in set(tips[row].tolist())}
            confirmed = (
                np.bincount(np.concatenate([pasts[tip] for tip in tips[row]]), minlength=len(status)) >= 95
            )
            assert ((status == CONFIRMED) == confirmed).all()
            assert undone[row] == (before[row] & ~confirmed).sum()
            assert all(
                (status[side] == REJECTED) == (confirmed[rival] and side in dag) for side, rival in conflicts
            )
        reversals.extend(undone)
        return undone

    monkeypatch.setattr(classical, "_judge", checking)
    run(
        LOSSY,
        tips={"selector": selector, "weighted": {"alpha": 0.2}},
        workload={"transactions": 300, "rate": 15.0, "double_spends": 1},
    )
    assert sum(reversals) > 0


@pytest.mark.parametrize("selector", ["uniform", "pomdp", "g-iota"])
@pytest.mark.parametrize("strategy", ["flood", "selfish"])
def test_without_a_vote_no_past_holds_a_conflict_or_an_invalid_block(selector, strategy):
    keys = {"workload__double_spends": 40, "workload__invalid": 10, "attacks": [{"strategy": strategy}]}
    plan = plan_of(LOSSY, tips__selector=selector, voting__round_time=100.0, **keys)
    schedule = plan.setup.schedule
    dag = nx.DiGraph(dict(enumerate(parents_of(views_of(finished_host(plan)).blocks.parents))))
    for block in dag:
        past = nx.descendants(dag, block)
        assert not (past | {block}) & set(schedule.rival[[block, *past]])
        assert not (schedule.nature[list(past)] == 1).any()
