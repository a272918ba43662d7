"""What a block costs at one node."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from nodes.stardust.block import MAX_BYTES, overhead
from nodes.stardust.work import expected_hashes

TAG = b"tb-chunk"
PARENTS = 4  # the most that Hornet hands out, so the most that a plan must leave room for
OVERHEAD = overhead(PARENTS, TAG)
CAPACITY = MAX_BYTES - OVERHEAD  # bytes of data in a block


class Terms(NamedTuple):
    score: int
    block_cost: float = 0.0  # hashes that could have been tried during a block's two round trips

    def expected_hashes(self, chunks: Iterable[int]) -> int:
        """For blocks with these bytes of data, each with four parents."""
        return sum(
            count * expected_hashes(chunk + OVERHEAD, self.score) for chunk, count in Counter(chunks).items()
        )

    def cost(self, chunks: list[int]) -> float:
        return self.expected_hashes(chunks) + self.block_cost * len(chunks)


def blocks_for(size: int, block_size: int) -> int:
    return -(-size // block_size)


def equal_split(size: int, blocks: int) -> list[int]:
    """Chunks that differ by a byte at most."""
    base, longer = divmod(size, blocks)
    return [base + 1] * longer + [base] * (blocks - longer)
