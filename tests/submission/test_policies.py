import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nodes.stardust.work import expected_hashes
from orchestrator.errors import InputError, RunError
from orchestrator.submission.planner import cheapest_split
from orchestrator.submission.policies import POLICIES, policy_named
from orchestrator.submission.terms import CAPACITY, OVERHEAD, Terms
from orchestrator.submission.trials.settings import OFFLINE_SIZES

EXAMPLE = Path(__file__).parents[2] / "examples" / "step_policy.py"


def split(policy, size, score=1500):
    return policy_named(policy).split(size, Terms(score), np.random.default_rng(1))


def savings(policy, score):
    cost = Terms(score).expected_hashes
    return [1 - cost(split(policy, size, score)) / cost(split("max", size, score)) for size in OFFLINE_SIZES]


def brute_force(limit, terms):
    """The least cost of every size up to the limit, trying every length for the last block."""
    lengths = range(min(limit, CAPACITY), 0, -1)
    costs = np.array(
        [expected_hashes(length + OVERHEAD, terms.score) + terms.block_cost for length in lengths]
    )
    least = np.zeros(limit + 1)
    for size in range(1, limit + 1):
        reach = min(size, CAPACITY)
        least[size] = (least[size - reach : size] + costs[-reach:]).min()
    return least


@pytest.mark.parametrize(
    ("terms", "limit"),
    [
        (Terms(1500), 12_000),
        (Terms(1), 9000),
        (Terms(55, 30_000), 12_000),
        (Terms(0, 5), 500),
        (Terms(17, 4e5), 70_000),
    ],
)
def test_planned_equals_brute_force(terms, limit):
    least = brute_force(limit, terms)
    steps = np.flatnonzero(np.diff(least)).tolist()
    for size in {*range(1, limit, 101), *steps[1:], *(step + 1 for step in steps)}:
        chunks = cheapest_split(size, terms)
        assert (sum(chunks), terms.cost(chunks)) == (size, least[size])


def test_planned_saves_a_fifth_at_shimmers_score():
    assert np.mean(savings("planned", 1500)) >= 0.2


def test_guided_td3_beats_max_and_random_at_its_own_score():
    score = policy_named("guided-td3").trained.facts.score
    assert np.mean(savings("guided-td3", score)) > max(0, np.mean(savings("random", score)))


@pytest.mark.parametrize("policy", [*POLICIES, f"{EXAMPLE}:JustUnder"])
@pytest.mark.parametrize("size", [1, 999, 1001, CAPACITY, CAPACITY + 1, 100_001, 3_000_000])
def test_every_policy_covers_the_message_with_blocks_that_fit(policy, size):
    chunks = split(policy, size)
    assert sum(chunks) == size
    assert 1 <= min(chunks) <= max(chunks) <= CAPACITY


def test_a_trained_policy_knows_its_score():
    policy = policy_named("abs-td3")
    assert policy.caveat(Terms(policy.trained.facts.score)) is None
    assert "this node's is 4000" in policy.caveat(Terms(4000))


def test_help_is_light_and_a_trained_policy_needs_no_torch():
    code = """if True:
        import sys
        from orchestrator.cli import main
        main(["trials", "compare", "--help"])
        assert not {"numpy", "aiohttp", "pydantic", "polars"} & set(sys.modules)
        sys.modules["torch"] = None
        from orchestrator.submission.policies import policy_named
        assert policy_named("guided-td3").split(5000, None, None)
        sys.exit(main(["trials", "train"]))
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install ".[learn]"' in done.stderr


@pytest.mark.parametrize(
    ("body", "cause"),
    [("[size - 1]", "add up"), ("[size / 2] * 2", "float"), ("1 / 0", "line 4: ZeroDivision")],
)
def test_a_users_mistake_is_named(tmp_path, body, cause):
    source = "from orchestrator.submission.policies import Policy\nclass Mine(Policy):\n"
    (tmp_path / "mine.py").write_text(f"{source} def split(self, size, terms, rng):\n  return {body}")
    with pytest.raises(RunError, match=cause):
        split(f"{tmp_path}/mine.py:Mine", 100)


def test_what_is_not_a_policy(tmp_path):
    np.savez(tmp_path / "pickled.npz", facts=np.array([{}], object))
    diverged = policy_named("abs-td3").trained
    diverged.arrays["actor.layers.4.bias"][0] = np.nan
    diverged.save(tmp_path / "diverged.npz")
    wrong = {
        "planed": "did you mean planned",
        f"{tmp_path}/pickled.npz": "not a policy",
        f"{EXAMPLE}:JustUndr": "did you mean JustUnder",
        f"{tmp_path}/diverged.npz": "not numbers",
    }
    for spec, cause in wrong.items():
        with pytest.raises(InputError, match=cause):
            policy_named(spec)
