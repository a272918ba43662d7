"""The ALLC paper's scenarios, and where the protocol breaks."""

import pytest

from tests.helpers import VOTE_ATTACKS, run


@pytest.mark.parametrize("prior", [1.0, 0.0, 0.5])
def test_scenario_1_weights_reach_80_percent_under_every_prior(prior):
    results = run("allc-1", network__peers=1000, voting__allc__prior=prior)
    assert (
        results.metrics["confirmed_rate"] >= 0.9999
    )  # After one episode, that is the share of weights of 8 or more.


@pytest.mark.parametrize("strategy", VOTE_ATTACKS)
def test_scenario_2_agrees_under_each_attack(strategy):
    metrics = run("allc-2", attacks__0__strategy=strategy).metrics
    assert metrics["rounds"] == 10
    assert metrics["agreement"] >= 0.98
    assert metrics["confirmed_rate"] >= 0.98


def test_scenario_3_confirms_fifty_at_round_20_and_every_ten_after():
    timeline = run("allc-3").timeline
    assert timeline["confirmed"].to_list() == [50 * max(round // 10 - 1, 0) for round in range(1, 111)]


@pytest.mark.parametrize("strategy", ["berserk-split", "ambush"])
def test_even_double_spends_fork_allc_and_not_its_guarded_variant(strategy):
    plain = run("allc-fork", attacks__0__strategy=strategy)
    assert plain.verdict == "forked"
    assert plain.metrics["forks"] > 50
    assert run("allc-fork", attacks__0__strategy=strategy, voting__protocol="allc-guarded").verdict == "pass"


def test_a_network_that_hears_nothing_agrees_and_has_stalled():
    metrics = run(
        voting={"protocol": "allc-guarded", "max_rounds": 30},
        network__loss=1.0,
        workload={"preloaded": True, "transactions": 5},
    ).metrics
    assert (metrics["verdict"], metrics["agreement"], metrics["confirmed_rate"]) == ("stalled", 1, 0)
    assert metrics["confirm_p50_s"] is None
