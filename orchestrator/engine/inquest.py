"""What became of a run's machines, from what the surviving actors heard of each other."""

import math
from collections.abc import Iterator

import numpy as np

from orchestrator.engine.actor import Handover
from orchestrator.engine.realtime import PATIENCE
from orchestrator.results.testimony import Silence, Testimony, Usage


def inquest(posts: list[Usage], handovers: dict[int, Handover]) -> list[Testimony]:
    """A testimony for each post. An actor without a handover was lost when anyone last heard from it."""
    ends = [
        handovers[index].ended
        if index in handovers
        else max(handover.contacts[index].last_heard for handover in handovers.values())
        for index in range(len(posts))
    ]
    lag = max(handover.testimony.usage.max_lag_s or 0 for handover in handovers.values())
    testimonies = []
    for index, post in enumerate(posts):
        if handover := handovers.get(index):
            usage = handover.testimony.usage._replace(host=post.host, cores=post.cores)
            silences = tuple(_silences(handover, ends, PATIENCE + lag))
            testimonies.append(handover.testimony._replace(usage=usage, silences=silences))
        else:
            traffic = np.zeros((post.peers, 2), np.int64)
            testimonies.append(Testimony(None, traffic, post._replace(lost_s=ends[index])))
    return testimonies


def _silences(handover: Handover, ends: list[float], patience: float) -> Iterator[Silence]:
    for sender, (last_heard, gaps) in handover.contacts.items():
        yield from (Silence(sender, *gap) for gap in gaps)
        if min(ends[sender], handover.ended) - last_heard > patience:
            yield Silence(sender, last_heard, math.inf)
