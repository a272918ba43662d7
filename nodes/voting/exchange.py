"""Queries and honest answers."""

from typing import NamedTuple

import numpy as np

from nodes.compiled import inner, kernel
from nodes.messages import HEADER_BYTES, ID_BYTES, MESSAGE, write
from nodes.opinions import UNSEEN
from nodes.tangle.views import Views

# One vote. The low bit counts as a like and the high bit as an answer.
SILENCE, DISLIKE, LIKE = 0, 2, 3


class Question(NamedTuple):
    """The transactions that a batch of queries asks about lie from `start` up to `stop`."""

    round: int
    start: int
    stop: int


@kernel
def write_queries(askers: np.ndarray, quorums: np.ndarray, pending: np.ndarray, now: float) -> np.ndarray:
    queries = np.empty(quorums.size, MESSAGE)
    for index, asker in enumerate(askers):
        size = HEADER_BYTES + ID_BYTES * pending[index]
        for slot, asked in enumerate(quorums[index]):
            write(queries[index * quorums.shape[1] + slot], now, asker, asked, slot, size)
    return queries


@kernel
def write_answers(queries: np.ndarray) -> np.ndarray:
    """A reply to each query, at two bits a vote. Its row is the asker's until it is given another."""
    answers = np.empty(len(queries), MESSAGE)
    for index, query in enumerate(queries):
        size = HEADER_BYTES + ((query.size - HEADER_BYTES) // ID_BYTES + 3) // 4
        write(answers[index], query.time, query.receiver, query.sender, query.subject, size)
        answers[index].row = query.sender
    return answers


@kernel
def fill_honestly(views: Views, question: Question, answers: np.ndarray) -> np.ndarray:
    """The sheet for these answers: each sender's opinions on what it had seen when the query came."""
    first_time = np.inf
    for answer in answers:
        first_time = min(first_time, answer.time)
    # A peer has a version of its answer for each number of its latest blocks that came too late.
    versions = np.zeros(len(views.visible) + 1, np.int64)
    for row in range(len(views.visible)):
        versions[row + 1] = versions[row] + 1 + _later_than(views, row, first_time)
    sheet_rows = np.full(versions[-1], -1, np.int32)
    votes = np.empty((min(versions[-1], len(answers)), question.stop - question.start), np.uint8)
    return votes[: _fill(views, question, answers, versions, sheet_rows, votes)]


@inner
def _later_than(views: Views, row: int, time: float) -> int:
    place = views.visible[row] - 1
    while place > 0 and views.arrived_at[row, views.log[row, place]] > time:
        place -= 1
    return views.visible[row] - 1 - place


@inner
def _fill(
    views: Views,
    question: Question,
    answers: np.ndarray,
    versions: np.ndarray,
    sheet_rows: np.ndarray,
    votes: np.ndarray,
) -> int:
    used = 0
    for answer in answers:
        row = answer.sender - views.first_peer
        version = versions[row]
        late = _later_than(views, row, answer.time) if versions[row + 1] > version + 1 else 0
        if sheet_rows[version + late] < 0:
            sheet_rows[version + late] = used
            status = views.opinions.status[row, question.start : question.stop]
            liked = views.opinions.liked[row, question.start : question.stop]
            honest_votes(status, liked, votes[used])
            for tx in views.log[row, views.visible[row] - late : views.visible[row]]:
                if question.start <= tx < question.stop:
                    votes[used, tx - question.start] = SILENCE
            used += 1
        answer.row = sheet_rows[version + late]
    return used


@inner
def honest_votes(status: np.ndarray, liked: np.ndarray, votes: np.ndarray) -> None:
    for column in range(len(votes)):
        votes[column] = (status[column] != UNSEEN) * (DISLIKE + liked[column])
