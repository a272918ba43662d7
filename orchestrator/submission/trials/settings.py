"""What a series of trials is to do, and where."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from orchestrator.engine.gateway_node import NodeSettings
from orchestrator.scenario.loading import Scenario
from orchestrator.submission.clients import ClientSettings
from orchestrator.submission.endpoints import Endpoint

OFFLINE_SIZES = [5000, 10_000, 25_000, 40_000, 55_000, 70_000, 85_000, 100_000]
ONLINE_SIZES = np.linspace(5000, 100_000, 30).astype(int).tolist()
QUICK_SCORE = 55  # puts the steps in work at nearly Shimmer's sizes, for 1/27 of the work


class Series(Parameters):
    sizes: list[Annotated[int, Field(ge=1, le=100_000_000)]] = Field(min_length=1)
    repeats: int = Field(ge=1, le=10_000)
    seed: int = Field(1, ge=0, lt=2**63)
    load: float = Field(0.0, ge=0, le=1000)  # background blocks per second
    wait: float = Field(120.0, ge=0)  # seconds for a trial's blocks to be included; 0 does not look


@dataclass(frozen=True)
class Embedded:
    scenario: Scenario
    settings: NodeSettings


@dataclass(frozen=True)
class Site:
    nodes: list[Endpoint] | Embedded
    client: ClientSettings = field(default_factory=lambda: ClientSettings(workers=1))
    address: str | None = None  # of a Ray cluster whose machines submit
    submitters: int | None = None  # on that cluster; by default one per machine
