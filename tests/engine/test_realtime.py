"""Mail under the wall clock, on lines and clocks that the test controls."""

import math
from collections import deque

import pytest

from orchestrator.engine.host import Mail
from orchestrator.engine.post import Post
from orchestrator.engine.realtime import RealTime

TRIP, TICK = 0.002, 0.001


class World:
    def __init__(self, clocks):
        self.time, self.cut, self.inboxes = 0.0, (math.inf, math.inf), [deque() for _ in clocks]
        self.actors = [
            RealTime(Line(self, index), lambda clock=clock: clock(self.time))
            for index, clock in enumerate(clocks)
        ]

    def run(self, seconds, busy=None):
        for _ in range(round(seconds / TICK)):
            self.time += TICK
            for index, actor in enumerate(self.actors):
                if index != busy:
                    actor.collect(0)


class Line:
    """As TCP does, it holds back what is sent into a cut until that heals."""

    def __init__(self, world, index):
        self._world, self.index = world, index
        self.others = [other for other in range(len(world.inboxes)) if other != index]

    def send(self, to, letter):
        now, (start, end) = self._world.time, self._world.cut
        self._world.inboxes[to].append(((end if start <= now < end else now) + TRIP, letter))

    def receive(self, timeout):
        inbox = self._world.inboxes[self.index]
        return inbox.popleft()[1] if inbox and inbox[0][0] <= self._world.time else None


def test_clocks_that_differ_by_a_day_and_drift_apart_show_the_same_time():
    world = World([lambda time: time, lambda time: 86_400 + 1.002 * time, lambda time: -5 + 0.998 * time])
    for _ in range(30):
        world.run(1)
        times = [actor.now() for actor in world.actors]
        assert max(times) - min(times) < TRIP + 2 * TICK + 0.001  # Left alone they would be 0.12 s apart.


def test_a_cut_shows_as_a_gap_and_mail_that_it_held_up_is_lost():
    world = World([lambda time: time] * 2)
    world.cut = 3.3, 9.3  # The actors' clocks read 0.3 s less.
    world.run(4)
    world.actors[0].send({1: Mail([], [])})
    world.run(5.3)
    world.time += 0.01
    assert world.actors[1].collect(0) == []
    world.run(1)
    for actor in world.actors:
        (contact,) = actor.contacts.values()
        assert contact.gaps == [(pytest.approx(3, abs=0.26), pytest.approx(9, abs=0.02))]


def test_a_short_cut_loses_nothing_and_still_shows():
    world = World([lambda time: time] * 2)
    world.cut = 3.3, 5.0
    world.run(6)
    assert world.actors[0].contacts[1].gaps == [(pytest.approx(3, abs=0.26), pytest.approx(4.7, abs=0.02))]
    assert world.actors[0].losses == 0


def test_a_busy_actor_loses_no_mail_and_blames_no_line():
    world = World([lambda time: time] * 2)
    world.run(1)
    world.actors[0].send({1: Mail([], [])})
    world.run(6, busy=1)
    assert world.actors[1].collect(0) == [Mail([], [])]
    world.run(1)
    assert [contact.gaps for actor in world.actors for contact in actor.contacts.values()] == [[], []]


def test_a_letter_without_the_runs_secret_is_not_opened():
    receiver, friend, stranger = (Post("127.0.0.1", secret, 2.0) for secret in (b"this", b"this", b"that"))
    for sender in (stranger, friend):
        sender.connect([receiver.address, sender.address])
        sender.send(0, "from a friend" if sender is friend else "from another run")
    assert {receiver.receive(timeout=5), receiver.receive(timeout=5)} == {None, "from a friend"}
