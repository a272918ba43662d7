"""Pre-training on measurements."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from orchestrator.submission.abs_td3.agent import Agent
from orchestrator.submission.abs_td3.environment import Environment
from orchestrator.submission.abs_td3.replay import REWARD, Replay
from orchestrator.submission.abs_td3.settings import Hyper
from orchestrator.submission.abs_td3.trained import Trained
from orchestrator.submission.measurements import Measurements


class Episode(NamedTuple):
    episode: int
    size: int
    blocks: int
    reward: float
    critic_loss: float | None
    actor_loss: float | None


def noise_at(episode: int, hyper: Hyper) -> tuple[float, float]:
    """Equations 9 and 10: sigma and epsilon, for episodes counted from 1."""
    progress = (episode - 1) / max(hyper.episodes - 1, 1)
    return (
        hyper.sigma_start + progress * (hyper.sigma_end - hyper.sigma_start),
        hyper.epsilon_start + progress * (hyper.epsilon_end - hyper.epsilon_start),
    )


class Training:
    def __init__(self, data: Measurements, hyper: Hyper, seed: int) -> None:
        self._hyper, self._rng = hyper, np.random.default_rng(seed)
        self._environment = Environment(data, hyper, seed)
        self._agent = Agent(self._environment.facts, *self._environment.memory())
        self._replay = Replay(hyper)

    def episodes(self) -> Iterator[Episode]:
        return map(self._play, range(1, self._hyper.episodes + 1))

    def policy(self) -> Trained:
        return self._agent.snapshot(self._replay)

    def _play(self, episode: int) -> Episode:
        agent, rng = self._agent, self._rng
        size = self._environment.draw_size(rng)
        action, read = agent.act(size)
        sigma, epsilon = noise_at(episode, self._hyper)
        action = rng.uniform(-1, 1) if rng.random() < epsilon else np.clip(rng.normal(action, sigma), -1, 1)
        blocks = int(agent.facts.blocks(size, action))
        transition = agent.transition(size, action, read, self._environment.respond(size, blocks, rng))
        self._replay.add(transition)
        if len(self._replay) < self._hyper.batch:
            return Episode(episode, size, blocks, transition[REWARD], None, None)
        places, importance = self._replay.sample(rng)
        update = agent.update(self._replay[places], importance)
        return Episode(episode, size, blocks, transition[REWARD], update.critic_loss, update.actor_loss)
