"""Online trials: a policy learns from its submissions, beside the same policy frozen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from orchestrator.errors import InputError
from orchestrator.submission.abs_td3.online import Learner
from orchestrator.submission.abs_td3.settings import ONLINE_KEYS, hyper_with
from orchestrator.submission.measurements import luck
from orchestrator.submission.policies import Learned
from orchestrator.submission.terms import Terms, equal_split
from orchestrator.submission.trials.log import Log, Row
from orchestrator.submission.trials.studies import Compare, Trial

LEARNER = "online"


class Online(Compare):
    """The first policy is the one to go on from. It and the others also take part as they are."""

    name = "online"
    learns = True

    def __init__(self, policies: list[str], changes: Mapping[str, Any], seed: int) -> None:
        super().__init__(policies)
        start = self.policies[policies[0]]
        if not isinstance(start, Learned):
            raise InputError(f"--policies: {policies[0]} cannot learn. Put a trained policy first")
        self._hyper = hyper_with(changes, start.trained.facts.hyper)
        if fixed := set(changes) - set(ONLINE_KEYS):
            raise InputError(
                f"--hyper {min(fixed)}: it cannot change online. Allowed: {', '.join(ONLINE_KEYS)}"
            )
        self._learner = Learner(start.trained, self._hyper, seed)

    def ways(self, size: int) -> list[str]:
        return [LEARNER, *self.policies]

    def decide(self, trial: Trial, terms: Terms, rng: np.random.Generator) -> tuple[list[int], Row]:
        if trial.policy != LEARNER:
            return super().decide(trial, terms, rng)
        best = self._learner.action(trial.size)
        action = self._learner.explore(best, rng)
        chunks, unexplored = (
            equal_split(trial.size, self._learner.blocks(trial.size, a)) for a in (action, best)
        )
        return chunks, {"action": action, "exploit_hashes": terms.expected_hashes(unexplored)}

    def settings(self) -> dict[str, Any]:
        return super().settings() | self._hyper.model_dump(include=set(ONLINE_KEYS))

    def observe(self, row: Row) -> Row:
        if row["policy"] != LEARNER:
            return {}
        reward = self._learner.learn(
            row["size"], row["action"], row["score"], row["latency_s"], row["cpu_utilisation"], luck(row)
        )
        return {"reward": reward}

    def conclude(self, log: Log) -> None:
        super().conclude(log)
        self._learner.policy().save(log.path.with_name("policy.npz"))
