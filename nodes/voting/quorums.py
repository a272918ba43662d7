"""Whom a peer asks. Anyone who knows the seed can work it out, as an omniscient attacker does."""

import numpy as np

from nodes.compiled import inner, kernel
from nodes.draws import below, fold, sample


@kernel
def draw_quorums(
    key: int, round: int, askers: np.ndarray, identities: np.ndarray, size: int, distinct: bool
) -> np.ndarray:
    """A row of peers for each asker, drawn evenly from every identity but the asker's own.

    `identities` gives the peer behind each identity. Peer p's own is number p.
    """
    quorums = np.empty((len(askers), size), np.int32)
    taken = np.zeros(len(identities), np.bool_)
    for index, asker in enumerate(askers):
        _draw(fold(fold(key, round), asker), asker, identities, distinct, quorums[index], taken)
    return quorums


@inner
def _draw(
    key: int, asker: int, identities: np.ndarray, distinct: bool, quorum: np.ndarray, taken: np.ndarray
) -> None:
    others = len(identities) - 1
    if distinct:
        sample(key, others, quorum, taken)
    else:
        for slot in range(len(quorum)):
            quorum[slot] = below(fold(key, slot), others)
    for slot, drawn in enumerate(quorum):
        quorum[slot] = identities[drawn + (drawn >= asker)]
