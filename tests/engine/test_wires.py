"""The barrier of the virtual clock, on real sockets of this machine."""

import contextlib
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from orchestrator.engine.lockstep import Lockstep
from orchestrator.engine.meter import Meter
from orchestrator.engine.wires import Wires

SECRET = b"this run's secret"


def connected(*ips):
    posts = [Wires(ip, SECRET) for ip in ips]
    for post in posts:
        post.connect([other.address for other in posts])
    return posts


def letters_at(receiver, *senders):
    """All that arrives while everyone keeps working their lines."""
    found = []
    for _ in range(30):
        for sender in senders:
            sender.receive(timeout=0)
        found.append(receiver.receive(timeout=0.005))
    return [letter for letter in found if letter is not None]


def dial(post):
    ip, _, port = post.address.rpartition(":")
    return socket.create_connection((ip, int(port)), timeout=5)


def test_letters_far_larger_than_a_sockets_buffer_cross_at_once_and_stay_in_step():
    sizes, noise = (0, 20_000_000, 1, 70_000, 0), os.urandom(20_000_000)

    def talk(post):
        lockstep = Lockstep(post)
        return [
            sorted(lockstep.exchange({other: (post.index, other, noise[:size]) for other in post.others}))
            for size in sizes
        ]

    with ThreadPoolExecutor(3) as pool:
        heard = list(pool.map(talk, connected(*["127.0.0.1"] * 3)))
    for index, steps in enumerate(heard):
        others = sorted({0, 1, 2} - {index})
        assert steps == [[(other, index, noise[:size]) for other in others] for size in sizes]


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="needs a second loopback address")
def test_only_letters_to_another_machine_are_compressed():
    sender, near, far = connected("127.0.0.1", "127.0.0.1", "127.0.0.2")
    sender.send(2, bytes(50_000))
    assert sender.bytes_sent < 1000
    sender.send(1, bytes(50_000))
    assert sender.bytes_sent > 50_000
    assert letters_at(near, sender) == letters_at(far, sender) == [bytes(50_000)]


def test_a_line_without_the_runs_secret_is_closed_unread_and_a_silent_one_holds_no_one_up():
    receiver, friend = connected("127.0.0.1", "127.0.0.1")
    stranger = Wires("127.0.0.1", SECRET.upper())
    stranger.connect([receiver.address, stranger.address])
    with dial(receiver), dial(receiver) as caller:
        caller.sendall(b"?" * len(SECRET))
        stranger.send(0, "from another run")
        friend.send(0, "from a friend")
        assert letters_at(receiver, stranger, friend) == ["from a friend"]
        assert caller.recv(1) == b""


def test_a_line_that_ends_inside_a_letter_delivers_none_of_it():
    receiver, friend = connected("127.0.0.1", "127.0.0.1")
    with dial(receiver) as dying:
        dying.sendall(SECRET + (100).to_bytes(8, "big") + bytes(51))
    friend.send(0, "whole")
    assert letters_at(receiver, friend) == ["whole"]


def test_writing_to_an_actor_that_is_gone_neither_fails_nor_waits():
    with contextlib.closing(socket.socket()) as deaf:
        deaf.bind(("127.0.0.1", 0))
        sender = Wires("127.0.0.1", SECRET)
        sender.connect([sender.address, f"127.0.0.1:{deaf.getsockname()[1]}"])
        for _ in range(3):
            sender.send(1, bytes(10_000_000))
            assert letters_at(sender) == []
            assert not sender.unserved


def test_an_actor_works_while_it_waits_until_no_work_is_left():
    early, late = (Lockstep(post) for post in connected("127.0.0.1", "127.0.0.1"))
    pieces, all_done = [3, 2, 1], threading.Event()

    def work():
        if pieces.pop() == 3:
            all_done.set()
        return bool(pieces)

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(early.exchange, {1: "early"}, work)
        worked = all_done.wait(10)
        assert late.exchange({0: "late"}) == ["early"]
        assert waiting.result() == ["late"]
        assert worked


def test_watching_the_lines_does_not_count_as_work():
    (alone,), meter = connected("127.0.0.1"), Meter()
    for _ in range(50):
        alone.receive(timeout=0.0001)
    work, everything = (meter.usage(1, 0, 0, idle, None).cpu_s for idle in (alone.idle_cpu, 0.0))
    assert alone.idle_cpu > 0
    assert everything - work >= alone.idle_cpu * 0.99
