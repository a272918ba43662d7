"""A group's store of blocks. A block never changes, so its peers share one copy.

A block's parents have lower ids than it has. Being in the store says nothing about who has seen it.
"""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner, kernel
from nodes.messages import subjects
from nodes.setup import GENESIS, NONE


class Blocks(NamedTuple):
    parents: np.ndarray  # a row per block, padded with NONE
    issued_at: np.ndarray  # NaN until the block is stored
    # Each block's approvers form a linked list of edges, highest id first.
    first_edge: np.ndarray
    next_edge: np.ndarray
    approver: np.ndarray


class Bodies(NamedTuple):
    """Blocks as a record lists them."""

    ids: np.ndarray
    parents: np.ndarray
    issued_at: np.ndarray


def new_blocks(count: int, max_parents: int) -> Blocks:
    issued_at = np.full(count, np.nan)
    issued_at[GENESIS] = 0.0
    return Blocks(
        parents=np.full((count, max_parents), NONE, np.int32),
        issued_at=issued_at,
        first_edge=np.full(count, NONE, np.int32),
        next_edge=np.full(count * max_parents, NONE, np.int32),
        approver=np.repeat(np.arange(count, dtype=np.int32), max_parents),
    )


def bodies_of(blocks: Blocks, ids: np.ndarray) -> Bodies:
    return Bodies(ids, blocks.parents.take(ids, axis=0), blocks.issued_at.take(ids))


@kernel
def pack_blocks(blocks: Blocks, messages: np.ndarray) -> np.ndarray:
    """A line for each block that these messages carry: its id, the bits of its time, and its parents."""
    ids = subjects(messages)
    lines = np.empty((len(ids), 2 + blocks.parents.shape[1]), np.int64)
    for index, block in enumerate(ids):
        lines[index, 0], lines[index, 1] = block, np.float64(blocks.issued_at[block]).view(np.int64)
        for slot, parent in enumerate(blocks.parents[block]):
            lines[index, 2 + slot] = parent
    return lines


@kernel
def unpack_blocks(blocks: Blocks, lines: np.ndarray) -> None:
    for line in lines.reshape(-1, 2 + blocks.parents.shape[1]):
        if np.isnan(blocks.issued_at[line[0]]):
            store(blocks, line[0], line[2:], np.int64(line[1]).view(np.float64))


@inner
def store(blocks: Blocks, block: int, parents: np.ndarray, time: float) -> None:
    """Add a block. A repeated parent counts once."""
    blocks.issued_at[block] = time
    kept = 0
    for parent in parents:
        fresh = parent != NONE
        for slot in range(kept):
            fresh &= blocks.parents[block, slot] != parent
        if fresh:
            blocks.parents[block, kept] = parent
            _link(blocks, parent, block * blocks.parents.shape[1] + kept)
            kept += 1


@inner
def _link(blocks: Blocks, parent: int, edge: int) -> None:
    """The list is kept sorted, so that its order does not show which block reached the group first."""
    before, after = NONE, blocks.first_edge[parent]
    while after > edge:
        before, after = after, blocks.next_edge[after]
    blocks.next_edge[edge] = after
    if before == NONE:
        blocks.first_edge[parent] = edge
    else:
        blocks.next_edge[before] = edge
