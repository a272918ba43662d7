import numpy as np
import polars as pl
import pytest

from orchestrator.submission.abs_td3.agent import Agent
from orchestrator.submission.abs_td3.environment import Environment
from orchestrator.submission.abs_td3.offline import Training, noise_at
from orchestrator.submission.abs_td3.online import Learner
from orchestrator.submission.abs_td3.replay import (
    BLOCKS,
    COLUMNS,
    REWARD,
    SIZE,
    WEIGHTS,
    PrioritisedReplay,
    Replay,
)
from orchestrator.submission.abs_td3.settings import VARIANTS, Hyper, hyper_with
from orchestrator.submission.abs_td3.trained import Trained
from orchestrator.submission.measurements import Measurements
from orchestrator.submission.policies import SHIPPED
from orchestrator.submission.terms import CAPACITY, Terms, equal_split
from orchestrator.submission.trials.settings import ONLINE_SIZES

COUNTS = np.tile(np.arange(1, 11), 2)
# A smooth valley, lowest at three blocks.
VALLEY = Measurements(
    np.repeat([10_000, 20_000], 10), COUNTS, 1 + np.log(COUNTS / 3) ** 2, np.full(20, 0.5), np.zeros(20), 55
)


def trained_on(data, seed=1, **changes):
    training = Training(data, hyper_with(changes), seed)
    list(training.episodes())
    return training.policy()


def transition(reward, blocks=1):
    row = np.zeros(COLUMNS)
    row[[REWARD, SIZE, BLOCKS]] = reward, 100, blocks
    return row


def test_equations_9_and_10_both_noises_fall_evenly():
    noises = [noise_at(episode, Hyper(episodes=3)) for episode in (1, 2, 3)]
    assert np.allclose(noises, [(0.5, 1.0), (0.35, 0.55), (0.2, 0.1)])


def test_equations_13_and_14_an_action_becomes_a_count_of_blocks():
    facts = Environment(VALLEY, Hyper(), 1).facts
    assert facts.blocks(10_000, np.array([1, 0.1, -0.5, -1])).tolist() == [1, 2, 4, 10]
    assert facts.blocks(CAPACITY + 1, 1) == 2


def test_equation_16_the_cost_that_looks_worse_weighs_more():
    for adaptive, time_weight in ((True, 0.75), (False, 0.5)):
        environment = Environment(VALLEY, Hyper(adaptive_weights=adaptive), 1)
        agent = Agent(environment.facts, *environment.memory())
        row = agent.transition(10_000, 0.0, np.array([np.log(3), 0]), costs=np.array([2.0, 0.0]))
        assert [*row[WEIGHTS], row[REWARD]] == pytest.approx([time_weight, 1 - time_weight, -2 * time_weight])


def test_the_environment_answers_with_the_nearest_measurement():
    environment, rng = Environment(VALLEY, Hyper(neighbours=10), 1), np.random.default_rng(1)
    costs = environment.facts.costs(VALLEY.size, VALLEY.latency_s, VALLEY.cpu_utilisation)
    assert environment.respond(10_000, 50, rng).tolist() == costs[9].tolist()
    assert environment.respond(19_000, 2, rng).tolist() == costs[11].tolist()


def test_equation_22_sampling_is_systematic_and_weighted():
    replay = PrioritisedReplay(Hyper(batch=70, priority_exponent=0.5, priority_offset=0.0))
    for reward in (1, -4, 16):
        replay.add(transition(reward))
    places, importance = replay.sample(np.random.default_rng(1))
    assert np.bincount(places).tolist() == [10, 20, 40]
    assert importance[[0, 10, 30]] == pytest.approx([1, 2**-0.4, 4**-0.4])


def test_equations_24_to_28_a_priority_is_the_largest_of_three():
    replay = PrioritisedReplay(Hyper(priority_offset=0.0))
    for row in (transition(10), transition(0), transition(0), transition(0, blocks=2)):
        replay.add(row)
    assert replay.priorities[1] == pytest.approx(1e-3)
    replay.reprioritise(np.arange(4), np.array([1.0, 3.0, 0.0, 0.0]))
    assert replay.priorities[:4] == pytest.approx([7, 3, 0.4 / 4**0.5, 0.4 / 2**0.5])


def test_a_full_buffer_drops_the_oldest():
    replay = Replay(Hyper(capacity=3))
    for reward in range(5):
        replay.add(transition(reward))
    assert replay.oldest_first()[:, REWARD].tolist() == [2, 3, 4]


