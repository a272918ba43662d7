import numpy as np
import pytest
from scipy import stats

from nodes.attacks.berserk import Split
from nodes.opinions import CONFIRMED, REJECTED
from nodes.tangle.views import VISIBLE
from nodes.voting.allc import beta_tails
from nodes.voting.quorums import draw_quorums
from tests.helpers import VOTE_ATTACKS, finished_host, plan_of, run, views_of
from tests.obvious.protocols import RULES
from tests.obvious.vote import Network

SMALL = {
    "fpc": {"quorum": 7, "final_rounds": 4},
    "majority": {"quorum": 7, "final_rounds": 4},
    "snowball": {"quorum": 7, "alpha": 5, "final_rounds": 4},
}
MIXED = {"transactions": 6, "like_share": 0.7, "invalid": 2, "double_spends": 4}


def agrees_with_the_obvious_reading(protocol, attacks, **keys):
    table = SMALL.get(protocol, {"quorum": 7, "episode_rounds": 5, "prior": 0.7})
    voting = {"protocol": protocol, protocol: table, "max_rounds": 20}
    plan = plan_of(
        {"network": {"peers": 20}, "workload": MIXED, "voting": voting, "attacks": attacks}, **keys
    )
    host = finished_host(plan)
    views, record = views_of(host), host.testify().record
    seen_at = [
        dict.fromkeys(range(plan.setup.blocks), -1.0)
        if plan.setup.preloaded
        else {tx: views.arrived_at[peer, tx] for tx in np.flatnonzero(views.stage[peer] == VISIBLE).tolist()}
        for peer in range(20)
    ]
    slow = Network(plan, seen_at).run(host.status.rounds)
    honest = np.flatnonzero(plan.setup.role_of_peers() < 0)
    for peer in honest:
        votes, decided = slow.votes[peer], slow.decided[peer]
        assert {tx: bool(record.liked[peer, tx]) for tx in votes} == {
            tx: vote.liked for tx, vote in votes.items()
        }
        assert {
            tx: (record.status[peer, tx], record.decided_at[peer, tx])
            for tx in votes
            if record.status[peer, tx] >= CONFIRMED
        } == {tx: (CONFIRMED if votes[tx].liked else REJECTED, time) for tx, time in decided.items()}
        if record.weights is not None:
            assert {tx: record.weights[peer, tx] for tx in votes} == {
                tx: vote.weight for tx, vote in votes.items()
            }
    assert record.standings[:, 2].sum() == sum(slow.reward[peer] for peer in honest)
    assert any(slow.decided[peer] for peer in honest)


@pytest.mark.parametrize("protocol", RULES)
@pytest.mark.parametrize("split", [0.5, "first-seen"])
def test_each_protocol_follows_its_rules_on_a_stream_with_jitter_loss_and_liars(protocol, split):
    attacks = [
        {"strategy": "berserk-split", "share": 0.1, "start": 2.5},
        {"strategy": "silent", "share": 0.05},
    ]
    links = {"network__latency": 0.1, "network__jitter": 0.3, "network__loss": 0.04, "network__degree": 2}
    agrees_with_the_obvious_reading(
        protocol,
        attacks,
        workload__rate=1.5,
        workload__split=split,
        voting__round_time=1.0,
        tips__selector="uniform",
        **links,
    )


@pytest.mark.parametrize("protocol", ["allc", "fpc"])
@pytest.mark.parametrize("share", [0.2, 0.25])  # The median of an even and of an odd number of peers.
@pytest.mark.parametrize("strategy", [*VOTE_ATTACKS, "silent"])
def test_each_attack_follows_its_rules(protocol, strategy, share):
    agrees_with_the_obvious_reading(
        protocol, [{"strategy": strategy, "share": share}], workload__preloaded=True
    )


def test_the_table_of_tails_is_the_beta_distribution():
    tails = beta_tails(500)
    reach = tails.shape[1] // 2
    for votes in (0, 1, 50, 333, 500):
        likes = np.arange(votes + 1)
        looked_up = tails[votes, reach + np.clip(2 * likes - votes, -reach, reach)]
        assert looked_up == pytest.approx(stats.beta.sf(0.5, likes + 1, votes - likes + 1), abs=1e-12)


def test_quorums_are_distinct_others_drawn_evenly():
    quorums = np.concatenate(
        [draw_quorums(7, round, np.array([3]), np.arange(30), 10, True) for round in range(3000)]
    )
    assert all(len(set(quorum)) == 10 for quorum in quorums)
    counts = np.bincount(quorums.ravel())
    assert counts[3] == 0
    assert stats.chisquare(np.delete(counts, 3)).pvalue > 0.001


@pytest.mark.parametrize("protocol", RULES)
def test_a_lone_peer_confirms_what_it_likes(protocol):
    results = run(
        network__peers=1, voting__protocol=protocol, workload=MIXED | {"like_share": 1.0, "split": 1.0}
    )
    assert results.verdict == "pass"
    assert results.peers.select("confirmed", "rejected", "pending").row(0) == (10, 6, 0)


@pytest.mark.parametrize("protocol", [name for name in RULES if name != "ucb"])
def test_each_protocol_settles_an_honest_stream_under_the_wall_clock(protocol):
    voting = {"protocol": protocol, "round_time": 0.03, "max_rounds": 300}
    workload = {"transactions": 20, "rate": 100.0, "double_spends": 2, "split": 1.0}
    results = run(clock="wall", network={"peers": 30, "latency": 0.001}, voting=voting, workload=workload)
    assert results.metrics["confirmed_rate"] > 0.9
    assert results.metrics["undecided_rate"] == 0


def test_a_new_lie_does_not_inherit_the_promise_to_treat_columns_alike():
    class Own(Split):
        def lie(self, intel): ...

    class Renamed(Split): ...

    class Mixin:
        def lie(self, intel): ...

    class Mixed(Mixin, Split): ...

    assert (Own.columnwise, Mixed.columnwise, Renamed.columnwise) == (False, False, True)
