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
    def of(cls, plan: Plan) -> "Links":
        network, key = plan.scenario.settings.network, key_for(plan.setup.seed, "links")
        return cls(key, plan.scenario.latency, network.jitter, network.loss, plan.setup.faults)

    @property
    def shortest_delay(self) -> float:
        return float(self.latency[self.latency > 0].min(initial=np.inf))


@kernel
def transmit(
    links: Links, kind: int, messages: np.ndarray, first_peer: int, traffic: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """Turn times of leaving into times of arrival, in place, and count each sender's messages and bytes.

    Returns the messages that are not lost, with their earliest and latest arrival.
    """
    kept, earliest, latest = 0, np.inf, -np.inf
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
        if kept < index:
            messages[kept] = message
        kept += 1
    return messages[:kept], earliest, latest


@inner
def _key(key: int, kind: int, message: Any) -> int:
    key = fold(key, int(np.float64(message.time).view(np.int64)))
    return fold(fold(key, message.sender * 2**32 + message.receiver), message.subject * 256 | kind)


@kernel
def sort_by_host(
    messages: np.ndarray, host_of: np.ndarray, hosts: int, own: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `own` host's messages, kept in place; the rest in order of host; and where each host's begin."""
    foreign, starts = np.empty_like(messages), np.zeros(hosts + 1, np.int64)
    stay, leave = len(messages), 0
    for index in range(len(messages) - 1, -1, -1):
        host = host_of[messages[index].receiver]
        if host != own:
            starts[host + 1] += 1
            stay -= 1
            foreign[leave], messages[index] = messages[index], messages[stay]
            leave += 1
    starts = np.cumsum(starts)
    places, ordered = starts.copy(), np.empty(leave, messages.dtype)
    for message in foreign[:leave]:
        ordered[places[host_of[message.receiver]]] = message
        places[host_of[message.receiver]] += 1
    return messages[:stay], ordered, starts
