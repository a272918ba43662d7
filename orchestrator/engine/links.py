"""The network between peers: every message gets its own draw of delay and loss."""

from typing import Any, NamedTuple

import numpy as np

from nodes.compiled import inner, kernel
from nodes.draws import fold, key_for, unit
from nodes.faults import Faults, is_cut, is_down
from orchestrator.scenario.plan import Plan


class Links(NamedTuple):
    key: int
    latency: np.ndarray  # from each peer to each, or one number for all
    jitter: float
    loss: float
    faults: Faults

    @classmethod
    def of(cls, plan: Plan) -> Links:
        network, key = plan.scenario.settings.network, key_for(plan.setup.seed, "links")
        return cls(key, plan.scenario.latency, network.jitter, network.loss, plan.setup.faults)

    @property
    def shortest_delay(self) -> float:
        return float(self.latency[self.latency > 0].min(initial=np.inf))


@kernel
def transmit(
    links: Links, kind: int, messages: np.ndarray, first_peer: int, traffic: np.ndarray, inland: bool
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Turn times of leaving into times of arrival, in place, and count each sender's messages and bytes.

    Of those that are not lost, returns the ones for the senders' own group and the ones for others,
    with the earliest and latest arrival. `inland` promises that none is for others.
    """
    abroad = np.empty(len(messages), np.int32)
    kept, left, earliest, latest = 0, 0, np.inf, -np.inf
    faults, faulty = links.faults, len(links.faults.start) > 0
    random = links.jitter > 0 or links.loss > 0
    for index in range(len(messages)):
        message = messages[index]
        if faulty and is_down(faults, message.sender, message.time):
            continue
        traffic[message.sender - first_peer, 0] += 1
        traffic[message.sender - first_peer, 1] += message.size
        delay = (
            links.latency[0, 0]
            if len(links.latency) == 1
            else links.latency[message.sender, message.receiver]
        )
        if random:
            key = _key(links.key, kind, message)
            if unit(key) < links.loss:
                continue
            delay += links.jitter * unit(fold(key, 0))
        if faulty and is_cut(faults, message.sender, message.receiver, message.time, message.time + delay):
            continue
        message.time += delay
        earliest, latest = min(earliest, message.time), max(latest, message.time)
        if not inland:
            abroad[left] = kept
            left += not 0 <= message.receiver - first_peer < len(traffic)
        if kept < index:
            messages[kept] = message
        kept += 1
    foreign = np.empty(left, messages.dtype)
    for index, place in enumerate(abroad[:left][::-1]):
        foreign[index] = messages[place]
        messages[place] = messages[kept - 1 - index]
    return messages[: kept - left], foreign, earliest, latest


@inner
def _key(key: int, kind: int, message: Any) -> int:
    key = fold(key, int(np.float64(message.time).view(np.int64)))
    return fold(fold(key, message.sender * 2**32 + message.receiver), message.subject * 256 | kind)


@kernel
def sort_by_host(messages: np.ndarray, host_of: np.ndarray, hosts: int) -> tuple[np.ndarray, np.ndarray]:
    """The messages in order of their receivers' hosts, and where each host's begin."""
    starts = np.zeros(hosts + 1, np.int64)
    for message in messages:
        starts[host_of[message.receiver] + 1] += 1
    if starts.max() == len(messages):
        return messages, np.cumsum(starts)
    starts = np.cumsum(starts)
    places, ordered = starts.copy(), np.empty_like(messages)
    for message in messages:
        ordered[places[host_of[message.receiver]]] = message
        places[host_of[message.receiver]] += 1
    return ordered, starts
