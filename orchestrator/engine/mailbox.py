"""Messages on their way to one host's peers."""

from typing import NamedTuple

import numpy as np

from nodes.compiled import kernel
from nodes.messages import Batch, Kind, joined


class Parcel(NamedTuple):
    """No message of the batch arrives before `earliest` or after `latest`."""

    earliest: float
    latest: float
    batch: Batch


def with_blocks_merged(parcels: list[Parcel]) -> list[Parcel]:
    """Packing costs more by the parcel than by the message."""
    blocks = [parcel for parcel in parcels if parcel.batch.kind == Kind.BLOCK]
    if len(blocks) < 2:
        return parcels
    earliest, latest, batches = zip(*blocks, strict=True)
    merged = Batch(Kind.BLOCK, joined([batch.messages for batch in batches]))
    rest = [parcel for parcel in parcels if parcel.batch.kind != Kind.BLOCK]
    return [Parcel(min(earliest), max(latest), merged), *rest]


class Mailbox:
    def __init__(self) -> None:
        self._parcels: list[Parcel] = []
        self.earliest = np.inf

    def put(self, parcel: Parcel) -> None:
        self._parcels.append(parcel)
        self.earliest = min(self.earliest, parcel.earliest)

    def take(self, until: float) -> list[Batch]:
        """Everything that arrives before `until`."""
        if self.earliest >= until:
            return []
        due = []
        parcels, self._parcels, self.earliest = self._parcels, [], np.inf
        for parcel in parcels:
            kind, messages, content = parcel.batch
            if parcel.latest < until:
                due.append(parcel.batch)
            elif parcel.earliest >= until:
                self.put(parcel)
            else:
                count, earliest = _partition(messages, until)
                if count:
                    due.append(Batch(kind, messages[:count], content))
                if count < len(messages):
                    self.put(Parcel(earliest, parcel.latest, Batch(kind, messages[count:], content)))
        return due


@kernel
def _partition(messages: np.ndarray, until: float) -> tuple[int, float]:
    """Move what is due to the front. Returns how much that is, and the earliest time of the rest."""
    later = np.empty_like(messages)
    due, waiting, earliest = 0, 0, np.inf
    for index in range(len(messages)):
        # Each message is written to both sides and counted on one, which spares a branch.
        later[waiting] = messages[index]
        messages[due] = later[waiting]
        is_due = later[waiting].time < until
        due, waiting = due + is_due, waiting + (not is_due)
    for index in range(waiting):
        messages[due + index] = later[index]
        earliest = min(earliest, later[index].time)
    return due, earliest
