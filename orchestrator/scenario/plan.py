"""Everything about a run that is fixed before it starts."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodes.algorithm import AlgorithmError
from nodes.attacks.attack import Campaign, DagAttack, Extra, TooManyError
from nodes.draws import generator, key_for
from nodes.setup import Role, Setup
from orchestrator.errors import InputError
from orchestrator.scenario import outages, rules, topology, workload
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import MAX_ROUNDS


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
        try:
            extras.append(_checked_plan(DagAttack if idle else attack.kind, attack.params, campaign))
        except TooManyError as error:
            raise InputError(f"attacks.{index}: {error}") from None
        if len(extras[-1].times) and issubclass(attack.kind, DagAttack):
            releases.append(attack.kind.release_time(attack.params, role.start))
    schedule = workload.schedule(load, settings.seed, network.peers, times, extras)

    if load.preloaded:
        graph, hops = topology.Topology.of(network.peers, np.empty((0, 2))), 0
    else:
        graph = scenario.topology or topology.generate(network, settings.seed)
        hops = graph.diameter()
    delay = load.issue_delay + hops * (float(scenario.latency.max()) + network.jitter)
    faults = outages.plan_faults(settings, roles)
    lateness = scenario.round_time if settings.clock == "wall" else 0.0
    schedule = outages.reassigned(schedule, faults, settings.seed, margin=load.issue_delay + lateness)
    setup = Setup(
        seed=settings.seed,
        peers=network.peers,
        neighbour_starts=graph.starts,
        neighbours=graph.neighbours,
        lossy=scenario.lossy,
        faults=faults,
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
        in_step=settings.clock == "virtual",
    )
    last_block = max(schedule.time[-1] + load.issue_delay, *releases)
    issuing_rounds = 0 if load.preloaded else math.floor(last_block / setup.round_time) + 1
    faulty_rounds = math.ceil(faults.end[np.isfinite(faults.end)].max(initial=0) / setup.round_time)
    if (busy_rounds := max(issuing_rounds, faulty_rounds)) > MAX_ROUNDS:
        raise InputError(
            f"the last transaction or fault comes after {busy_rounds:.3g} rounds of {setup.round_time:g} s. "
            f"Allowed: {MAX_ROUNDS:,}. Raise workload.rate or voting.round_time"
        )
    return Plan(scenario, setup, busy_rounds + settings.voting.max_rounds)


def _checked_plan(attack: Any, params: Any, campaign: Campaign) -> Extra:
    extra = attack.plan(params, campaign)
    times, issuers = np.asarray(extra.times, float), np.asarray(extra.issuers)
    if times.ndim != 1 or times.shape != issuers.shape or not np.isin(issuers, campaign.attackers).all():
        raise AlgorithmError(attack.plan, "must give one of its attackers as the issuer for each time")
    if not (np.isfinite(times) & (times >= 0)).all():
        raise AlgorithmError(attack.plan, "must give times from 0")
    if extra.opens_with_conflict and not (len(times) > 1 and times[0] == times[1]):
        raise AlgorithmError(attack.plan, "must give a conflict's two sides the same time")
    return extra._replace(times=times, issuers=issuers.astype(int))


def _roles(scenario: Scenario) -> tuple[Role, ...]:
    settings = scenario.settings
    order = generator(key_for(settings.seed, "attackers")).permutation(settings.network.peers)
    ends = np.cumsum([rules.head_count(entry.share, len(order)) for entry in settings.attacks], dtype=int)
    members = np.split(order, ends)
    return tuple(
        Role(number, attack, np.sort(members[number]), settings.attacks[number].start)
        for number, attack in enumerate(scenario.attacks)
    )
