"""How gossip makes up for lost messages. Each round a peer turns to the next of its neighbours.

It asks again for the parents that it lacks, and sends a summary: a checksum of the old blocks that it has.
A neighbour whose own differs replies, as its next round opens, with its old tips, whose loss no later
block would reveal. Sending those unasked would cost more each round, as some tips stay for ever.
"""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import Context
from nodes.compiled import inner, kernel
from nodes.draws import fold
from nodes.gossip import Mesh, ask_for_parents, send_block
from nodes.messages import HEADER_BYTES, ID_BYTES, MESSAGE, Batch, Kind, joined, write
from nodes.tangle.views import WAITING, Views


class Checksums(NamedTuple):
    read: np.ndarray  # per peer: entries of the log,
    total: np.ndarray  # and the checksum of them all
    due: np.ndarray  # per block: its time in the schedule, before which no one has it


class Repair:
    def __init__(self, context: Context, mesh: Mesh) -> None:
        self._setup, self._views, self._mesh = context.setup, context.views, mesh
        rows = len(context.peers)
        self._checksums = Checksums(
            np.zeros(rows, np.int64), np.zeros(rows, np.int64), self._setup.schedule.time
        )
        self._held, self._summaries = [np.empty((0, 2), np.int64)], [np.empty(0, MESSAGE)]

    def watch(self, held: np.ndarray) -> None:
        """(row, block) pairs that have arrived, and may lack a parent."""
        self._held.append(held)

    def hear(self, summaries: np.ndarray) -> None:
        self._summaries.append(summaries)

    def open_round(self, round: int, now: float) -> list[Batch]:
        views, mesh, checksums = self._views, self._mesh, self._checksums
        held, heard = np.concatenate(self._held), joined(self._summaries)
        waiting = held[views.stage[held[:, 0], held[:, 1]] == WAITING]
        self._held, self._summaries = [waiting], [np.empty(0, MESSAGE)]
        older_than = now - self._setup.round_time
        horizon = int(np.searchsorted(checksums.due, older_than - self._setup.delay))
        _read_logs(views, checksums)
        return [
            Batch(Kind.REQUEST, _ask_again(views, mesh, waiting, round, now)),
            Batch(Kind.SUMMARY, _summarise(views, mesh, checksums, horizon, round, now)),
            Batch(
                Kind.BLOCK, _resend_tips(views, mesh, _differing(views, checksums, heard), now, older_than)
            ),
        ]


@inner
def _partner(mesh: Mesh, row: int, round: int) -> int:
    return mesh.neighbours[mesh.starts[row] + round % (mesh.starts[row + 1] - mesh.starts[row])]


@kernel
def _ask_again(views: Views, mesh: Mesh, waiting: np.ndarray, round: int, now: float) -> np.ndarray:
    requests = np.empty(len(waiting) * views.blocks.parents.shape[1], MESSAGE)
    count = 0
    for row, block in waiting:
        count = ask_for_parents(views, row, block, _partner(mesh, row, round), now, requests, count)
    return requests[:count]


@kernel
def _read_logs(views: Views, checksums: Checksums) -> None:
    for row, visible in enumerate(views.visible):
        for block in views.log[row, checksums.read[row] : visible]:
            checksums.total[row] ^= fold(0, block)
        checksums.read[row] = visible


@inner
def _checksum(views: Views, checksums: Checksums, row: int, horizon: int) -> int:
    """Of the blocks in view with an id under `horizon`. The others are all near the end of the log."""
    checksum, since = checksums.total[row], checksums.due[min(horizon, len(checksums.due) - 1)]
    for block in views.log[row, : views.visible[row]][::-1]:
        if views.arrived_at[row, block] < since:
            break
        if block >= horizon:
            checksum ^= fold(0, block)
    return checksum >> 32


@kernel
def _summarise(
    views: Views, mesh: Mesh, checksums: Checksums, horizon: int, round: int, now: float
) -> np.ndarray:
    summaries = np.empty(len(views.visible), MESSAGE)
    for row in range(len(summaries)):
        summary = summaries[row]
        write(
            summary, now, views.first_peer + row, _partner(mesh, row, round), horizon, HEADER_BYTES + ID_BYTES
        )
        summary.row = _checksum(views, checksums, row, horizon)
    return summaries


@kernel
def _differing(views: Views, checksums: Checksums, summaries: np.ndarray) -> np.ndarray:
    differs = np.empty(len(summaries), np.bool_)
    for index in range(len(summaries)):
        summary = summaries[index]
        row = summary.receiver - views.first_peer
        differs[index] = summary.row != _checksum(views, checksums, row, summary.subject)
    return summaries[differs]


@kernel
def _resend_tips(
    views: Views, mesh: Mesh, summaries: np.ndarray, now: float, older_than: float
) -> np.ndarray:
    rows = summaries["receiver"] - views.first_peer
    messages = np.empty((views.tip_count[rows] + views.shunned_count[rows]).sum(), MESSAGE)
    count = 0
    for index, row in enumerate(rows):
        for place in range(-views.shunned_count[row], views.tip_count[row]):
            tip = views.tips[row, place]
            if 0 < views.arrived_at[row, tip] < older_than:
                count = send_block(mesh, row, tip, summaries[index].sender, now, messages, count)
    return messages[:count]
