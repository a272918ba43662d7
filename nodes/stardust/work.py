"""Proof of work (TIP-12): what a block needs, and what it has.

This is Curl-P-81 as it is specified, one candidate at a time. It shares no round with the miner,
so each checks the other.
"""

import numpy as np

from nodes.stardust.block import NONCE_BYTES, digest

STATE_TRITS, HASH_TRITS, ROUNDS = 729, 243, 81
STRIDE = 364  # a round makes trit i from trits STRIDE * i and STRIDE * (i + 1)

# Each byte, read as signed, in six balanced trits with the lowest first (TIP-5). 364 is 111111 in base 3.
BYTE_TRITS = (np.arange(256, dtype=np.uint8).view(np.int8).astype(int)[:, None] + 364) // 3 ** np.arange(
    6
) % 3 - 1
_SOURCES = STRIDE * np.arange(STATE_TRITS + 1) % STATE_TRITS
_SUBSTITUTE = np.array([1, 0, -1, 1, -1, 0, -1, 1, 0])  # for trits a and b, entry a + 3b + 4


def zeros_needed(size: int, score: int) -> int:
    """The trailing zero trits that a block of this many bytes needs."""
    zeros = 0
    while 3**zeros < size * score:
        zeros += 1
    return zeros


def expected_hashes(size: int, score: int) -> int:
    """The mean length of the search. Its standard deviation is as large."""
    return 3 ** zeros_needed(size, score)


def score_of(raw: bytes) -> float:
    significant = curl(absorbed(raw)).astype(np.int8).tobytes().rstrip(b"\0")
    return 3 ** (HASH_TRITS - len(significant)) / len(raw)


def absorbed(raw: bytes) -> np.ndarray:
    """Curl's state before the first round: the digest of all but the nonce, the nonce, and zeros."""
    trits = BYTE_TRITS[list(digest(raw[:-NONCE_BYTES]) + raw[-NONCE_BYTES:])].ravel()
    return np.concatenate([trits, np.zeros(STATE_TRITS - len(trits), int)])


def curl(state: np.ndarray) -> np.ndarray:
    for _ in range(ROUNDS):
        sources = state[_SOURCES]
        state = _SUBSTITUTE[sources[:-1] + 3 * sources[1:] + 4]
    return state[:HASH_TRITS]
