"""The retrieval-augmented actor and the twin critics."""

import torch
from torch import Tensor, nn

from orchestrator.submission.abs_td3.replay import INPUTS
from orchestrator.submission.abs_td3.settings import Hyper
from orchestrator.submission.abs_td3.trained import NORM_EPSILON


class Actor(nn.Module):
    keys: Tensor  # per entry of its memory: the message's size and the block's
    values: Tensor  # time and CPU per byte

    def __init__(self, hyper: Hyper, keys: Tensor, values: Tensor) -> None:
        super().__init__()
        self._hyper = hyper
        self.register_buffer("keys", keys)
        self.register_buffer("values", values)
        self.query = nn.Linear(1, hyper.embedding)
        self.key = nn.Linear(2, hyper.embedding)
        self.layers = _perceptron(3)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Actions from -1 to 1, and the read vectors behind them."""
        read = self._read(states) if self._hyper.retrieval else torch.zeros(len(states), 2)
        return torch.tanh(self.layers(torch.cat([states, read], dim=1))), read

    def _read(self, states: Tensor) -> Tensor:
        """Equations 5 to 8."""
        similarity = _unit(self.query(states)) @ _unit(self.key(self.keys)).T
        nearest = similarity.topk(min(self._hyper.retrieved, len(self.keys)))
        attention = torch.softmax(nearest.values / self._hyper.temperature, dim=1)
        return (attention.unsqueeze(2) * self.values[nearest.indices]).sum(dim=1)


class Networks(nn.Module):
    def __init__(self, hyper: Hyper, keys: Tensor, values: Tensor) -> None:
        super().__init__()
        self.actor = Actor(hyper, keys, values)
        self.critics = nn.ModuleList(_perceptron(INPUTS.stop + 2 * hyper.waves) for _ in range(2))


def _perceptron(inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1))


def _unit(vectors: Tensor) -> Tensor:
    return vectors / (vectors.norm(dim=1, keepdim=True) + NORM_EPSILON)
