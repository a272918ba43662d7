"""Runs a miniature of a scenario, so that its kernels are compiled and loaded before anything is timed."""

import contextlib
from dataclasses import replace

import numpy as np

from nodes.tangle.view import View
from nodes.tips.selector import Selector
from orchestrator.engine.local import run_here
from orchestrator.scenario.algorithms import Choice, built_in
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.plan import make_plan

_PEERS, _ROUNDS = 12, 25
_rehearsed: set[tuple[object, ...]] = set()


class Understudy(Selector):
    """Stands in for a user's selector, and makes every call that one might."""

    def choose(self, view: View, rng: np.random.Generator, count: int) -> list[int]:
        tip = view.tips[-1]
        view.approvers(tip), view.is_approved(tip), view.weight(tip), view.tip_above(tip, rng)
        return [tip]


def rehearse(scenario: Scenario) -> None:
    """Plug-ins may have side effects, so they take part only under the wall clock, which cannot wait."""
    settings = scenario.settings
    if settings.clock == "virtual":
        scenario = _without_plugins(scenario)
    cast = (
        *(choice.kind for choice in scenario.algorithms),
        settings.workload.preloaded,
        scenario.lossy,
    )
    if cast not in _rehearsed:
        # A plug-in need not suit the miniature. Any real fault comes up again in the real run.
        with contextlib.suppress(Exception):
            run_here(replace(make_plan(_miniature(scenario)), last_round=_ROUNDS), hosts=2)
        _rehearsed.add(cast)


def _without_plugins(scenario: Scenario) -> Scenario:
    def cast(choice: Choice, understudy: Choice) -> Choice:
        return understudy if choice.is_plugin else choice

    return replace(
        scenario,
        protocol=cast(scenario.protocol, built_in("voting", "allc")),
        selector=cast(scenario.selector, Choice(__name__, Understudy.__name__)),
        attacks=tuple(cast(attack, built_in("attacks", "berserk-split")) for attack in scenario.attacks),
    )


def _miniature(scenario: Scenario) -> Scenario:
    settings = scenario.settings
    peers = _PEERS + len(settings.attacks)
    load = {"transactions": 40, "invalid": 1, "double_spends": 1, "rate": 20.0, "issue_delay": 0.0}
    links = {"peers": peers, "topology": "complete", "jitter": 0.1, "loss": 0.1 * scenario.lossy}
    small = {
        "clock": "virtual",
        "faults": [],
        "network": settings.network.model_copy(update=links),
        "workload": settings.workload.model_copy(update=load),
        "attacks": [
            entry.model_copy(update={"share": 1 / peers, "start": 0.0}) for entry in settings.attacks
        ],
    }
    return replace(
        scenario,
        settings=settings.model_copy(update=small),
        latency=np.full((1, 1), 0.2),
        topology=None,
        round_time=1.0,
    )
