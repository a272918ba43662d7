"""How blocks spread.

A peer passes a block on once it has the block's whole past, to every neighbour but the one that sent
it, and asks that one for any parent it lacks. No outcome depends on the order of messages in a batch.
"""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import Context
from nodes.compiled import inner, kernel
from nodes.messages import HEADER_BYTES, ID_BYTES, MESSAGE, Batch, Kind, write
from nodes.setup import NONE
from nodes.tangle.views import LOGGED, UNKNOWN, WAITING, Views, log_block

_NOTHING = np.empty((0, 2), np.int64)


class Mesh(NamedTuple):
    starts: np.ndarray
    neighbours: np.ndarray
    source: np.ndarray  # per peer and block, the neighbour that delivered it first
    selfish_from: np.ndarray  # per peer, when it stops passing on honest blocks
    honest: np.ndarray  # per block


class Gossip:
    """Arrays named `held` or `logged` have a (row, block) pair in each line. Only peers `on_duty` act."""

    def __init__(self, context: Context, selfish_from: np.ndarray) -> None:
        setup = context.setup
        self._views = context.views
        self.mesh = Mesh(
            starts=setup.neighbour_starts[context.peers.start : context.peers.stop + 1],
            neighbours=setup.neighbours,
            source=context.per_block(np.int32),
            selfish_from=selfish_from,
            honest=setup.honestly_issued(),
        )

    def border(self) -> np.ndarray:
        """Per peer, whether it has a neighbour in another group."""
        starts, rows = self.mesh.starts, len(self.mesh.source)
        places = self.mesh.neighbours[starts[0] : starts[-1]] - self._views.first_peer
        owners = np.repeat(np.arange(rows), np.diff(starts))
        return np.isin(np.arange(rows), owners[(places < 0) | (places >= rows)])

    def receive(self, batches: list[np.ndarray]) -> np.ndarray:
        """The new blocks as `held`."""
        views, source = self._views, self.mesh.source
        held = [
            _keep_earliest(part, views.first_peer, views.stage, views.arrived_at, source) for part in batches
        ]
        return np.concatenate([_NOTHING, *held])

    def pass_on(self, held: np.ndarray, on_duty: np.ndarray) -> list[Batch]:
        relayed, requests = _pass_on(self._views, self.mesh, held, on_duty)
        return [Batch(Kind.BLOCK, relayed), Batch(Kind.REQUEST, requests)]

    def publish(self, rows: np.ndarray, blocks: np.ndarray) -> list[Batch]:
        """Send the peers' own new blocks."""
        if not (len(rows) and len(self.mesh.neighbours)):
            return []
        return [Batch(Kind.BLOCK, _publish(self._views, self.mesh, rows, blocks))]

    def serve(self, requests: np.ndarray, on_duty: np.ndarray) -> Batch:
        return Batch(Kind.BLOCK, _serve(self._views, self.mesh, requests, on_duty))


@kernel
def _keep_earliest(
    messages: np.ndarray, first_peer: int, stage: np.ndarray, arrived_at: np.ndarray, source: np.ndarray
) -> np.ndarray:
    """Note each new block's first copy: the earliest, and of those the one from the lowest sender."""
    held, count = np.empty((len(messages), 2), np.int64), 0
    for message in messages:
        row, block = message.receiver - first_peer, message.subject
        if stage[row, block] == UNKNOWN:
            stage[row, block] = WAITING
            held[count, 0], held[count, 1] = row, block
            count += 1
        elif stage[row, block] != WAITING or (arrived_at[row, block], source[row, block]) <= (
            message.time,
            message.sender,
        ):
            continue
        arrived_at[row, block], source[row, block] = message.time, message.sender
    return held[:count]


