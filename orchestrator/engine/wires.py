"""Letters from actor to actor under the virtual clock, over plain TCP.

A window's work takes under a millisecond, and waking a thread a tenth of that. So the thread that runs
the peers reads and writes the sockets itself, and watches them for a moment before it sleeps.
"""

import hmac
import os
import pickle
import selectors
import socket
import struct
import time
from collections import deque
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

import lz4.block

_WATCH = 0.002  # seconds
_HEADER = struct.Struct("!Q?")  # a letter's length, and whether it is compressed


class Wires:
    """Sending never waits. A line that does not begin with the run's secret is closed unread.

    A line that breaks falls silent, and the coordinator finds out why.
    """

    def __init__(self, ip: str, secret: bytes) -> None:
        self._ip, self._secret = ip, secret
        self._family = socket.AF_INET6 if ":" in ip else socket.AF_INET
        self._selector = selectors.DefaultSelector()
        self._door = socket.create_server((ip, 0), family=self._family, backlog=socket.SOMAXCONN)
        self._selector.register(self._door, selectors.EVENT_READ, self._answer)
        self._outlets: dict[int, _Outlet] = {}
        self._inbox: deque[Any] = deque()
        self.address = f"{ip}:{self._door.getsockname()[1]}"
        self.unserved: set[int] = set()  # the actors whose letters have not all left yet
        self.bytes_sent, self.idle_cpu = 0, 0.0

    @property
    def others(self) -> list[int]:
        return list(self._outlets)

    def connect(self, addresses: list[str]) -> None:
        """Actors are numbered as their addresses are."""
        self.index = addresses.index(self.address)
        for index, address in enumerate(addresses):
            if index != self.index:
                ip, _, port = address.rpartition(":")
                self._outlets[index] = _Outlet(self._family, ip, int(port), self._secret)
                self._write_later(index)

    def send(self, to: int, letter: Any) -> None:
        outlet, content = self._outlets[to], pickle.dumps(letter, protocol=5)
        if compressed := outlet.ip != self._ip:  # It pays only where there is a network to cross.
            content = lz4.block.compress(content)
        self.bytes_sent += len(content)
        outlet.unsent += [_HEADER.pack(len(content), compressed), content]
        if to not in self.unserved:
            outlet.flush()
            if outlet.unsent:
                self._write_later(to)

    def receive(self, timeout: float) -> Any:
        """The next letter, or None if `timeout` seconds or any other business on the lines come first."""
        if not self._inbox:
            for key, _ in self._wait(timeout) if timeout else self._selector.select(0):
                key.data()
        return self._inbox.popleft() if self._inbox else None

    def _wait(self, timeout: float) -> list[tuple[selectors.SelectorKey, int]]:
        began, drowsy = time.thread_time(), time.monotonic() + _WATCH
        while not (ready := self._selector.select(0)) and time.monotonic() < drowsy:
            os.sched_yield()
        self.idle_cpu += time.thread_time() - began
        return ready or self._selector.select(timeout)

    def _write_later(self, to: int) -> None:
        self.unserved.add(to)
        self._selector.register(self._outlets[to].line, selectors.EVENT_WRITE, partial(self._write, to))

    def _write(self, to: int) -> None:
        outlet = self._outlets[to]
        outlet.flush()
        if not outlet.unsent:
            self.unserved.remove(to)
            self._selector.unregister(outlet.line)

    def _answer(self) -> None:
        line, _ = self._door.accept()
        line.setblocking(False)
        reader = _read_letters(line, self._secret, self._inbox.append)
        self._selector.register(line, selectors.EVENT_READ, partial(self._read, line, reader))

    def _read(self, line: socket.socket, reader: Generator[None]) -> None:
        try:
            next(reader)
        except StopIteration, OSError:
            self._selector.unregister(line)
            line.close()


class _Outlet:
    def __init__(self, family: int, ip: str, port: int, secret: bytes) -> None:
        self.ip, self.line = ip, socket.socket(family)
        self.line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.line.setblocking(False)
        self.line.connect_ex((ip, port))
        self.unsent: list[bytes | memoryview] = [secret]

    def flush(self) -> None:
        """Write as much as the line takes."""
        try:
            count = self.line.sendmsg(self.unsent)
        except BlockingIOError:
            return
        except OSError:
            self.unsent.clear()
            self.line.close()
            return
        while self.unsent and count >= len(self.unsent[0]):
            count -= len(self.unsent.pop(0))
        if count:
            self.unsent[0] = memoryview(self.unsent[0])[count:]


def _read_letters(line: socket.socket, secret: bytes, deliver: Callable[[Any], None]) -> Generator[None]:
    """Yields whenever the line has no more for now."""
    if hmac.compare_digest((yield from _read_bytes(line, len(secret))), secret):
        while True:
            length, compressed = _HEADER.unpack((yield from _read_bytes(line, _HEADER.size)))
            content = yield from _read_bytes(line, length)
            deliver(pickle.loads(lz4.block.decompress(content) if compressed else content))
            yield


def _read_bytes(line: socket.socket, count: int) -> Generator[None, None, bytearray]:
    content = bytearray(count)
    rest = memoryview(content)
    while rest:
        try:
            received = line.recv_into(rest)
        except BlockingIOError:
            yield
            continue
        if not received:
            raise ConnectionResetError
        rest = rest[received:]
    return content
