"""Agreement with other simulators and with closed forms. benchmarks/ has the full tables."""

import pytest

from benchmarks import fpc_table, walk_table
from tests.helpers import mean_and_error, run


@pytest.mark.parametrize(
    ("strategy", "share", "like_share"),
    [
        ("none", 0, 0.6667),
        ("oppose-initial", 0.3, 0.9),
        ("berserk-split", 0.1, 0.6667),
        ("berserk-median", 0.1, 0.6667),
    ],
)
def test_fpc_matches_the_reference_simulator(strategy, share, like_share):
    (row,) = (
        fpc_table.reference()
        .filter(strategy=strategy, share=share, like_share=like_share)
        .iter_rows(named=True)
    )
    assert fpc_table.compare(row)["matches"]


@pytest.mark.parametrize(("selector", "alpha"), [("uniform", None), ("unweighted", None), ("weighted", 0.1)])
def test_walks_match_the_reference_simulator(selector, alpha):
    rows = walk_table.reference().filter(selector=selector, rate=10).iter_rows(named=True)
    (row,) = (row for row in rows if row["alpha"] == alpha)
    assert max(figure["errors_off"] for figure in walk_table.compare(row)) < 4


@pytest.mark.parametrize("selector", walk_table.AUTHORS)
def test_a_selector_matches_its_authors_code(selector):
    assert walk_table.compare_with_authors(selector)["errors_off"] < 4


@pytest.mark.parametrize("parents", [2, 3, 8])
def test_uniform_keeps_the_tips_that_the_closed_form_gives(parents):
    scenario = walk_table.lone_peer("uniform", None, 20_000, 50.0)
    mean, error = mean_and_error(
        [run(scenario, seed=seed, tips__parents=parents).metrics["tips_mean"] for seed in range(20)]
    )
    assert mean - 50 * parents / (parents - 1) + 4 * error > 0
    assert mean - 50 * parents / (parents - 1) < 0.75 + 4 * error


def test_uniform_waits_twice_the_delay():
    table = run(walk_table.lone_peer("uniform", None, 100_000, 200.0)).transactions[10_000:90_000]
    assert (table["first_approved_s"] - table["issued_s"]).mean() == pytest.approx(2, rel=0.01)


def lazy_tips(share, transactions):
    scenario = walk_table.lone_peer("uniform", None, transactions, 50.0)
    network = {
        "peers": 5,
        "topology": "complete",
        "latency": 0.1,
    }  # With the issue delay, one second for most.
    attacks = [{"strategy": "lazy", "share": share}]
    return run(scenario, network=network, attacks=attacks, workload__issue_delay=0.9).metrics["tips_mean"]


def test_lazy_blocks_count_as_fewer_parents():
    k = 2 * (1 - 0.2)
    assert lazy_tips(0.2, 12_000) == pytest.approx(50 * k / (k - 1), rel=0.05)


def test_tips_grow_without_bound_when_over_half_are_lazy():
    assert lazy_tips(0.6, 8000) > 2 * lazy_tips(0.6, 2000)
