"""How blocks spread.

A peer passes a block on once it has the block's whole past, to every neighbour but the one that sent
it, and asks that one for any parent it lacks. No outcome depends on the order of messages in a batch.
"""

from typing import NamedTuple

import numpy as np

from nodes.algorithm import Context
from nodes.compiled import inner, kernel
from nodes.messages import HEADER_BYTES, ID_BYTES, MESSAGE, write
from nodes.setup import NONE
from nodes.tangle.views import LOGGED, UNKNOWN, WAITING, Views, log_block

_NOTHING = np.empty((0, 2), np.int64), np.empty(0, MESSAGE)


class Mesh(NamedTuple):
    """What sending a block takes. The first three are the views' own, which cost more to hand to a kernel."""

    first_peer: int
    parents: np.ndarray
    arrived_at: np.ndarray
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
            first_peer=context.peers.start,
            parents=context.views.blocks.parents,
            arrived_at=context.views.arrived_at,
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
        held, count = np.empty((sum(map(len, batches)), 2), np.int64), 0
        for part in batches:
            count = _keep_earliest(part, views.first_peer, views.stage, views.arrived_at, source, held, count)
        return held[:count]

    def take_in(self, held: np.ndarray, on_duty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The blocks that are now `logged`, and the requests for missing parents."""
        return _take_in(self._views, self.mesh, held, on_duty) if len(held) else _NOTHING

    def pass_on(self, logged: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The messages that carry these blocks, and the peers' `own` new ones, to the neighbours."""
        return _pass_on(self.mesh, logged, own) if len(logged) or len(own) else _NOTHING[1]

    def serve(self, requests: np.ndarray, on_duty: np.ndarray) -> np.ndarray:
        return _serve(self.mesh, self._views.stage, requests, on_duty)


@kernel
def _keep_earliest(
    messages: np.ndarray,
    first_peer: int,
    stage: np.ndarray,
    arrived_at: np.ndarray,
    source: np.ndarray,
    held: np.ndarray,
    count: int,
) -> int:
    """Note each new block's first copy: the earliest, and of those the one from the lowest sender."""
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
    return count


@kernel
def _take_in(
    views: Views, mesh: Mesh, held: np.ndarray, on_duty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if not on_duty.all():
        held = _held_by(held, on_duty)
    requests = np.empty(len(held) * views.blocks.parents.shape[1], MESSAGE)
    asked = 0
    for row, block in held:
        asked = ask_for_parents(
            views, row, block, mesh.source[row, block], views.arrived_at[row, block], requests, asked
        )
    return _log_complete(views, held), requests[:asked]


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
def _pass_on(mesh: Mesh, logged: np.ndarray, own: np.ndarray) -> np.ndarray:
    room, count = 0, 0
    for row, block in own:
        mesh.source[row, block] = NONE
    for pairs in logged, own:
        for row, _ in pairs:
            room += mesh.starts[row + 1] - mesh.starts[row]
    messages = np.empty(room, MESSAGE)
    for pairs in logged, own:
        count = _send_to_neighbours(mesh, pairs, messages, count)
    return messages[:count]


@inner
def _send_to_neighbours(mesh: Mesh, logged: np.ndarray, messages: np.ndarray, count: int) -> int:
    for row, block in logged:
        for neighbour in mesh.neighbours[mesh.starts[row] : mesh.starts[row + 1]]:
            if neighbour != mesh.source[row, block]:
                count = send_block(mesh, row, block, neighbour, mesh.arrived_at[row, block], messages, count)
    return count


@inner
def send_block(
    mesh: Mesh, row: int, block: int, to: int, time: float, messages: np.ndarray, count: int
) -> int:
    if time >= mesh.selfish_from[row] and mesh.honest[block]:
        return count
    size = HEADER_BYTES
    for parent in mesh.parents[block]:
        size += ID_BYTES * (parent != NONE)
    write(messages[count], time, mesh.first_peer + row, to, block, size)
    return count + 1


@kernel
def _serve(mesh: Mesh, stage: np.ndarray, requests: np.ndarray, on_duty: np.ndarray) -> np.ndarray:
    replies = np.empty(len(requests), MESSAGE)
    count = 0
    for request in requests:
        row, block = request.receiver - mesh.first_peer, request.subject
        if on_duty[row] and stage[row, block] >= LOGGED and mesh.arrived_at[row, block] <= request.time:
            count = send_block(mesh, row, block, request.sender, request.time, replies, count)
    return replies[:count]
