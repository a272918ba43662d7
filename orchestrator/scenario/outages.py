"""Which peers a scenario's faults strike, and who issues in a crashed peer's place."""

import numpy as np

from nodes.draws import generator, key_for
from nodes.faults import Faults
from nodes.setup import Role, Schedule
from orchestrator.scenario.rules import head_count
from orchestrator.scenario.schema import Settings


def plan_faults(settings: Settings, roles: tuple[Role, ...]) -> Faults:
    """A partition cuts off any peers. Crashes strike honest ones, and different ones each."""
    entries, peers = settings.faults, settings.network.peers
    members = np.zeros((len(entries), peers), np.bool_)
    spared = np.delete(np.arange(peers), np.concatenate([np.empty(0, int), *(role.peers for role in roles)]))
    for index, entry in enumerate(entries):
        rng = generator(key_for(settings.seed, f"fault {index}"))
        struck = rng.permutation(spared if entry.kind == "crash" else peers)[: head_count(entry.share, peers)]
        members[index, struck] = True
        if entry.kind == "crash":
            spared = np.setdiff1d(spared, struck)
    return Faults(
        start=np.array([entry.start for entry in entries], float),
        end=np.array([entry.end or np.inf for entry in entries], float),
        is_crash=np.array([entry.kind == "crash" for entry in entries], np.bool_),
        members=members,
    )


def reassigned(schedule: Schedule, faults: Faults, seed: int, margin: float) -> Schedule:
    """Hand each transaction that falls in its issuer's crash, or `margin` before it, to a peer that is up."""
    if not faults.is_crash.any():
        return schedule
    rng, issuer = generator(key_for(seed, "stand-ins")), schedule.issuer.copy()
    for tx in np.flatnonzero((issuer >= 0) & faults.down(0, np.inf)[issuer]):
        down = faults.down(schedule.time[tx], np.nextafter(schedule.time[tx] + margin, np.inf))
        if down[issuer[tx]]:
            issuer[tx] = rng.choice(np.flatnonzero(~down))
    return schedule._replace(issuer=issuer)
