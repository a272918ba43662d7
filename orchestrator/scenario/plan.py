"""Everything about a run that is fixed before it starts."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodes.attacks.attack import Campaign, DagAttack
from nodes.draws import generator, key_for
from nodes.setup import Role, Setup
from orchestrator.scenario import rules, topology, workload
from orchestrator.scenario.loading import Scenario


@dataclass(frozen=True)
class Plan:
    scenario: Scenario
    setup: Setup
    last_round: int

    def resolved(self) -> dict[str, Any]:
        """The scenario with nothing left to a default."""
        settings, setup = self.scenario.settings, self.setup
        voting = settings.voting.model_copy(update={"round_time": setup.round_time})
        tips = settings.tips.model_copy(update={"lazy_after": None if setup.preloaded else setup.lazy_after})
        return settings.model_copy(update={"voting": voting, "tips": tips}).model_dump(exclude_none=True)


def make_plan(scenario: Scenario) -> Plan:
    settings = scenario.settings
    network, load = settings.network, settings.workload
    roles = _roles(scenario)
    times = workload.arrivals(load, settings.seed)
    extras, releases = [], [0.0]
    for index, (attack, role) in enumerate(zip(scenario.attacks, roles, strict=True)):
        rng = generator(key_for(settings.seed, f"attack {index}"))
        campaign = Campaign(role.peers, network.peers, role.start, times[-1], load.rate, rng)
        idle = load.preloaded or not len(role.peers)
        extras.append((DagAttack if idle else attack.kind).plan(attack.params, campaign))
        if len(extras[-1].times) and issubclass(attack.kind, DagAttack):
            releases.append(attack.kind.release_time(attack.params, role.start))
    schedule = workload.schedule(load, settings.seed, network.peers, times, extras)

    if load.preloaded:
        graph, hops = topology.Topology.of(network.peers, np.empty((0, 2))), 0
    else:
        graph = scenario.topology or topology.generate(network, settings.seed)
        hops = graph.diameter()
    delay = load.issue_delay + hops * float(scenario.latency.max())
    setup = Setup(
        seed=settings.seed,
        peers=network.peers,
        neighbour_starts=graph.starts,
        neighbours=graph.neighbours,
        lossy=network.loss > 0,
        schedule=schedule,
        preloaded=load.preloaded,
        issue_delay=load.issue_delay,
        delay=delay,
        round_time=scenario.round_time,
        protocol=scenario.protocol,
        votes=scenario.protocol.kind.votes,
        selector=scenario.selector,
        parents=settings.tips.parents,
        max_parents=settings.tips.parents + scenario.selector.kind.extra_parents,
        lazy_after=settings.tips.lazy_after or 10 * (delay + 1 / load.rate),
        roles=roles,
        snapshot_lag=int(settings.clock == "wall"),
    )
    last_block = max(schedule.time[-1] + load.issue_delay, *releases)
    issuing_rounds = 0 if load.preloaded else math.floor(last_block / setup.round_time) + 1
    return Plan(scenario, setup, issuing_rounds + settings.voting.max_rounds)


def _roles(scenario: Scenario) -> tuple[Role, ...]:
    settings = scenario.settings
    order = generator(key_for(settings.seed, "attackers")).permutation(settings.network.peers)
    ends = np.cumsum([rules.attackers(entry.share, len(order)) for entry in settings.attacks], dtype=int)
    members = np.split(order, ends)
    return tuple(
        Role(number, attack, np.sort(members[number]), settings.attacks[number].start)
        for number, attack in enumerate(scenario.attacks)
    )
