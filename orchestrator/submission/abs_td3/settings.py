"""Hyperparameters. The defaults are the paper's Table 1, unless marked."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from nodes.algorithm import Parameters
from orchestrator.errors import InputError
from orchestrator.scenario.keys import KeyFault, validated

Share = Annotated[float, Field(ge=0, le=1)]
Scale = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1, le=10_000_000)]


class Hyper(Parameters):
    """An episode is one step, so a critic's target is the reward.

    The table's discount, target smoothing, policy noise and noise clip act only on the value of a
    next state, and have no place here.
    """

    episodes: Count = 10_000
    capacity: Count = 20_000
    batch: Count = 64
    policy_delay: Count = 2
    actor_rate: Positive = 2.8094754201816465e-4
    critic_rate: Positive = 5.572539383999804e-4
    sigma_start: Scale = 0.5
    sigma_end: Scale = 0.2
    epsilon_start: Share = 1.0
    epsilon_end: Share = 0.1
    retrieved: Count = 13
    embedding: int = Field(32, ge=1, le=4096)
    neighbours: Count = 40
    any_size: bool = False  # train on sizes between the measured ones too; only then do `neighbours` count
    temperature: Positive = 0.1  # the paper says only "small"

    online_sigma: Scale = 0.6
    priority_exponent: Scale = 0.6
    importance_exponent: Scale = 0.4
    priority_floor: Positive = 1e-3
    priority_offset: Scale = 1e-5
    priority_decay: Share = 0.7
    novelty: Scale = 0.4

    # The paper's mechanisms, to switch off.
    retrieval: bool = True
    adaptive_weights: bool = True

    # This project's additions. These values switch them off.
    shortlist: int = Field(0, ge=0, le=1000)  # the critics choose among counts this near the actor's
    waves: int = Field(0, ge=0, le=10)  # octaves of sine waves in which the critics see the block's size
    remove_luck: bool = False  # count each search for a nonce at its expected length
    online_updates: Count = 1  # after each submission
    forget: bool = False  # empty the replay buffer when the node's score changes


VARIANTS: dict[str, dict[str, Any]] = {
    "abs-td3": {},
    "fixed-td3": {"adaptive_weights": False},
    "guided-td3": {"shortlist": 16, "waves": 4, "remove_luck": True, "online_updates": 30, "forget": True},
}
ONLINE_KEYS = (
    *("capacity", "batch", "policy_delay", "actor_rate", "critic_rate", "online_sigma", "online_updates"),
    *("priority_exponent", "importance_exponent", "priority_floor", "priority_offset", "priority_decay"),
    *("novelty", "forget"),
)


def hyper_with(changes: Mapping[str, Any], base: Hyper | None = None) -> Hyper:
    try:
        hyper = validated(Hyper, (base or Hyper()).model_dump() | dict(changes))
    except KeyFault as fault:
        raise InputError(f"--hyper {fault}") from None
    if hyper.batch > hyper.capacity:
        raise InputError("--hyper batch: it is more than capacity, so nothing would be learned")
    return hyper
