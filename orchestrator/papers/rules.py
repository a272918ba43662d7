"""The rules by which an estimate is judged. An interval that allows both verdicts gives neither."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from orchestrator.papers.units import Unit


class Verdict(StrEnum):
    """From the worst to the best."""

    FAILS = "fails"
    OPEN = "cannot be judged"
    HOLDS = "holds"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Rule(ABC):
    @abstractmethod
    def judge(self, estimate: Estimate) -> Verdict: ...

    @abstractmethod
    def slack(self, value: float) -> float:
        """Less is nearer to failing."""

    @abstractmethod
    def words(self, unit: Unit) -> str: ...


@dataclass(frozen=True)
class Within(Rule):
    """Holds if all of the interval lies within the bounds, and fails if none of it does."""

    least: float = -math.inf
    most: float = math.inf

    def judge(self, estimate: Estimate) -> Verdict:
        if self.least <= estimate.low and estimate.high <= self.most:
            return Verdict.HOLDS
        return Verdict.FAILS if estimate.high < self.least or estimate.low > self.most else Verdict.OPEN

    def slack(self, value: float) -> float:
        return min(value - self.least, self.most - value)

    def words(self, unit: Unit) -> str:
        if self.least == self.most:
            return f"exactly {unit.words(self.most)}"
        if math.isinf(self.most):
            return f"at least {unit.words(self.least)}"
        if math.isinf(self.least):
            return f"at most {unit.words(self.most)}"
        return f"from {unit.number(self.least)} to {unit.words(self.most)}"


@dataclass(frozen=True)
class Positive(Rule):
    """For "better", with no amount."""

    def judge(self, estimate: Estimate) -> Verdict:
        if estimate.low > 0:
            return Verdict.HOLDS
        return Verdict.FAILS if estimate.high <= 0 else Verdict.OPEN

    def slack(self, value: float) -> float:
        return value

    def words(self, unit: Unit) -> str:
        return "above 0"


@dataclass(frozen=True)
class Never(Rule):
    """For safety, where one counterexample is enough."""

    def judge(self, estimate: Estimate) -> Verdict:
        return Verdict.FAILS if estimate.value else Verdict.HOLDS

    def slack(self, value: float) -> float:
        return -value

    def words(self, unit: Unit) -> str:
        return "0 in every run"


@dataclass(frozen=True)
class Untestable(Rule):
    """For what rests on the authors' hardware, or on something that their text leaves out."""

    reason: str

    def judge(self, estimate: Estimate) -> Verdict:
        return Verdict.OPEN

    def slack(self, value: float) -> float:
        return -value

    def words(self, unit: Unit) -> str:
        return f"none: {self.reason}"
