"""Each peer's own view of the DAG. Arrays have a row per peer.

A whole window's arrivals go into a peer's log at once, sorted by time and id. The view then follows
the log with `catch_up`, so a selection in the middle of a window sees what had arrived by then.
"""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner, kernel
from nodes.opinions import REJECTED, Opinions, first_sight
from nodes.setup import GENESIS, NONE
from nodes.tangle.blocks import Blocks

# How far a block has come at one peer: WAITING lacks a parent, LOGGED lies ahead of the view.
UNKNOWN, WAITING, LOGGED, VISIBLE = range(4)
_FAR_BEHIND = 24  # blocks; for fewer, reaching a peer's rows in memory costs more than the work
_PIECE = 1500  # blocks, which take some 50 microseconds


class Views(NamedTuple):
    first_peer: int  # row 0's peer
    blocks: Blocks
    opinions: Opinions
    stage: np.ndarray
    arrived_at: np.ndarray  # once LOGGED, when the block and all of its past were there
    log: np.ndarray  # begins with genesis
    logged: np.ndarray  # per peer: entries in the log,
    visible: np.ndarray  # and how many of them are in view
    newest: np.ndarray  # the highest id in view
    tips: np.ndarray  # those that it may approve at the front, and those that it shuns at the far end
    tip_count: np.ndarray
    shunned_count: np.ndarray
    tip_place: np.ndarray  # one more than a block's index in `tips`; 0 if it is no tip, and -1 if shunned


def new_views(first_peer: int, blocks: Blocks, opinions: Opinions) -> Views:
    shape = opinions.status.shape
    views = Views(
        first_peer=first_peer,
        blocks=blocks,
        opinions=opinions,
        stage=np.zeros(shape, np.uint8),
        arrived_at=np.zeros(shape),
        log=np.zeros(shape, np.int32),
        logged=np.ones(shape[0], np.int64),
        visible=np.ones(shape[0], np.int64),
        newest=np.zeros(shape[0], np.int64),
        tips=np.zeros(shape, np.int32),
        tip_count=np.ones(shape[0], np.int64),
        shunned_count=np.zeros(shape[0], np.int64),
        tip_place=np.zeros(shape, np.int32),
    )
    views.stage[:, GENESIS] = VISIBLE
    views.tip_place[:, GENESIS] = 1
    return views


@inner
def log_block(views: Views, row: int, block: int, time: float) -> None:
    """Enter a block whose parents are all logged, no earlier than any of them."""
    log, arrived_at = views.log[row], views.arrived_at[row]
    for parent in views.blocks.parents[block]:
        if parent != NONE:
            time = max(time, arrived_at[parent])
    views.stage[row, block] = LOGGED
    arrived_at[block] = time
    place = views.logged[row]
    views.logged[row] += 1
    while place > views.visible[row]:
        earlier = log[place - 1]
        if arrived_at[earlier] < time or (arrived_at[earlier] == time and earlier < block):
            break
        log[place] = earlier
        place -= 1
    log[place] = block


@inner
def catch_up(views: Views, row: int, time: float) -> None:
    """Bring into view what has arrived by `time`.

    A block that the peer dislikes leaves its parents tips, or they would be orphaned with it.
    """
    while views.visible[row] < views.logged[row]:
        block = views.log[row, views.visible[row]]
        if views.arrived_at[row, block] > time:
            break
        views.visible[row] += 1
        views.stage[row, block] = VISIBLE
        views.newest[row] = max(views.newest[row], block)
        first_sight(views.opinions, row, block, views.arrived_at[row, block])
        _add_tip(views, row, block)
        if views.opinions.liked[row, block]:
            for parent in views.blocks.parents[block]:
                if parent != NONE:
                    _drop_tip(views, row, parent)


@kernel
def catch_up_all(views: Views, before: float) -> None:
    time = np.nextafter(before, -np.inf)
    for row in range(len(views.logged)):
        catch_up(views, row, time)