def test_the_papers_actor_finds_the_floor_of_a_smooth_valley():
    policy = trained_on(VALLEY, episodes=2000, adaptive_weights=False)
    assert [policy.blocks(10_000), policy.blocks(20_000)] == [3, 3]


def test_a_saved_policy_acts_in_numpy_as_it_did_in_torch(tmp_path):
    trained_on(VALLEY, episodes=100, any_size=True).save(tmp_path / "policy.npz")
    policy = Trained.load(tmp_path / "policy.npz")
    agent = Agent.restored(policy.facts, policy.arrays)
    for size in (500, 10_000, 17_000):
        assert np.hstack(policy.decide(size)) == pytest.approx(np.hstack(agent.act(size)), abs=1e-4)


def test_online_learning_recovers_from_a_change_of_score():
    frozen, terms, rng = Trained.load(SHIPPED / "guided-td3.npz"), Terms(70), np.random.default_rng(1)
    learner = Learner(frozen, frozen.facts.hyper, 1)
    for size in ONLINE_SIZES * 5:
        action = learner.explore(learner.action(size), rng)
        seconds = terms.expected_hashes(equal_split(size, learner.blocks(size, action))) / 8e6
        learner.learn(size, action, terms.score, seconds, 0.5, 0.0)

    def hashes(policy):
        return sum(terms.expected_hashes(equal_split(size, policy.blocks(size))) for size in ONLINE_SIZES)

    assert hashes(learner.policy()) < 0.85 * hashes(frozen)
    assert learner.policy().facts.score == 70


@pytest.mark.parametrize("variant", VARIANTS)
def test_train_repeats_itself_for_a_seed(tanglebed, tmp_path, variant):
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        options = ["--variant", variant, "--hyper", "episodes=70", "--seed", seed, "--out", tmp_path / folder]
        assert tanglebed("trials", "train", *options)[0] == 0
    a, b, c = (pl.read_csv(tmp_path / folder / "training.csv") for folder in "abc")
    assert a.equals(b)
    assert not a.equals(c)
    assert Trained.load(tmp_path / "a" / "policy.npz").facts.hyper == hyper_with(
        VARIANTS[variant] | {"episodes": 70}
    )


def test_too_few_episodes_to_learn_from_are_refused(tanglebed, tmp_path):
    assert tanglebed("trials", "train", "--hyper", "episodes=64", "--out", tmp_path)[0] == 2
    assert tanglebed("trials", "train", "--hyper", "episodes=65", "--out", tmp_path)[0] == 0
    assert pl.read_csv(tmp_path / "training.csv")["actor_loss"].count() == 1


def test_tune_resumes_with_new_candidates(tanglebed, tmp_path):
    command = ["trials", "tune", "--hyper", "episodes=40", "--hyper", "batch=16", "--out", tmp_path]
    assert tanglebed(*command, "--candidates", 2)[0] == 0
    before = pl.read_csv(tmp_path / "tuning.csv")
    with (tmp_path / "optuna.log").open("a") as log:  # as a kill in the middle of a write leaves it
        log.write('{"op_code":')
    (tmp_path / "optuna.log.lock").symlink_to(tmp_path / "optuna.log")
    said = tanglebed(*command, "--candidates", 6)[1]
    after = pl.read_csv(tmp_path / "tuning.csv")
    assert after.head(2).equals(before)
    assert after["actor_rate"].n_unique() == 6
    assert f"--hyper retrieved={after.filter(pruned=False).sort('reward')['retrieved'][-1]}" in said


def test_online_trials_learn_and_resume(tanglebed, node, tmp_path):
    command = ["trials", "online", "--node", node, "--sizes", "5000,9000", "--hyper", "batch=2", "--wait", 0]
    status, said = tanglebed(*command, "--repeats", 1, "--out", tmp_path)
    assert status == 0, said
    assert "this node's is 1" in said
    assert tanglebed(*command, "--repeats", 2, "--out", tmp_path)[0] == 0
    table, learned = pl.read_csv(tmp_path / "trials.csv"), Trained.load(tmp_path / "policy.npz")
    assert len(table) == 8
    assert learned.arrays["replay"][:, REWARD] == pytest.approx(
        table["reward"].drop_nulls().to_numpy(), abs=1e-3
    )
    assert learned.facts.score == 1
