"""The keys of a scenario. docs/scenarios.md says what each means."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from nodes.algorithm import Parameters
from nodes.setup import MAX_TRANSACTIONS

MAX_PEERS = 100_000
MAX_ROUNDS = 1_000_000  # while issuing or under faults, and again after that
TOPOLOGIES = ("small-world", "complete", "random-regular", "scale-free")

Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=0, le=MAX_TRANSACTIONS)]


class Network(Parameters):
    peers: int = Field(100, ge=1, le=MAX_PEERS)
    topology: str = "small-world"
    degree: int = Field(8, ge=2)
    latency: Annotated[float, Field(ge=1e-6)] | str = 0.05
    jitter: Seconds = 0.0
    loss: Share = 0.0


class Workload(Parameters):
    transactions: Count = 1000
    rate: Positive = 50.0
    arrivals: Literal["poisson", "even"] = "poisson"
    issue_delay: Seconds = 0.0
    preloaded: bool = False
    like_share: Share = 1.0
    invalid: Count = 0
    double_spends: Count = 0
    split: Share | Literal["first-seen"] = 0.5


class Section(Parameters):
    """Names an algorithm. Its further keys are algorithms' own tables."""

    model_config = ConfigDict(extra="allow")


class Voting(Section):
    protocol: str = "allc"
    round_time: Positive | None = None
    max_rounds: int = Field(100, ge=1, le=MAX_ROUNDS)


class Tips(Section):
    selector: str = "pomdp"
    parents: int = Field(2, ge=1, le=8)
    lazy_after: Positive | None = None


class AttackEntry(Section):
    strategy: str = "berserk-split"
    share: float = Field(0.2, ge=0, lt=1)
    start: Seconds = 0.0


class Fault(Parameters):
    kind: Literal["crash", "partition"] = "crash"
    start: Seconds = 0.0
    end: Positive | None = None
    share: float = Field(0.1, ge=0, lt=1)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("end must be after start, or left out for a fault that never ends")
        return self


class Settings(Parameters):
    format: Literal[1] = 1
    name: str = Field("run", min_length=1, max_length=200)
    seed: int = Field(1, ge=0, lt=2**63)
    clock: Literal["virtual", "wall"] = "virtual"
    network: Network = Field(default_factory=Network)
    workload: Workload = Field(default_factory=Workload)
    voting: Voting = Field(default_factory=Voting)
    tips: Tips = Field(default_factory=Tips)
    attacks: list[AttackEntry] = Field(default_factory=list, max_length=100)
    faults: list[Fault] = Field(default_factory=list, max_length=100)