@kernel
def catch_up_some(views: Views, before: float) -> bool:
    """A short piece of `catch_up_all`, at peers that are far behind. Returns whether there may be more."""
    time, done = np.nextafter(before, -np.inf), 0
    for row, visible in enumerate(views.visible):
        if views.logged[row] - visible >= _FAR_BEHIND:
            catch_up(views, row, time)
            done += views.visible[row] - visible
            if done >= _PIECE:
                return True
    return False


@kernel
def restore_tips(views: Views, start: int, liked_before: np.ndarray) -> None:
    """Where a peer has stopped liking a block, its parents are tips again. Columns begin at `start`."""
    for row, before in enumerate(liked_before):
        for block in range(start, start + len(before)):
            if (
                before[block - start]
                and not views.opinions.liked[row, block]
                and views.stage[row, block] == VISIBLE
            ):
                for parent in views.blocks.parents[block]:
                    if (
                        parent != NONE
                        and views.tip_place[row, parent] == 0
                        and not _is_covered(views, row, parent)
                    ):
                        _add_tip(views, row, parent)


@inner
def _add_tip(views: Views, row: int, block: int) -> None:
    views.tips[row, views.tip_count[row]] = block
    views.tip_count[row] += 1
    views.tip_place[row, block] = views.tip_count[row]


@inner
def _drop_tip(views: Views, row: int, block: int) -> None:
    place = views.tip_place[row, block]
    if place > 0:
        views.tip_count[row] -= 1
        last = views.tips[row, views.tip_count[row]]
        views.tips[row, place - 1] = last
        views.tip_place[row, last] = place
        views.tip_place[row, block] = 0


@inner
def shun_tip(views: Views, row: int, tip: int) -> None:
    """Take a tip out of selection for good. Gossip still knows of it."""
    if views.tip_place[row, tip] > 0:
        _drop_tip(views, row, tip)
        views.tip_place[row, tip] = -1
        views.shunned_count[row] += 1
        views.tips[row, views.tips.shape[1] - views.shunned_count[row]] = tip


@inner
def is_usable(views: Views, row: int, tip: int) -> bool:
    """Whether the peer likes a tip. One whose approver it has come to like is a tip no longer."""
    if _is_covered(views, row, tip):
        _drop_tip(views, row, tip)
        return False
    if views.opinions.status[row, tip] == REJECTED and not views.opinions.liked[row, tip]:
        shun_tip(views, row, tip)
    return views.opinions.liked[row, tip]


@inner
def _is_covered(views: Views, row: int, block: int) -> bool:
    """Whether the peer likes an approver of it."""
    edge = views.blocks.first_edge[block]
    while edge != NONE:
        approver, edge = views.blocks.approver[edge], views.blocks.next_edge[edge]
        if views.stage[row, approver] == VISIBLE and views.opinions.liked[row, approver]:
            return True
    return False


@inner
def liked_tips(views: Views, row: int, found: np.ndarray) -> int:
    """Write the usable tips into `found` and count them. There is always one."""
    count = 0
    for index in range(views.tip_count[row] - 1, -1, -1):
        found[count] = views.tips[row, index]
        count += is_usable(views, row, found[count])
    if count == 0:
        found[0] = last_liked(views, row)
    return max(count, 1)


@inner
def last_liked(views: Views, row: int) -> int:
    """What a peer approves when no tip will do."""
    place = views.visible[row] - 1
    while not views.opinions.liked[row, views.log[row, place]]:
        place -= 1
    return views.log[row, place]


@inner
def first_approver(views: Views, row: int, block: int) -> int:
    """The earliest approver in view, or NONE."""
    first, edge = NONE, views.blocks.first_edge[block]
    while edge != NONE:
        if views.stage[row, views.blocks.approver[edge]] == VISIBLE:
            first = views.blocks.approver[edge]
        edge = views.blocks.next_edge[edge]
    return first
