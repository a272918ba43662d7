import numpy as np
import polars as pl
import pytest

from nodes.tips import SELECTORS
from tests.helpers import run

CHECKED_ONCE = {"voting__protocol": "none", "voting__round_time": 1e6, "workload__transactions": 1000}


def choices(results):
    """A row for each parent of each block, with the parent's columns beside the block's."""
    table = results.transactions
    edges = table.with_columns(parent=pl.col("parents").str.split(" ").cast(pl.List(pl.Int64))).explode(
        "parent"
    )
    return edges.join(table, left_on="parent", right_on="tx", how="left", suffix="_of_parent")


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("parents", [1, 8])
def test_a_selector_gives_up_to_as_many_parents_as_asked_and_avoids_what_it_dislikes(selector, parents):
    workload = {"transactions": 400, "rate": 400.0, "invalid": 40}
    results = run(network__peers=20, workload=workload, tips={"selector": selector, "parents": parents})
    counts = results.transactions["parents"].str.split(" ").list.len()
    assert counts.min() >= 1
    assert counts.max() == parents + (selector == "g-iota")
    assert "invalid" not in choices(results)["kind_of_parent"]
    assert results.verdict == "pass"


@pytest.mark.parametrize(
    "keys", [{}, {"workload__rate": 20.0}, {"network__latency": 5.0}, {"network__peers": 20}]
)
@pytest.mark.parametrize("share", [0.0, 0.2])
def test_pomdp_leaves_nothing_behind_and_shuns_lazy_tips(keys, share):
    attacks = [{"strategy": "lazy", "share": share}]
    metrics = run(
        "pomdp-rate", attacks=attacks, **CHECKED_ONCE | {"workload__transactions": 2000} | keys
    ).metrics
    assert metrics["embedded_rate"] >= 0.99
    assert metrics["orphan_rate"] <= 0.005
    assert metrics["lazy_rate"] <= 0.001


def test_pomdp_does_not_take_honest_blocks_for_lazy_on_rough_links():
    network = {"peers": 60, "degree": 4, "jitter": 0.2, "loss": 0.15}
    workload = {"transactions": 3000, "rate": 40.0, "like_share": 0.9}
    metrics = run(network=network, workload=workload).metrics
    assert metrics["orphan_rate"] <= 0.005
    assert metrics["embedded_rate"] >= 0.99


@pytest.mark.parametrize(
    ("attack", "measure"),
    [("lazy", "lazy_rate"), ("flood", "wait_p99_s"), ("blowball", "attacker_approval_rate")],
)
def test_an_attack_moves_its_measure_and_pomdp_resists_better_than_uniform(attack, measure):
    uniform, pomdp = (
        run(attack, tips__selector=name, **CHECKED_ONCE).metrics[measure] for name in ("uniform", "pomdp")
    )
    calm = run(attack, tips__selector="uniform", attacks__0__start=49.9, **CHECKED_ONCE).metrics[measure]
    assert uniform > 1.5 * max(calm, pomdp, 0.01)


def test_restricted_approves_no_tip_with_an_old_parent():
    assert run("lazy", tips__selector="restricted", **CHECKED_ONCE).metrics["lazy_rate"] == 0


def test_the_hybrids_lie_between_the_walks_that_they_mix():
    def orphans(selector, **params):
        return run("lazy", attacks=[], tips={"selector": selector, selector: params}, **CHECKED_ONCE).metrics[
            "orphan_rate"
        ]

    assert orphans("unweighted") == 0
    assert 0 < orphans("hybrid-2", alpha=0.5) < orphans("hybrid-1", alpha=0.5)
    assert orphans("weighted", alpha=0.1) < orphans("hybrid-1", alpha=0.5) < orphans("weighted", alpha=1.0)


def test_selfish_attackers_approve_only_each_other_and_pass_on_nothing_else():
    results = run("selfish", attacks__0__start=0.0, **CHECKED_ONCE)
    assert not choices(results).filter(honest=False)["honest_of_parent"].any()
    sent = dict(results.peers.group_by("role").agg(pl.mean("messages")).rows())
    assert sent["selfish"] < 0.3 * sent["honest"]


def test_a_blowball_hangs_on_one_block():
    bursts = choices(run("blowball", **CHECKED_ONCE)).filter(
        pl.col("issued_s") == pl.col("issued_s_of_parent")
    )
    assert set(bursts.group_by("parent").len()["len"]) == {99}


def test_sybils_issue_as_many_and_sway_a_vote_that_their_peers_alone_could_not():
    vote = {
        "network__peers": 200,
        "workload": {"preloaded": True, "transactions": 50, "invalid": 10},
        "attacks__0__start": 0.0,
    }
    plain = {"attacks": [{"strategy": "sybil", "share": 0.1}]}
    few, many = (run(plain, attacks__0__sybil__identities=count, **vote).verdict for count in (1, 15))
    assert (few, many) == ("pass", "forked")
    assert run("sybil", workload__transactions=1000).transactions["honest"].not_().mean() == pytest.approx(
        0.32, abs=0.05
    )


@pytest.mark.parametrize(
    ("tips", "winner"),
    [({"selector": "unweighted"}, 1), ({"selector": "weighted", "weighted": {"alpha": 0.05}}, 0)],
)
def test_the_parasite_chain_beats_the_unweighted_walk_and_not_the_weighted(tips, winner):
    results = run("parasite-chain", tips=tips)
    assert results.transactions.filter(kind="double-spend")["confirmed_peers"].to_list()[winner] == 8
    assert (results.metrics["reversals"] > 1000) == (results.verdict == "forked") == bool(winner)
    assert results.timeline.filter(pl.col("time_s") <= 80)["rejected"].max() == 0  # The chain was hidden.


def test_splitting_lasts_longer_at_low_alpha():
    low, high = (
        np.mean(
            [
                run("splitting", tips__weighted__alpha=alpha, seed=seed).metrics["conflict_p50_s"]
                for seed in range(3)
            ]
        )
        for alpha in (0.003, 0.1)
    )
    assert low > 3 * high
