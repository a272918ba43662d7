from contextlib import suppress

import pytest
from hypothesis import given, settings

from nodes.stardust.block import MAX_BYTES, Block, BlockError, TaggedData, overhead
from tests.stardust.strategies import blocks, damaged, json_blocks

A, B = bytes([1] * 32), bytes([2] * 32)
seeded = settings(derandomize=True, deadline=None, max_examples=100)


def test_the_example_of_tip_24():
    parents = (
        "210fc7bb818639ac48a4c6afa2f1581a8b9525e20fda68927f2b2ff836f73578",
        "db0fa54c29f7fd928d92ca43f193dee47f591549f597a811c8fa67ab031ebd9c",
    )
    block = Block(tuple(map(bytes.fromhex, parents)), TaggedData(b"IOTA", b"hello world"), 28110)
    payload = "05000000 04 494f5441 0b000000 68656c6c6f20776f726c64"
    assert bytes(block) == bytes.fromhex(f"02 02 {''.join(parents)} 18000000 {payload} ce6d000000000000")


@seeded
@given(blocks)
def test_a_block_survives_both_encodings(block):
    assert Block.from_bytes(bytes(block)) == Block.from_json(block.to_json()) == block


@seeded
@given(blocks.map(bytes).flatmap(damaged))
def test_what_is_not_refused_has_one_encoding(raw):
    with suppress(BlockError):
        assert bytes(Block.from_bytes(raw)) == raw


@seeded
@given(json_blocks)
def test_json_is_refused_or_keeps_its_nonce(content):
    with suppress(BlockError):
        assert str(Block.from_json(content).nonce) == str(content["nonce"])


def test_the_largest_block_fits_and_one_more_byte_does_not():
    room = MAX_BYTES - overhead(2, b"tag")
    assert len(bytes(Block((A, B), TaggedData(b"tag", bytes(room))))) == MAX_BYTES
    with pytest.raises(BlockError, match="32769 bytes"):
        Block((A, B), TaggedData(b"tag", bytes(room + 1)))


@pytest.mark.parametrize("parents", [(), (B, A), (A, A), (A[:31],), tuple(bytes([n] * 32) for n in range(9))])
def test_bad_parents_are_refused(parents):
    with pytest.raises(BlockError, match="parent"):
        Block(parents, None)


def test_damaged_bytes_are_refused():
    raw = bytes(Block((A,), TaggedData(b"t", b"data")))
    for broken in [*(raw[:end] for end in range(len(raw))), raw + b"\0", b"\3" + raw[1:]]:
        with pytest.raises(BlockError):
            Block.from_bytes(broken)
    with pytest.raises(BlockError, match="type 6"):
        Block.from_bytes(raw[:38] + b"\6" + raw[39:])


@pytest.mark.parametrize("content", [None, [], {}, {"protocolVersion": 2, "parents": ["zz"]}])
def test_json_of_another_shape_is_refused(content):
    with pytest.raises(BlockError):
        Block.from_json(content)
