"""Learning from live submissions."""

import numpy as np

from orchestrator.submission.abs_td3.agent import Agent
from orchestrator.submission.abs_td3.replay import REWARD, PrioritisedReplay
from orchestrator.submission.abs_td3.settings import Hyper
from orchestrator.submission.abs_td3.trained import Trained


class Learner:
    """Its state follows from the policy and the outcomes, so giving it those again restores it."""

    def __init__(self, trained: Trained, hyper: Hyper, seed: int) -> None:
        self._hyper, self._rng = hyper, np.random.default_rng(seed)
        self._agent = Agent.restored(trained.facts.model_copy(update={"hyper": hyper}), trained.arrays)
        self._replay = PrioritisedReplay(hyper)
        for transition in trained.arrays["replay"]:
            self._replay.add(transition)

    def policy(self) -> Trained:
        return self._agent.snapshot(self._replay)

    def action(self, size: int) -> float:
        return self._agent.decide(size)

    def explore(self, action: float, rng: np.random.Generator) -> float:
        return float(np.clip(rng.normal(action, self._hyper.online_sigma), -1, 1))

    def blocks(self, size: int, action: float) -> int:
        return int(self._agent.facts.blocks(size, action))

    def learn(
        self, size: int, action: float, score: int, latency_s: float, utilisation: float, luck_s: float
    ) -> float:
        """Take in one submission, and return its reward."""
        agent, hyper = self._agent, self._hyper
        if score != agent.facts.score:
            agent.facts = agent.facts.model_copy(update={"score": score})
            if hyper.forget:
                self._replay = PrioritisedReplay(hyper)
        costs = agent.facts.costs(*np.array([size, latency_s - hyper.remove_luck * luck_s, utilisation]))
        transition = agent.transition(size, action, agent.act(size)[1], costs)
        self._replay.add(transition)
        for _ in range(hyper.online_updates if len(self._replay) >= hyper.batch else 0):
            places, importance = self._replay.sample(self._rng)
            self._replay.reprioritise(places, agent.update(self._replay[places], importance).errors)
        return float(transition[REWARD])
