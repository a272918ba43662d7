"""What peers send each other. Messages of one kind travel together, as a batch."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from nodes.compiled import inner, kernel

MESSAGE = np.dtype(
    [
        ("time", np.float64),  # when it leaves; once a link has carried it, when it arrives
        ("sender", np.int32),
        ("receiver", np.int32),
        ("subject", np.int32),  # a block, a place in the asker's quorum, or a summary's horizon
        ("size", np.int32),  # bytes that it would take on a wire
        ("row", np.int32),  # where an answer's votes are in the batch's sheet, or a summary's checksum
    ]
)

HEADER_BYTES = 24
ID_BYTES = 32


class Kind(IntEnum):
    BLOCK = 0
    REQUEST = 1
    QUERY = 2
    ANSWER = 3
    SUMMARY = 4


class Batch(NamedTuple):
    kind: Kind
    messages: np.ndarray
    content: Any = None  # what the messages refer to, held once: a Question or a sheet


# A batch on its way to another group. It is of built-in types, which pickle ten times as fast as others.
Packed = tuple[int, Any, Any]


def joined(arrays: list[np.ndarray]) -> np.ndarray:
    """NumPy joins records field by field, which is slow, so join their bytes."""
    if len(arrays) == 1:
        return arrays[0]
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(MESSAGE)


@kernel
def subjects(messages: np.ndarray) -> np.ndarray:
    """Each once, in order."""
    lowest, highest = messages[0].subject, messages[0].subject
    for message in messages:
        lowest, highest = min(lowest, message.subject), max(highest, message.subject)
    present = np.zeros(highest - lowest + 1, np.bool_)
    for message in messages:
        present[message.subject - lowest] = True
    return np.flatnonzero(present) + lowest


@inner
def write(message: Any, time: float, sender: int, receiver: int, subject: int, size: int) -> None:
    message.time = time
    message.sender = sender
    message.receiver = receiver
    message.subject = subject
    message.size = size
    message.row = 0
