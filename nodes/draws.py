"""Counter-based random draws.

A draw is a function of a key, and a key of the seed, a purpose, and whatever is folded in: a peer,
a round, a block. No draw depends on the order of work, so none depends on where a peer runs.
"""

import hashlib

import numpy as np

from nodes.compiled import inner, kernel


def key_for(seed: int, purpose: str) -> int:
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def generator(key: int) -> np.random.Generator:
    """A NumPy stream for code that is not compiled."""
    return np.random.Generator(np.random.PCG64(int(key) % 2**64))


@inner
def fold(key: int, value: int) -> int:
    """A new key: output number `value` of the SplitMix64 stream that starts at `key`."""
    z = np.uint64(key) + np.uint64(value + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ (z >> np.uint64(31)))  # type: ignore[return-value]


@inner
def unit(key: int) -> float:
    """An even draw from [0, 1)."""
    return ((key >> 11) & (2**53 - 1)) * 2.0**-53


@inner
def below(key: int, limit: int) -> int:
    """An even draw from the integers under `limit`."""
    return int(unit(key) * limit)


@inner
def advance(stream: np.ndarray) -> int:
    """The next key of a stream, which is an array of a key and a counter."""
    stream[1] += 1
    return fold(stream[0], stream[1])


@inner
def pick(weights: np.ndarray, count: int, key: int) -> int:
    """An index under `count`, drawn in proportion to its weight."""
    total = 0.0
    for index in range(count):
        total += weights[index]
    left = unit(key) * total
    chosen = 0
    for index in range(count - 1):
        left -= weights[index]
        chosen += left >= 0
    return chosen


@inner
def sample(key: int, population: int, chosen: np.ndarray, taken: np.ndarray) -> None:
    """Fill `chosen` with distinct integers under `population`, by Floyd's method.

    `taken` is scratch space of that size, all false before and after.
    """
    for slot in range(len(chosen)):
        last = population - len(chosen) + slot
        drawn = below(fold(key, slot), last + 1)
        chosen[slot] = last if taken[drawn] else drawn
        taken[chosen[slot]] = True
    for member in chosen:
        taken[member] = False


@kernel
def fold_each(key: int, values: np.ndarray) -> np.ndarray:
    keys = np.empty(len(values), np.int64)
    for index in range(len(values)):
        keys[index] = fold(key, values[index])
    return keys
