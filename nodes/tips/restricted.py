"""Restricted uniform selection, as in Hornet (TIP-3), with age in place of milestones."""

import numpy as np
from pydantic import Field

from nodes.algorithm import Parameters
from nodes.compiled import inner, kernel
from nodes.draws import advance
from nodes.setup import NONE
from nodes.tangle.views import Views, catch_up, shun_tip
from nodes.tips.selector import Requests
from nodes.tips.uniform import Uniform, any_tip


class Restricted(Uniform):
    """Evenly among the tips with no parent older than `max_age`."""

    class Params(Parameters):
        max_age: float | None = Field(None, gt=0)  # seconds; by default `tips.lazy_after`

    def select(self, requests: Requests, count: int) -> np.ndarray:
        max_age = self.params.max_age or self.context.setup.lazy_after
        return _select(self.context.views, requests, count, max_age, self._scratch)


@kernel
def _select(views: Views, requests: Requests, count: int, max_age: float, scratch: np.ndarray) -> np.ndarray:
    parents, stream = np.empty((len(requests.rows), count), np.int32), np.empty(2, np.int64)
    for index, row in enumerate(requests.rows):
        stream[0], stream[1] = requests.keys[index], 0
        catch_up(views, row, requests.times[index])
        for slot in range(count):
            parents[index, slot] = _fresh_tip(views, row, requests.times[index], max_age, stream, scratch)
    return parents


@inner
def _fresh_tip(
    views: Views, row: int, now: float, max_age: float, stream: np.ndarray, scratch: np.ndarray
) -> int:
    """A tip that is too old stays so, and is shunned. With none left: the latest block that came fresh."""
    while True:
        tip = any_tip(views, row, advance(stream), scratch)
        if _is_fresh(views, tip, now - max_age):
            return tip
        if views.tip_place[row, tip] <= 0:
            break
        shun_tip(views, row, tip)
    for place in range(views.visible[row] - 1, 0, -1):
        block = views.log[row, place]
        if views.opinions.liked[row, block] and _is_fresh(
            views, block, views.blocks.issued_at[block] - max_age
        ):
            return block
    return tip


@inner
def _is_fresh(views: Views, block: int, since: float) -> bool:
    fresh = True
    for parent in views.blocks.parents[block]:
        fresh &= parent == NONE or views.blocks.issued_at[parent] >= since
    return fresh
