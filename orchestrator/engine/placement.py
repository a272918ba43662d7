"""Which machine runs how many actors, and which peers each of those gets."""

import heapq
import itertools
from collections import Counter
from collections.abc import Sequence
from types import ModuleType
from typing import Literal, NamedTuple

from orchestrator.engine.memory import Size, gigabytes
from orchestrator.errors import RunError

Actors = int | Literal["peers"] | None

_WALL_ACTORS_PER_CORE = 8
_WALL_ACTORS = 64  # by default at most, as each has a line to every other


class Machine(NamedTuple):
    node: str  # Ray's id
    name: str
    cores: float
    memory: float


class Seat(NamedTuple):
    """One actor's place."""

    machine: Machine
    peers: range


def machines_of(ray: ModuleType) -> list[Machine]:
    """Those that are alive and offer cores, in order of their addresses."""
    nodes = sorted(
        (node for node in ray.nodes() if node["Alive"]), key=lambda node: node["NodeManagerAddress"]
    )
    hostnames, found = Counter(node["NodeManagerHostname"] for node in nodes), []
    for node in nodes:
        name, resources = node["NodeManagerHostname"], node["Resources"]
        if hostnames[name] > 1:  # Every new Pi is called raspberrypi.
            name += f"@{node['NodeManagerAddress']}"
        found.append(Machine(node["NodeID"], name, resources.get("CPU", 0), resources.get("memory", 0)))
    if not any(machine.cores for machine in found):
        raise RunError("no machine of the cluster offers a core")
    return [machine for machine in found if machine.cores]


def seat(machines: list[Machine], size: Size, actors: Actors, wall: bool) -> list[Seat]:
    """Every core gets the same share of the peers, as far as its machine's memory allows."""
    homes = _homes(machines, size, actors, wall)
    speeds = [min(machine.cores / count, 1) for machine, count in homes for _ in range(count)]
    rooms = [
        int((machine.memory / count - size.per_actor) // size.per_peer)
        for machine, count in homes
        for _ in range(count)
    ]
    if sum(rooms) < size.peers:
        need = gigabytes(len(rooms) * size.per_actor + size.peers * size.per_peer)
        have = gigabytes(sum(machine.memory for machine, _ in homes))
        raise RunError(f"{size} need about {need}, and Ray offers them {have}. Lower one, or add machines")
    ends = itertools.accumulate(_apportion(size.peers, speeds, rooms), initial=0)
    places = (machine for machine, count in homes for _ in range(count))
    return [
        Seat(machine, range(*span)) for machine, span in zip(places, itertools.pairwise(ends), strict=True)
    ]


def _homes(machines: list[Machine], size: Size, actors: Actors, wall: bool) -> list[tuple[Machine, int]]:
    """Machines with their numbers of actors."""
    cores = [machine.cores for machine in machines]
    rooms = [int(machine.memory // (size.per_actor + size.per_peer)) for machine in machines]
    if not any(rooms):
        need = gigabytes(size.per_actor + size.per_peer)
        raise RunError(f"{size} need {need} for an actor with one peer, which no machine offers")
    if actors is None:
        if wall and size.peers <= min(sum(rooms), _WALL_ACTORS_PER_CORE * sum(cores), _WALL_ACTORS):
            actors = "peers"
        else:  # On a small machine, at least half of the memory is left to the peers.
            rooms = [min(max(int(count), 1), -(-room // 2)) for count, room in zip(cores, rooms, strict=True)]
            actors = sum(rooms)
    count = size.peers if actors == "peers" else min(actors, size.peers)
    if count > sum(rooms):
        raise RunError(f"{count} actors do not fit in the cluster's memory. Ask for at most {sum(rooms)}")
    return [home for home in zip(machines, _apportion(count, cores, rooms), strict=True) if home[1]]


def _apportion(total: int, weights: Sequence[float], caps: Sequence[int]) -> list[int]:
    """Each unit goes to whoever has least for their weight, so all get one before any gets two."""
    shares = [0] * len(weights)
    queue = sorted((0.0, -weight, index) for index, weight in enumerate(weights) if caps[index])
    for _ in range(total):
        _, priority, index = heapq.heappop(queue)
        shares[index] += 1
        if shares[index] < caps[index]:
            heapq.heappush(queue, (shares[index] / weights[index], priority, index))
    return shares
