import pytest

from nodes.stardust.search import LANES, Stop, search
from nodes.stardust.work import expected_hashes, score_of, zeros_needed

EXAMPLE = bytes.fromhex("48656c6c6f2c20576f726c64215ee6aaaaaaaaaaaa")


def with_nonce(nonce):
    return EXAMPLE[:-8] + nonce.to_bytes(8, "little")


def test_the_example_of_tip_12():
    assert score_of(EXAMPLE) == 3**9 / 21


def test_one_byte_past_a_step_triples_the_work():
    assert (expected_hashes(9565, 1500), expected_hashes(9566, 1500)) == (3**15, 3**16)
    assert (zeros_needed(27, 3), zeros_needed(28, 3), zeros_needed(500, 0)) == (4, 5, 0)


@pytest.mark.parametrize("first", [0, 127, 255, 2**40 - 1, 2**55])
def test_the_search_finds_the_same_first_nonce_as_the_plain_hash(first):
    candidates = ((batch << 8) + lane for batch in range(first, first + 100) for lane in range(LANES))
    plain = next(nonce for nonce in candidates if score_of(with_nonce(nonce)) >= 3**4 / 21)
    assert search(EXAMPLE, 4, range(first, first + 100), Stop()) == (
        plain,
        LANES * ((plain >> 8) - first + 1),
    )


def test_searches_are_as_long_as_expected():
    tried = [search(bytes([n] * 20), 8, range(10**6), Stop())[1] for n in range(256)]
    assert sum(tried) / len(tried) == pytest.approx(3**8, rel=4 / 16)  # four standard errors


def test_a_search_ends_with_its_batches_or_when_stopped():
    stop = Stop()
    assert search(EXAMPLE, 60, range(3), stop) == (None, 3 * LANES)
    stop.set()
    assert search(EXAMPLE, 60, range(2**40), stop) == (None, 0)
