"""Mail between actors under the wall clock. It keeps their clocks together, and shows when a line is dead."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from orchestrator.engine.host import Mail
from orchestrator.engine.post import Post

BEAT = 0.25  # seconds after which every actor writes to every other, with or without mail
PATIENCE = 2.0  # A letter that is under way for longer counts as lost.
_HELD_UP = 1.0  # One that takes longer than this is delivered, but shows a gap.
_LEAD = 0.3  # before time 0, for the clocks to come together


class Letter(NamedTuple):
    sender: int
    number: int
    sent: float
    mail: Mail | None


class Contact(NamedTuple):
    """What one actor has had from another."""

    last_heard: float
    gaps: list[tuple[float, float]]  # times in which its letters were lost or held up


class RealTime:
    """No letter arrives before it was sent, so a clock that shows otherwise is set forward (Lamport, 1978).

    All clocks thus follow the fastest, to within a letter's shortest trip, whatever their hosts' clocks say.
    """

    def __init__(self, post: Post, ticks: Callable[[], float] = time.monotonic) -> None:
        self._post, self._ticks = post, ticks
        self._zero = ticks() + _LEAD
        self._next_beat = self._inbox_empty_at = -math.inf
        self._written, self._read = dict.fromkeys(post.others, 0), dict.fromkeys(post.others, 0)
        self.losses = 0  # how often letters have gone missing
        self.contacts = {other: Contact(0.0, []) for other in post.others}

    def now(self) -> float:
        return self._ticks() - self._zero

    def send(self, outbox: dict[int, Mail]) -> None:
        for other, mail in outbox.items():
            self._write(other, mail)

    def collect(self, seconds: float) -> list[Mail]:
        """All mail that has come. If there is none it waits for some, for these seconds or less."""
        if self.now() >= self._next_beat:
            self._next_beat = self.now() + BEAT
            for other in self._post.others:
                self._write(other, None)
        mails, patience = [], min(seconds, max(self._next_beat - self.now(), 0))
        deadline = self.now() + patience + BEAT  # or a flood of letters would keep it from its peers
        while self.now() < deadline:
            asked_at = self.now()
            if not isinstance(letter := self._post.receive(patience), Letter):
                self._inbox_empty_at = asked_at
                break
            if self._admit(letter) and letter.mail:
                mails.append(letter.mail)
            patience = 0
        return mails

    def _write(self, other: int, mail: Mail | None) -> None:
        self._written[other] += 1
        self._post.send(other, Letter(self._post.index, self._written[other], self.now(), mail))

    def _admit(self, letter: Letter) -> bool:
        """Time spent in the inbox of a busy actor is no fault of the line, and does not count."""
        self._zero -= max(letter.sent - self.now(), 0)
        if letter.sent < self._inbox_empty_at - PATIENCE or letter.number <= self._read[letter.sender]:
            return False
        last_heard, gaps = self.contacts[letter.sender]
        if letter.number > self._read[letter.sender] + 1 and self.now() - last_heard > PATIENCE:
            gaps.append((last_heard, self.now()))
            self.losses += 1
        elif 0 < letter.sent < self._inbox_empty_at - _HELD_UP:
            began = gaps.pop()[0] if gaps and letter.sent < gaps[-1][1] else letter.sent
            gaps.append((began, self.now()))
        self._read[letter.sender] = letter.number
        self.contacts[letter.sender] = Contact(max(letter.sent, 0), gaps)
        return True
