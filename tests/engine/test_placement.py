"""Placement never changes a result. Hosts in one process take every path but Ray's, so many cases fit."""

import pytest

from nodes.attacks import ATTACKS
from nodes.peer import Group
from nodes.tips import SELECTORS
from nodes.voting import PROTOCOLS
from orchestrator.engine.host import Host
from orchestrator.engine.links import Links
from tests.helpers import plan_of, texts_on, views_of

ROUGH = {
    "network": {"peers": 14, "degree": 4, "jitter": 0.08, "loss": 0.1},
    "workload": {"transactions": 60, "rate": 10.0, "invalid": 3, "double_spends": 4, "issue_delay": 0.1},
    "voting": {"max_rounds": 25, "none": {"samples": 20}},
    "tips": {"lazy_after": 2.0},
    "attacks": [{"strategy": "lazy", "share": 0.15, "start": 1.5}],
}
CASES = [
    *({"voting__protocol": name, "attacks__1__strategy": "sybil"} for name in PROTOCOLS),
    *({"tips__selector": name, "voting__protocol": "none"} for name in SELECTORS),
    *({"attacks__1__strategy": name, "attacks__1__start": 2.0} for name in ATTACKS),
    {"tips__selector": "weighted", "tips__weighted__entry_depth": 3, "tips__parents": 8},
    {"workload__issue_delay": 0.0},  # New blocks then share a batch with relayed ones.
]


@pytest.mark.parametrize("keys", CASES, ids=lambda keys: " ".join(map(str, keys.values())))
def test_one_host_and_three_give_the_same_tables(keys):
    plan = plan_of(ROUGH, **keys)
    assert texts_on(plan, 1) == texts_on(plan, 3)


@pytest.mark.parametrize("keys", CASES, ids=lambda keys: " ".join(map(str, keys.values())))
def test_peers_that_act_in_a_second_shift_give_the_same_tables(keys, monkeypatch):
    plan = plan_of(ROUGH, network__peers=30, workload__rate=20.0, **keys)
    expected, finish, issued_late = texts_on(plan, 1), Group.finish, []

    def watched(group, step):
        before = group.selections
        sent = finish(group, step)
        assert all(receiver in group._peers for batch in sent for receiver in batch.messages["receiver"])
        issued_late.append(group.selections - before)
        return sent

    monkeypatch.setattr("nodes.peer._WORTH_A_SHIFT", 0)
    monkeypatch.setattr(Group, "finish", watched)
    assert texts_on(plan, 2) == expected
    assert sum(issued_late) > 0


def test_a_host_for_each_peer_gives_the_same_tables():
    plan = plan_of(ROUGH, attacks__1__strategy="berserk-median")
    assert texts_on(plan, 1) == texts_on(plan, 14)


def test_tips_that_are_being_voted_on_give_the_same_tables():
    slow = {
        "network": {"peers": 12, "degree": 2, "latency": 0.45},
        "workload": {"transactions": 150, "rate": 0.3},
    }
    plan = plan_of(slow, voting={"protocol": "allc-guarded", "round_time": 1.0})
    assert texts_on(plan, 1) == texts_on(plan, 3)


def test_shorter_windows_give_the_same_tables(monkeypatch):
    plan = plan_of(ROUGH, attacks__1__strategy="berserk-median")
    expected = texts_on(plan, 1)
    monkeypatch.setattr(Links, "shortest_delay", 0.007)
    assert texts_on(plan, 2) == expected


def test_work_done_ahead_at_the_barrier_gives_the_same_tables(monkeypatch):
    plan = plan_of(
        ROUGH, workload__transactions=900, workload__rate=150.0, attacks__1__strategy="berserk-median"
    )
    expected, work_ahead, gains = texts_on(plan, 1), Host.work_ahead, []

    def watched(host, until):
        before = views_of(host).visible.sum()
        work_ahead(host, until)
        gains.append(views_of(host).visible.sum() - before)

    monkeypatch.setattr(Host, "work_ahead", watched)
    assert texts_on(plan, 2) == expected
    assert sum(gains) > 100


def test_another_seed_gives_other_tables():
    first, second = (texts_on(plan_of(ROUGH, seed=seed), 1) for seed in (1, 2))
    assert all(first[table] != second[table] for table in first)
