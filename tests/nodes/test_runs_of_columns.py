"""What is kept as runs of equal columns says the same as the table in full."""

from types import SimpleNamespace

import numpy as np
import pytest

from nodes.attacks.picture import Picture, Snapshot
from nodes.messages import MESSAGE
from nodes.opinions import CONFIRMED, JOINED, REJECTED, UNSEEN, VOTING
from nodes.setup import NONE
from nodes.voting.exchange import DISLIKE, LIKE, SILENCE
from nodes.voting.protocol import Poll
from nodes.voting.sheets import PackedSheet, Sheet

PEERS, BLOCKS = 6, 60


def history(random):
    """Opinions round by round, as a wave of decisions passes over the transactions."""
    lag = random.integers(0, 4, (PEERS, BLOCKS // 5)).repeat(5, axis=1)
    for round in range(1, 25):
        stage = (round - lag - np.arange(BLOCKS) // 4).clip(UNSEEN, CONFIRMED)
        liked = (random.random((PEERS, BLOCKS // 3)) < 0.9).repeat(3, axis=1)
        status = np.where((stage == CONFIRMED) & ~liked, REJECTED, stage).astype(np.uint8)
        yield round, status, liked


def with_rivals(start, stop, rival):
    sides = [side for tx in range(start, stop) for side in (tx, rival[tx]) if side != NONE]
    return list(range(min(sides), max(sides) + 1)) if sides else []


@pytest.mark.parametrize("seed", range(20))
def test_the_picture_is_the_latest_that_was_heard_of_each_peer_and_transaction(seed):
    random = np.random.default_rng(seed)
    rival = np.full(BLOCKS, NONE, np.int32)
    for first in random.choice(np.arange(1, BLOCKS - 1, 2), 8, replace=False):
        rival[first], rival[first + 1] = first + 1, first
    picture, heard_to, ever_voted = Picture(PEERS, rival), 1, False
    known, known_likes = np.zeros((PEERS, BLOCKS), np.uint8), np.zeros((PEERS, BLOCKS), np.bool_)
    for round, status, liked in history(random):
        snapshots = []
        for peers in (range(2), range(2, PEERS)):
            if random.random() < 0.8:  # The rest are lost.
                rows, span = slice(peers.start, peers.stop), slice(1, min(4 * round, BLOCKS))
                opinions = SimpleNamespace(status=status[rows], liked=liked[rows])
                snapshots.append(Snapshot.of(round, peers, opinions, span))
                known[rows, span], known_likes[rows, span] = status[rows, span], liked[rows, span]
                heard_to = max(heard_to, span.stop)
        picture.update(snapshots)

        oldest = next((tx for tx in range(1, heard_to) if (known[:, tx] < CONFIRMED).any()), heard_to)
        in_play = np.arange(BLOCKS)[picture.in_play]
        assert in_play.tolist() == with_rivals(oldest, heard_to, rival)
        voted = np.flatnonzero(np.isin(known, (JOINED, VOTING)).any(axis=0))
        in_vote = with_rivals(oldest, voted[-1] + 1, rival) if len(voted) else []
        assert list(range(BLOCKS)[picture.in_vote]) == in_vote
        ever_voted |= 0 < len(in_vote) < len(in_play)

        runs = picture.runs(picture.in_play, np.zeros(len(in_play), np.bool_))
        seen, likes = map(runs.spread, picture.opinions(np.arange(PEERS), runs.firsts))
        assert np.array_equal(seen, known[:, in_play])
        assert np.array_equal(likes, (known_likes & (known != UNSEEN))[:, in_play])
    assert ever_voted


def counts(sheet, answers, start, width):
    marks = [np.zeros((4, width), np.bool_) for _ in range(5)]
    likes, heard = np.zeros((2, 4, width), np.uint16)
    poll = Poll(
        1, 10, start, *marks[:2], likes, heard, marks[2], np.zeros((4, width), np.float32), *marks[3:]
    )
    sheet.tally(answers, poll, np.zeros((4, 3), np.bool_))
    return likes.tolist(), heard.tolist()


@pytest.mark.parametrize("run_length", [1, 50])
@pytest.mark.parametrize(("start", "width"), [(1, 300), (20, 200), (45, 60), (190, 90), (400, 5)])
def test_a_packed_sheet_counts_each_place_in_a_quorum_once_as_the_full_one_does(run_length, start, width):
    random = np.random.default_rng(run_length)
    choices = np.array([SILENCE, DISLIKE, LIKE], np.uint8)
    votes = random.choice(choices, (40, 200 // run_length)).repeat(run_length, axis=1)
    answers = np.zeros(15, MESSAGE)  # for twelve places, so some repeat
    answers["receiver"], answers["subject"] = random.integers(10, 14, 15), random.integers(0, 3, 15)
    answers["row"] = random.integers(0, 40, 15)
    padded, places = np.pad(votes, ((0, 0), (20, 300)))[:, start : start + width], {}
    for answer in answers:
        places.setdefault((answer["receiver"] - 10, answer["subject"]), padded[answer["row"]])
    likes, heard = np.zeros((2, 4, width), int)
    for (row, _), said in places.items():
        likes[row] += said == LIKE
        heard[row] += said != SILENCE

    sheet = Sheet(1, 20, votes)
    assert counts(sheet, answers, start, width) == (likes.tolist(), heard.tolist())
    assert isinstance(sheet.for_counting(), PackedSheet) == (run_length > 1)
    assert counts(sheet.for_counting(), answers, start, width) == (likes.tolist(), heard.tolist())
    arrived = sheet.packed(answers).for_counting()
    assert isinstance(arrived, PackedSheet) == (run_length > 1)
    assert len(arrived.votes) <= 15
    assert counts(arrived, answers, start, width) == (likes.tolist(), heard.tolist())
