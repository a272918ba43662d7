"""Every claim with a rule holds on made-up data that bear the paper out, and fails on data that do not."""

import itertools

import polars as pl
import pytest

from orchestrator.papers.abs_td3.experiments import POLICIES
from orchestrator.papers.allc.experiments import PROTOCOLS
from orchestrator.papers.claims import judge
from orchestrator.papers.pomdp.experiments import ATTACKS, LAZY_SHARE, SELECTORS, STUDIES
from orchestrator.papers.reproduction import PAPERS
from orchestrator.papers.rules import Untestable

c = pl.col


def grid(**levels):
    return pl.DataFrame(list(itertools.product(*levels.values(), [1, 2])), [*levels, "seed"], orient="row")


def by(column, otherwise, values):
    return c(column).replace_strict(values, default=otherwise, return_dtype=pl.Float64)


def allc(right):
    good, sign, is_allc = (1.0 if right else 0.9), (1 if right else -1), c("protocol") == "allc"
    confirmed = 50 * (c("round") // 10 - 1).clip(0) if right else 20 * (c("round") // 30)
    return {
        "priors": grid(prior=["a", "b"]).with_columns(confirmed_rate=by("prior", 1, {"b": good}), cpu_s=1),
        "epsilons": grid(epsilon=[0.0, 0.05, 0.1]).with_columns(
            health=10 + sign * by("epsilon", 0, {0.05: 2, 0.1: 1})
        ),
        "bandits": grid(protocol=PROTOCOLS).with_columns(voting_cpu_s=2 + sign * is_allc),
        "attacks": grid(protocol=PROTOCOLS, strategy=["a", "b"]).with_columns(
            agreement=by("protocol", 0.95, {"allc": good}),
            confirmed_rate=by("protocol", 0.95, {"allc": good}),
            **dict.fromkeys(("cpu_s", "health", "confirm_p50_s"), 1),
        ),
        "invalid": grid(strategy=["a"]).with_columns(invalid_confirmed=(c("seed") - 1) * (not right)),
        "conflicts": grid(strategy=["a"], split=[0.8, 0.5]).with_columns(forks=int(not right)),
        "episodes": grid(round=range(1, 61))
        .with_columns(issued=5 * c("round"), confirmed=confirmed)
        .with_columns(pending=c("issued") - c("confirmed")),
        "ledger": grid(round=[40], tx=[1, 2, 3]).with_columns(weight=5 - sign * c("tx")),
        "rates": grid(protocol=["allc", "none"], rate=[5.0, 10.0]).with_columns(
            wait_p50_s=20 - sign * c("rate"), cpu_s=1
        ),
        "starved": grid().with_columns(confirmed_rate=good),
    }


def pomdp(right):
    def either(otherwise, true, false):
        return by("selector", otherwise, true if right else false)

    sign, hybrids = (1 if right else -1), ("hybrid-1", "hybrid-2")
    settings = [(study, float(level)) for study in STUDIES for level in (100, 1000)]
    studies = pl.concat(
        grid(
            study=[study],
            level=[level],
            setting=[f"{study} {level}"],
            selector=SELECTORS,
            lazy_share=[0.0, LAZY_SHARE],
        )
        for study, level in [*settings, ("rate", 20.0), ("alpha", 0.1), ("alpha", 1.0)]
    ).with_columns(
        # The paper puts G-IOTA above uniform selection over all, and below it in one study.
        confirmed_rate=either(
            0.4, {"pomdp": 0.9, "e-iota": 0.6, "g-iota": 0.42, "uniform": 0.45}, {"pomdp": 0.3, "e-iota": 0.2}
        )
        + 0.1 * ((c("selector") == "g-iota") & (c("study") != "transactions")),
        orphan_rate=either(0.1 + 0.1 * right, {"pomdp": 0.02}, {"pomdp": 0.2})
        + 0.05 * sign * ((c("level") == 1) & c("selector").is_in(hybrids)),
        lazy_rate=either(0.2, {"pomdp": 0.0, "unweighted": 0.3}, {"unweighted": 0.1}),
        selections=c("level"),
        selecting_cpu_s=c("level") ** (1 if right else 1.5),
    )
    costs = by("selector", 0, {"uniform": -20, "e-iota": -10, "weighted": 5})
    harm = either(0.3, {"pomdp": 0.1}, {"pomdp": 0.5})
    return {
        "studies": studies,
        "times": grid(selector=SELECTORS, rate=[0.05, 20.0]).with_columns(
            cpu_s=1, selecting_cpu_s=50 + sign * (costs - c("rate"))
        ),
        "planning": grid(simulations=[0, 128]).with_columns(
            confirmed_rate=0.5 + right * c("simulations") / 1000
        ),
        "attacks": grid(strategy=ATTACKS, selector=SELECTORS).with_columns(
            attacker_approval_rate=harm, wait_p99_s=harm
        ),
        "double-spends": grid(selector=["pomdp", "weighted"]).with_columns(forks=harm),
    }


def abs_td3(right):
    sign, cost = (1 if right else -1), by("policy", 100, {"abs-td3": 90 if right else 105})
    progress = c("episode") / 200
    return {
        "collected": grid(size=[5, 10], blocks=[1, 2, 3]).with_columns(
            steady_s=5 + sign * c("blocks"), cpu_utilisation=5 - sign * c("blocks"), work=89 + c("blocks")
        ),
        "compared": grid(policy=POLICIES, size=[5, 10]).with_columns(
            steady_s=cost, cpu_utilisation=cost, work=cost
        ),
        "pretrained": grid(policy=["abs-td3", "no-retrieval"], size=[5]).with_columns(work=cost),
        "training": grid(policy=["abs-td3"], episode=range(1, 201)).with_columns(
            reward=progress.sqrt() if right else -(progress**2), critic_loss=2 - sign * progress
        ),
        "online": grid(policy=["abs-td3"], trial=range(40)).with_columns(
            reward=sign * (c("trial") % 10 - 2.0)
        ),
    }


@pytest.mark.parametrize(("right", "verdict"), [(True, "holds"), (False, "fails")])
@pytest.mark.parametrize(("paper", "tables"), [("allc", allc), ("pomdp", pomdp), ("abs-td3", abs_td3)])
def test_verdicts_follow_the_data(paper, tables, right, verdict):
    claims = PAPERS[paper].claims
    expected = [(c.id, "cannot be judged" if isinstance(c.rule, Untestable) else verdict) for c in claims]
    assert judge(claims, tables(right)).claims.select("id", "verdict").rows() == expected
    assert len(dict(expected)) == len(claims)