@kernel
def _pass_on(
    views: Views, mesh: Mesh, held: np.ndarray, on_duty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The blocks to relay, and the requests for missing parents."""
    if not on_duty.all():
        held = _held_by(held, on_duty)
    requests = np.empty(len(held) * views.blocks.parents.shape[1], MESSAGE)
    asked = 0
    for row, block in held:
        asked = ask_for_parents(
            views, row, block, mesh.source[row, block], views.arrived_at[row, block], requests, asked
        )
    return _relay(views, mesh, _log_complete(views, held)), requests[:asked]


@kernel
def _held_by(held: np.ndarray, on_duty: np.ndarray) -> np.ndarray:
    theirs, count = np.empty_like(held), 0
    for index in range(len(held)):
        theirs[count, 0], theirs[count, 1] = held[index, 0], held[index, 1]
        count += on_duty[held[index, 0]]
    return theirs[:count]


@inner
def ask_for_parents(
    views: Views, row: int, block: int, whom: int, time: float, requests: np.ndarray, count: int
) -> int:
    """Request the parents that have not arrived by `time`."""
    for parent in views.blocks.parents[block]:
        if parent != NONE and (views.stage[row, parent] == UNKNOWN or views.arrived_at[row, parent] > time):
            write(requests[count], time, views.first_peer + row, whom, parent, HEADER_BYTES + ID_BYTES)
            count += 1
    return count


@kernel
def _log_complete(views: Views, held: np.ndarray) -> np.ndarray:
    """Log every block whose past is now complete, with those that were waiting for it."""
    logged = np.empty((len(held) + 1, 2), np.int64)
    count = 0
    for row, block in held:
        count = _log_if_complete(views, row, block, logged, count)
    done = 0
    while done < count:
        row, edge = logged[done, 0], views.blocks.first_edge[logged[done, 1]]
        done += 1
        while edge != NONE:
            if count == len(logged):
                logged = np.concatenate((logged, logged))
            count = _log_if_complete(views, row, views.blocks.approver[edge], logged, count)
            edge = views.blocks.next_edge[edge]
    return logged[:count]


@inner
def _log_if_complete(views: Views, row: int, block: int, logged: np.ndarray, count: int) -> int:
    if views.stage[row, block] != WAITING:
        return count
    for parent in views.blocks.parents[block]:
        if parent != NONE and views.stage[row, parent] < LOGGED:
            return count
    log_block(views, row, block, views.arrived_at[row, block])
    logged[count, 0], logged[count, 1] = row, block
    return count + 1


@kernel
def _publish(views: Views, mesh: Mesh, rows: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    logged = np.empty((len(rows), 2), np.int64)
    for index, row in enumerate(rows):
        logged[index, 0], logged[index, 1] = row, blocks[index]
        mesh.source[row, blocks[index]] = NONE
    return _relay(views, mesh, logged)


@kernel
def _relay(views: Views, mesh: Mesh, logged: np.ndarray) -> np.ndarray:
    room = 0
    for row, _ in logged:
        room += mesh.starts[row + 1] - mesh.starts[row]
    messages = np.empty(room, MESSAGE)
    return messages[: _send_to_neighbours(views, mesh, logged, messages)]


@inner
def _send_to_neighbours(views: Views, mesh: Mesh, logged: np.ndarray, messages: np.ndarray) -> int:
    count = 0
    for row, block in logged:
        for neighbour in mesh.neighbours[mesh.starts[row] : mesh.starts[row + 1]]:
            if neighbour != mesh.source[row, block]:
                count = send_block(
                    views, mesh, row, block, neighbour, views.arrived_at[row, block], messages, count
                )
    return count


@inner
def send_block(
    views: Views, mesh: Mesh, row: int, block: int, to: int, time: float, messages: np.ndarray, count: int
) -> int:
    if time >= mesh.selfish_from[row] and mesh.honest[block]:
        return count
    size = HEADER_BYTES
    for parent in views.blocks.parents[block]:
        size += ID_BYTES * (parent != NONE)
    write(messages[count], time, views.first_peer + row, to, block, size)
    return count + 1


@kernel
def _serve(views: Views, mesh: Mesh, requests: np.ndarray, on_duty: np.ndarray) -> np.ndarray:
    replies = np.empty(len(requests), MESSAGE)
    count = 0
    for request in requests:
        row, block = request.receiver - views.first_peer, request.subject
        if (
            on_duty[row]
            and views.stage[row, block] >= LOGGED
            and views.arrived_at[row, block] <= request.time
        ):
            count = send_block(views, mesh, row, block, request.sender, request.time, replies, count)
    return replies[:count]
