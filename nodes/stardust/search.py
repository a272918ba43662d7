"""The search for a nonce: Curl-P-81 on 64 candidates at once, one in each bit of a word.

A state has two rows of words. A bit of the first says that a trit is at most 0, and of the second,
at least 0. A nonce's lowest byte is its candidate's bit, and its other bytes number the batch.
"""

import numpy as np

from nodes.compiled import inner, kernel
from nodes.stardust.block import ID_BYTES, NONCE_BYTES
from nodes.stardust.work import BYTE_TRITS, HASH_TRITS, ROUNDS, STATE_TRITS, STRIDE, absorbed

LANES = 64
_NONE, _ALL = np.uint64(0), np.uint64(2**64 - 1)
_NONCE_START = 6 * ID_BYTES
_LINE = 8  # words in a cache line
_ROW = -(-STATE_TRITS // _LINE) * _LINE


def _sliced(trits: np.ndarray) -> np.ndarray:
    return np.stack([trits <= 0, trits >= 0]).astype(np.uint64)


_BYTE_WORDS = np.ascontiguousarray(_sliced(BYTE_TRITS) * _ALL)
_LANE_WORDS = (_sliced(BYTE_TRITS[:LANES]) << np.arange(LANES, dtype=np.uint64)[:, None]).sum(axis=1)


class Stop:
    """Ends the searches that share it, from any thread, within one batch."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint64)

    def set(self) -> None:
        self.flag[0] = 1


def search(raw: bytes, zeros: int, batches: range, stop: Stop) -> tuple[int | None, int]:
    """The first nonce of these batches that gives the block enough zeros, if any, and the hashes tried."""
    start = _sliced(absorbed(raw)) * _ALL
    start[:, _NONCE_START : _NONCE_START + 6] = _LANE_WORDS
    end, hits = _search(start, zeros, batches.start, batches.stop, stop.flag, _aligned_states())
    nonce = ((end - 1) << 8) + (hits & -hits).bit_length() - 1 if hits else None
    return nonce, LANES * (end - batches.start)


def _aligned_states() -> np.ndarray:
    """Two states, each row beginning a cache line, so that no vector is stored across two."""
    words = np.empty(4 * _ROW + _LINE, np.uint64)
    skipped = -words.ctypes.data // words.itemsize % _LINE
    return words[skipped : skipped + 4 * _ROW].reshape(2, 2, _ROW)


@kernel
def _search(
    start: np.ndarray, zeros: int, first: int, end: int, stopped: np.ndarray, states: np.ndarray
) -> tuple[int, int]:
    """The first batch that was not tried, and a bit for each hit in the one before it."""
    for batch in range(first, end):
        if stopped[0]:
            return batch, _NONE  # type: ignore[return-value]
        _load(start, batch, states[0])
        # Trits stay where a round leaves them: after r rounds, trit i lies at i * STRIDE**r.
        # So a round pairs each word with the one a fixed way ahead, in loops that become vector code.
        shift = 1
        for round in range(ROUNDS):
            shift = shift * STRIDE % STATE_TRITS
            old, new = states[round % 2], states[1 - round % 2]
            _mix(old, new, 0, shift, STATE_TRITS - shift)
            _mix(old, new, STATE_TRITS - shift, 0, shift)
        hits = _ALL
        for trit in range(HASH_TRITS - zeros, HASH_TRITS):
            place = trit * shift % STATE_TRITS
            hits &= new[0, place] & new[1, place]
        if hits:
            return batch + 1, hits  # type: ignore[return-value]
    return end, _NONE  # type: ignore[return-value]


@inner
def _load(start: np.ndarray, batch: int, state: np.ndarray) -> None:
    for row in range(2):
        for place in range(STATE_TRITS):
            state[row, place] = start[row, place]
        for byte in range(1, NONCE_BYTES):
            value = (batch >> 8 * (byte - 1)) & 255
            for trit in range(6):
                state[row, _NONCE_START + 6 * byte + trit] = _BYTE_WORDS[row, value, trit]


@inner
def _mix(old: np.ndarray, new: np.ndarray, first: int, partner: int, count: int) -> None:
    """Curl's substitution, for `count` words from `first` on, each with its partner."""
    for step in range(count):
        # Unsigned, because the test for a negative index would keep the loop from becoming vector code.
        a, b = np.uint64(first + step), np.uint64(partner + step)
        positive = old[0, a] & (old[1, a] ^ old[0, b])
        new[1, a] = (old[0, a] ^ old[1, b]) | positive
        new[0, a] = ~positive
