"""Uniform selection, and the plainest example of a selector that runs in a kernel."""

import numpy as np

from nodes.compiled import inner, kernel
from nodes.draws import below, fold
from nodes.tangle.views import Views, catch_up, is_usable, liked_tips
from nodes.tips.selector import Requests, Selector

_TRIES = 8


class Uniform(Selector):
    """Any tip that the peer likes, evenly, with replacement."""

    def prepare(self) -> None:
        self._scratch = np.empty(self.context.setup.blocks, np.int32)

    def select(self, requests: Requests, count: int) -> np.ndarray:
        return _select(self.context.views, requests, count, self._scratch)


@kernel
def _select(views: Views, requests: Requests, count: int, scratch: np.ndarray) -> np.ndarray:
    parents = np.empty((len(requests.rows), count), np.int32)
    for index, row in enumerate(requests.rows):
        catch_up(views, row, requests.times[index])
        for slot in range(count):
            parents[index, slot] = any_tip(views, row, fold(requests.keys[index], slot), scratch)
    return parents


@inner
def any_tip(views: Views, row: int, key: int, scratch: np.ndarray) -> int:
    """Most tips are liked, so a few blind draws usually spare listing them."""
    for attempt in range(_TRIES):
        if views.tip_count[row]:
            tip = views.tips[row, below(fold(key, attempt), views.tip_count[row])]
            if is_usable(views, row, tip):
                return tip
    return scratch[below(fold(key, _TRIES), liked_tips(views, row, scratch))]
