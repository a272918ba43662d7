"""Acting and updating, which are the same offline and online."""

from typing import NamedTuple, Self

import numpy as np
import torch

from orchestrator.submission.abs_td3.networks import Networks
from orchestrator.submission.abs_td3.replay import ACTION, BLOCKS, REWARD, SIZE, STATE, WEIGHTS, Replay
from orchestrator.submission.abs_td3.trained import Facts, Trained


class Update(NamedTuple):
    errors: np.ndarray  # per transition, the mean of the two critics' absolute errors
    critic_loss: float
    actor_loss: float | None  # None while the actor waits its turn


class Agent:
    def __init__(self, facts: Facts, keys: np.ndarray, values: np.ndarray) -> None:
        # The networks are too small to gain from threads, and one thread makes a seed repeatable.
        torch.set_num_threads(1)
        self.facts, hyper = facts, facts.hyper
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(facts.seed)
            self._networks = Networks(hyper, _tensor(keys), _tensor(values))
        self._actor, self._critics = self._networks.actor, self._networks.critics
        self._actor_optimiser = torch.optim.Adam(self._actor.parameters(), hyper.actor_rate, fused=True)
        self._critic_optimiser = torch.optim.Adam(self._critics.parameters(), hyper.critic_rate, fused=True)
        self._updates = 0
        # Views, which follow every update.
        self._weights = {name: tensor.numpy() for name, tensor in self._networks.state_dict().items()}

    @classmethod
    def restored(cls, facts: Facts, arrays: dict[str, np.ndarray]) -> Self:
        agent = cls(facts, arrays["actor.keys"], arrays["actor.values"])
        agent._networks.load_state_dict(
            {name: _tensor(arrays[name]) for name in agent._networks.state_dict()}
        )
        return agent

    def snapshot(self, replay: Replay) -> Trained:
        weights = {name: array.copy() for name, array in self._weights.items()}
        return Trained(self.facts, weights | {"replay": replay.oldest_first()})

    def decide(self, size: int) -> float:
        """What a snapshot would decide, without the time that it takes to make one."""
        return Trained(self.facts, self._weights).decide(size)[0]

    @torch.no_grad()
    def act(self, size: int) -> tuple[float, np.ndarray]:
        """The actor's action with no noise, and its read vector."""
        action, read = self._actor(_tensor(self.facts.size(size).reshape(1, 1)))
        return action.item(), read[0].numpy()

    def transition(self, size: int, action: float, read: np.ndarray, costs: np.ndarray) -> np.ndarray:
        transition = self.facts.situation(size, action, read)
        transition[REWARD] = -transition[WEIGHTS] @ costs  # equation 16
        return transition

    def update(self, batch: np.ndarray, importance: np.ndarray) -> Update:
        """Equation 23 for the critics, and on every `policy_delay`th call the actor's turn."""
        inputs, weights = _tensor(self.facts.critic_inputs(batch)), _tensor(importance)
        errors = torch.cat([critic(inputs) for critic in self._critics], dim=1) - _tensor(batch[:, [REWARD]])
        critic_loss = _descend(self._critic_optimiser, (weights * errors.square().sum(dim=1)).mean())
        self._updates += 1
        due = self._updates % self.facts.hyper.policy_delay == 0
        actor_loss = self._improve_actor(batch, weights) if due else None
        return Update(errors.detach().abs().mean(dim=1).numpy(), critic_loss, actor_loss)

    def _improve_actor(self, batch: np.ndarray, weights: torch.Tensor) -> float:
        """Equation 29."""
        actions, _ = self._actor(_tensor(batch[:, [STATE]]))
        chosen = batch.copy()
        chosen[:, BLOCKS] = self.facts.blocks(batch[:, SIZE], actions.detach().numpy()[:, 0])
        inputs = _tensor(self.facts.critic_inputs(chosen))
        inputs[:, [ACTION]] = actions
        return _descend(self._actor_optimiser, -(weights * self._critics[0](inputs)[:, 0]).mean())


def _descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> float:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()
    return loss.item()


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)
