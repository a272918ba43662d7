"""Each metric, computed again from the tables and the design's words."""

from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest

from nodes.opinions import CONFIRMED, REJECTED
from orchestrator.results.tables import Results
from tests.helpers import evidence_of, plan_of, run

MESSY = {
    "network": {"peers": 30, "jitter": 0.1, "loss": 0.05},
    "workload": {"transactions": 400, "rate": 20.0, "invalid": 10, "double_spends": 15, "like_share": 0.7},
    "voting": {"max_rounds": 12, "allc": {"quorum": 5, "episode_rounds": 3}},
    "tips": {"selector": "weighted", "lazy_after": 2.0, "weighted": {"alpha": 0.03}},
    "attacks": [{"strategy": "berserk-split", "share": 0.2}, {"strategy": "lazy", "share": 0.2}],
}


@pytest.fixture(scope="module")
def evidence():
    return evidence_of(plan_of(MESSY))


def test_metrics_of_the_dag(evidence):
    results = Results(evidence)
    rows = {row["tx"]: row for row in results.transactions.iter_rows(named=True)}
    dag = nx.DiGraph((tx, int(parent)) for tx, row in rows.items() for parent in row["parents"].split())
    issued = {0: 0.0} | {tx: row["issued_s"] for tx, row in rows.items()}
    approved = {tx: min((issued[child] for child in dag.predecessors(tx)), default=np.inf) for tx in dag}
    own = [tx for tx, row in rows.items() if row["honest"]]
    early, late, end = own[: len(own) // 2], own[-(len(own) // 10) :], max(issued.values())
    pasts = Counter(block for tx in late for block in nx.descendants(dag, tx))
    choices = [parent for tx in own for parent in dag[tx]]
    lazy = {
        tx for tx in rows if all(issued[tx] - issued[p] > 2.0 and approved[p] < issued[tx] for p in dag[tx])
    }
    waits = [min(approved[tx], end) - issued[tx] for tx in early]
    expected = {
        "orphan_rate": np.mean([dag.in_degree(tx) == 0 for tx in early]),
        "embedded_rate": np.mean([pasts[tx] >= 0.95 * len(late) for tx in early]),
        "lazy_rate": np.mean([parent in lazy for parent in choices]),
        "attacker_approval_rate": np.mean([parent > 0 and not rows[parent]["honest"] for parent in choices]),
        "wait_p50_s": np.median(waits),
        "wait_p99_s": np.percentile(waits, 99),
    }
    assert {name: results.metrics[name] for name in expected} == pytest.approx(expected)
    assert all(0 < value != 1 for value in expected.values())

    def tips(time):
        return sum(issued[tx] < time <= approved[tx] for tx in dag)

    assert results.metrics["tips_mean"] == pytest.approx(
        np.mean([tips(t) for t in np.linspace(end / 2, end, 2000)]), rel=2e-3
    )
    assert results.timeline["tips"].to_list() == [tips(time) for time in results.timeline["time_s"]]


def test_metrics_of_the_ledgers(evidence):
    results = Results(evidence)
    table = results.transactions
    peers = results.peers.filter(role="honest")["peer"].to_list()
    confirmed = {peer: set(np.flatnonzero(evidence.status[peer] == CONFIRMED)) - {0} for peer in peers}
    rejected = {peer: set(np.flatnonzero(evidence.status[peer] == REJECTED)) for peer in peers}
    by_any, by_all = set.union(*confirmed.values()), set.intersection(*rejected.values())
    decided = set.intersection(*(confirmed[peer] | rejected[peer] for peer in peers))
    own, valid = (
        set(table.filter(*where)["tx"]) for where in (["honest"], ["honest", pl.col("kind") == "valid"])
    )
    pairs = [
        set(pair) for pair in table.drop_nulls("conflict").group_by("conflict").agg("tx")["tx"].to_list()
    ]
    waits = [
        evidence.decided_at[peer, tx] - table["issued_s"][int(tx) - 1]
        for peer in peers
        for tx in confirmed[peer] & own
    ]
    expected = {
        "agreement": max(Counter(frozenset(ledger & own) for ledger in confirmed.values()).values())
        / len(peers),
        "confirmed_rate": np.mean([tx in confirmed[peer] for peer in peers for tx in valid]),
        "undecided_rate": np.mean(
            [tx not in confirmed[peer] | rejected[peer] for peer in peers for tx in own]
        ),
        "forks": sum(pair <= by_any for pair in pairs),
        "split_verdicts": len(by_any & set.union(*rejected.values())),
        "unsettled_conflicts": sum(not pair <= decided for pair in pairs),
        "voided_conflicts": sum(pair <= by_all for pair in pairs),
        "invalid_confirmed": len(by_any & set(table.filter(kind="invalid")["tx"])),
        "confirm_p50_s": np.median(waits),
        "confirm_p99_s": np.percentile(waits, 99),
    }
    assert {name: results.metrics[name] for name in expected} == pytest.approx(expected)
    assert min(expected["forks"], expected["split_verdicts"], expected["invalid_confirmed"]) > 0
    assert results.verdict == "forked"
    last = results.timeline.row(-1, named=True)
    for column in ("confirmed", "rejected", "pending"):
        assert last[column] == pytest.approx(results.peers.filter(role="honest")[column].mean())
    assert last["health"] == pytest.approx(results.metrics["health"])


def test_equal_ledgers_have_equal_digests(evidence):
    digests = Results(evidence).peers["ledger_digest"].to_list()
    ledgers = [tuple(row) for row in evidence.status == CONFIRMED]
    assert len(set(zip(digests, ledgers, strict=True))) == len(set(digests)) == len(set(ledgers)) > 1


@pytest.mark.parametrize(
    ("keys", "verdict", "metric"),
    [
        (
            {"workload__invalid": 5, "voting__protocol": "ucb", "voting__ucb__quorum": 3},
            "forked",
            "invalid_confirmed",
        ),
        ({"voting__max_rounds": 5}, "stalled", "undecided_rate"),
        ({"workload__double_spends": 20, "voting__protocol": "allc-guarded"}, "pass", "voided_conflicts"),
    ],
)
def test_each_verdict_can_come_out(keys, verdict, metric):
    results = run(workload={"preloaded": True, "transactions": 10}, **keys)
    assert results.verdict == verdict
    assert results.metrics[metric] > 0


def test_what_does_not_apply_is_empty():
    summary = run("fpc").summary
    empty = {column.name for column in summary if column.null_count()}
    assert {
        "health",
        "tips_mean",
        "orphan_rate",
        "attacker_approval_rate",
        "reversals",
        "conflict_p50_s",
    } <= empty
    assert not {"agreement", "forks", "rounds"} & empty
