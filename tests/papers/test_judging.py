import polars as pl
import pytest
from scipy import stats

from orchestrator.papers import words
from orchestrator.papers.claims import Claim, judge
from orchestrator.papers.estimates import LEAD, mean, paired
from orchestrator.papers.rules import Estimate, Never, Positive, Untestable, Within
from orchestrator.papers.units import CHANGE, NUMBER, SHARE

OPEN = "cannot be judged"


@pytest.mark.parametrize(
    ("rule", "value", "low", "high", "verdict"),
    [
        (Within(least=0.98), 0.99, 0.98, 1.0, "holds"),
        (Within(least=0.98), 0.99, 0.97, 1.0, OPEN),
        (Within(least=0.98), 0.97, 0.96, 0.98, OPEN),
        (Within(least=0.98), 0.96, 0.95, 0.97, "fails"),
        (Within(most=0.05), 0.01, 0.0, 0.02, "holds"),
        (Within(most=0.05), 0.07, 0.06, 0.08, "fails"),
        (Within(20, 20), 20, 20, 20, "holds"),
        (Within(20, 20), 30, 30, 30, "fails"),
        (Positive(), 0.002, 0.001, 0.003, "holds"),
        (Positive(), 0.05, -0.01, 0.11, OPEN),
        (Positive(), 0, 0, 0, "fails"),
        (Positive(), 0.001, -0.004, 0.006, OPEN),
        (Positive(), -0.002, -0.003, -0.001, "fails"),
        (Never(), 0, 0, 0, "holds"),
        (Never(), 0.001, 0, 0.003, "fails"),
        (Untestable("their laptop"), 1, 1, 1, OPEN),
    ],
)
def test_a_rule_judges_the_whole_interval(rule, value, low, high, verdict):
    assert rule.judge(Estimate(value, low, high)) == verdict


def test_an_interval_is_students_over_seeds_not_over_rows():
    table = pl.DataFrame({"seed": [1, 1, 1, 2, 3], "x": [1.0, 2.0, 3.0, 4.0, 9.0]})
    low, high = stats.ttest_1samp([2, 4, 9], 0).confidence_interval()
    assert mean(table, "x").row(0) == pytest.approx((5, low, high))


def test_pairing_removes_what_the_seed_adds_to_both():
    table = pl.DataFrame({"who": list("aabb"), "seed": [1, 2, 2, 1], "x": [11, 51, 50, 10]})
    assert mean(paired(table, "x", "who", "a"), LEAD, "who").rows() == [("b", 1, 1, 1)]


def judged(**cases):
    rows = [(name, seed, x) for name, values in cases.items() for seed, x in enumerate(values)]
    table = pl.DataFrame(rows, {"name": str, "seed": int, "x": float}, orient="row")
    claim = Claim("id", "", "", "", Within(least=0.5), "X", SHARE, lambda t: mean(t["t"], "x", "name"))
    return judge([claim], {"t": table}).claims.row(0, named=True)


def test_one_failing_case_fails_the_claim_and_is_the_one_shown():
    claim = judged(good=[1, 1], unsure=[0, 0.1, 0.5], bad=[0.4, 0.4])
    assert words.ours(claim) == "X: 40% for bad"
    assert words.verdict(claim) == "fails (holds in 1 of 3 cases)"


def test_a_claim_that_holds_shows_its_weakest_case_within_the_units_bounds():
    claim = judged(good=[1, 1], weaker=[1, 1, 0.94])
    assert (claim["verdict"], words.ours(claim)) == ("holds", "X: 98% (89.4 to 100) for weaker")


@pytest.mark.parametrize(
    ("cases", "reason"),
    [
        ({}, "too few"),
        ({"one seed": [1]}, "too few"),
        ({"good": [1, 1], "empty": [None, None]}, "too few"),
        ({"good": [1, 1], "not a number": [float("nan")] * 2}, "too few"),
        ({"good": [1, 1], "unsure": [0.4, 0.9]}, "either verdict"),
    ],
)
def test_nothing_holds_for_lack_of_evidence(cases, reason):
    claim = judged(**cases)
    assert claim["verdict"] == OPEN
    assert reason in claim["reason"]


def test_a_shortfall_is_never_rounded_away():
    assert [SHARE.words(x) for x in (1, 0.9999897, 0.00002, -0.0)] == ["100%", "99.999%", "0.002%", "0%"]
    assert (CHANGE.words(-1.4193), NUMBER.words(358_849.9)) == ("\N{MINUS SIGN}142%", "359,000")
