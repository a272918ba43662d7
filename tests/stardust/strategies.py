"""Blocks, whole and damaged, for Hypothesis."""

from hypothesis import strategies as st

from nodes.stardust.block import Block, TaggedData

blocks = st.builds(
    Block,
    st.sets(st.binary(min_size=32, max_size=32), min_size=1, max_size=8).map(lambda ids: tuple(sorted(ids))),
    st.none() | st.builds(TaggedData, st.binary(max_size=64), st.binary(max_size=200)),
    st.integers(0, 2**64 - 1),
)
_odd = st.sampled_from([None, True, -1, 1.5, float("inf"), 2**64, "", "0x", "0xz", "9" * 5000, [], [1], {}])


def damaged(raw):
    """These bytes with a few changed, added or taken out."""
    edits = st.tuples(st.integers(0, len(raw)), st.integers(0, 2), st.binary(max_size=2))
    return edits.map(lambda edit: raw[: edit[0]] + edit[2] + raw[edit[0] + edit[1] :])


@st.composite
def _json_blocks(draw):
    """A block as JSON, with one field of another kind. No node has its parent."""
    content = Block((bytes([7] * 32),), TaggedData(b"tag", b"data")).to_json()
    table = content["payload"] if draw(st.booleans()) else content
    table[draw(st.sampled_from(sorted(table)))] = draw(_odd)
    return content


json_blocks = _json_blocks()
