"""What policies save in expected hashes, and what each of ABS-TD3's mechanisms adds. Nothing here is timed.

python -m benchmarks.submission_policies offline|online
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from cyclopts import App

from benchmarks.submission_trials import REFERENCE
from orchestrator.results.files import write_csv
from orchestrator.submission.abs_td3.offline import Training
from orchestrator.submission.abs_td3.online import Learner
from orchestrator.submission.abs_td3.settings import VARIANTS, hyper_with
from orchestrator.submission.abs_td3.trained import Trained
from orchestrator.submission.measurements import Measurements, read_measurements
from orchestrator.submission.policies import SHIPPED, SHIPPED_DATA, Learned, Max, Policy, policy_named
from orchestrator.submission.terms import CAPACITY, Terms, blocks_for, equal_split
from orchestrator.submission.trials.settings import OFFLINE_SIZES, ONLINE_SIZES

SEEDS = range(1, 6)
SHIMMER_SCORE, CHANGED_SCORE = 1500, 70
GUIDED = VARIANTS["guided-td3"]
OFFLINE = VARIANTS | {
    "guided-td3 without retrieval": GUIDED | {"retrieval": False},
    "guided-td3 without adaptive weights": GUIDED | {"adaptive_weights": False},
    "guided-td3 without epsilon-greedy": GUIDED | {"epsilon_start": 0.0, "epsilon_end": 0.0},
    "guided-td3 without Gaussian noise": GUIDED | {"sigma_start": 0.0, "sigma_end": 0.0},
    "guided-td3 without waves": GUIDED | {"waves": 0},
    "guided-td3 without remove_luck": GUIDED | {"remove_luck": False},
}
ONLINE: dict[str, tuple[str, dict[str, Any]]] = {
    "abs-td3": ("abs-td3", {}),
    "guided-td3": ("guided-td3", {}),
    "guided-td3 without priorities": ("guided-td3", {"priority_exponent": 0.0}),
    "guided-td3 without novelty": ("guided-td3", {"novelty": 0.0}),
    "guided-td3 without forget": ("guided-td3", {"forget": False}),
}

app = App()


class BestEqual(Policy):
    """The most that a policy of equal blocks can reach."""

    def split(self, size: int, terms: Terms, rng: np.random.Generator) -> list[int]:
        counts = range(blocks_for(size, CAPACITY), blocks_for(size, 100) + 1)
        return min((equal_split(size, count) for count in counts), key=terms.expected_hashes)


def saving(policy: Policy, sizes: list[int], score: int, draws: int = 1) -> float:
    """The mean of the sizes' savings over max."""
    terms, rng = Terms(score), np.random.default_rng(1)

    def hashes(chooser: Policy, size: int) -> int:
        return terms.expected_hashes(chooser.split(size, terms, rng))

    return float(np.mean([1 - hashes(policy, size) / hashes(Max(), size) for size in sizes * draws]))


@app.command
def offline() -> None:
    """Five training seeds for each variant, on the shipped data."""
    data = read_measurements(SHIPPED_DATA)
    table = pl.DataFrame(
        [
            {"policy": name, "seed": seed}
            | {
                f"{len(sizes)}_sizes_score_{score}": saving(
                    policy, sizes, score, 1000 if name == "random" else 1
                )
                for score in (data.score, SHIMMER_SCORE)
                for sizes in (OFFLINE_SIZES, ONLINE_SIZES)
            }
            for name, seed, policy in _policies(data)
        ]
    )
    write_csv(REFERENCE / "submission-policies.csv", table)
    _show(table, pl.exclude("seed"))


@app.command
def online() -> None:
    """The shipped policies after a change of score, against a model of the node that the shipped data fit."""
    data = read_measurements(SHIPPED_DATA)
    table = pl.DataFrame(
        {"policy": name, "seed": seed} | {f"round_{number}": value for number, value in enumerate(rounds)}
        for name, (variant, changes) in ONLINE.items()
        for seed in SEEDS[:3]
        for rounds in [_adapt(Trained.load(SHIPPED / f"{variant}.npz"), changes, data, seed)]
    )
    write_csv(REFERENCE / "submission-recovery.csv", table)
    _show(table, pl.col("round_0", "round_5", "round_10"))


def _policies(data: Measurements) -> Iterator[tuple[str, int | None, Policy]]:
    yield from ((name, None, policy_named(name)) for name in ("planned", "random", "min"))
    yield "best equal split", None, BestEqual()
    for name, changes in OFFLINE.items():
        for seed in SEEDS:
            training = Training(data, hyper_with(changes), seed)
            for _ in training.episodes():
                pass
            trained = training.policy()
            yield name, seed, Learned(trained)
            if name == "guided-td3":  # The shortlist plays no part in training.
                facts = trained.facts.model_copy(update={"hyper": hyper_with(changes | {"shortlist": 0})})
                yield f"{name} without shortlist", seed, Learned(Trained(facts, trained.arrays))


def _adapt(trained: Trained, changes: dict[str, Any], data: Measurements, seed: int) -> list[float]:
    """The saving before, which is the frozen policy's, and after each of ten rounds of the 30 sizes.

    Searches have random lengths. The rest of a submission's time, and its utilisation, follow the data.
    """
    nominal = [
        Terms(data.score).expected_hashes(equal_split(*split))
        for split in zip(data.size, data.blocks, strict=True)
    ]
    steady = data.latency_s - data.luck_s
    prices = np.linalg.lstsq(np.column_stack([nominal, data.blocks]), steady)[0]  # per hash and per block
    unexplained = steady / (np.column_stack([nominal, data.blocks]) @ prices)
    learner, terms = Learner(trained, hyper_with(changes, trained.facts.hyper), seed), Terms(CHANGED_SCORE)
    rng, savings = np.random.default_rng(seed), [saving(Learned(trained), ONLINE_SIZES, terms.score)]
    for _ in range(10):
        for size in rng.permutation(ONLINE_SIZES).tolist():
            action = learner.explore(learner.action(size), rng)
            work = np.array(
                [terms.expected_hashes([chunk]) for chunk in equal_split(size, learner.blocks(size, action))]
            )
            luck_s, like = prices[0] * (rng.exponential(work) - work).sum(), rng.integers(len(steady))
            latency_s = prices @ [work.sum(), len(work)] * unexplained[like] + luck_s
            learner.learn(size, action, terms.score, latency_s, data.cpu_utilisation[like], luck_s)
        savings.append(saving(Learned(learner.policy()), ONLINE_SIZES, terms.score))
    return savings


def _show(table: pl.DataFrame, columns: pl.Expr) -> None:
    """Means, with the least and the most over the seeds."""
    for (name,), rows in table.partition_by("policy", as_dict=True).items():
        shown = rows.drop("policy").select(columns)
        cells = (f"{x.mean():.1%} ({x.min():.1%} to {x.max():.1%})" for x in shown.to_numpy().T)
        print(name, *cells, sep=" | ")


if __name__ == "__main__":
    app()
