"""Letters from actor to actor under the wall clock, over ZeroMQ.

Its own thread moves them however busy an actor is, and mends lines that have died.
"""

import contextlib
import hmac
import math
import pickle
from typing import Any

import lz4.block
import zmq


class Post:
    """Sending never waits. A letter without the run's secret is thrown away unread.

    A line that is dead for `patience` seconds is given up, with its letters, and opened anew.
    Left to itself, TCP backs off, and makes a partition last up to twice as long as it did.
    """

    unserved: frozenset[int] = frozenset()  # That thread takes over every letter at once.
    idle_cpu = 0.0

    def __init__(self, ip: str, secret: bytes, patience: float) -> None:
        self._context, self._secret = zmq.Context(), secret
        self._context.setsockopt(zmq.IPV6, ":" in ip)
        self._context.setsockopt(zmq.LINGER, 0)
        self._context.set(zmq.MAX_SOCKETS, self._context.get(zmq.SOCKET_LIMIT))
        self._inbox = self._context.socket(zmq.PULL)
        self._inbox.setsockopt(zmq.RCVHWM, 0)
        self._inbox.bind(f"tcp://{ip}:*")
        self._context.setsockopt(zmq.TCP_MAXRT, int(1000 * patience))
        self._context.setsockopt(zmq.CONNECT_TIMEOUT, 500)
        self._lines: dict[int, zmq.Socket[bytes]] = {}
        self.address = self._inbox.getsockopt_string(zmq.LAST_ENDPOINT)
        self.bytes_sent = 0

    @property
    def others(self) -> list[int]:
        return list(self._lines)

    def connect(self, addresses: list[str]) -> None:
        """Actors are numbered as their addresses are."""
        self.index = addresses.index(self.address)
        for index, address in enumerate(addresses):
            if index != self.index:
                self._lines[index] = self._context.socket(zmq.PUSH)
                self._lines[index].connect(address)

    def send(self, to: int, letter: Any) -> None:
        content = self._secret + lz4.block.compress(pickle.dumps(letter, protocol=5))
        self.bytes_sent += len(content)
        with contextlib.suppress(zmq.Again):  # A thousand letters are waiting already: the line is dead.
            self._lines[to].send(content, zmq.DONTWAIT, copy=False)

    def receive(self, timeout: float) -> Any:
        """The next letter, or None after `timeout` seconds."""
        self._inbox.setsockopt(zmq.RCVTIMEO, math.ceil(1000 * timeout))
        try:
            content = self._inbox.recv(copy=False).buffer
        except zmq.Again:
            return None
        secret, packed = content[: len(self._secret)], content[len(self._secret) :]
        is_ours = hmac.compare_digest(secret, self._secret)
        return pickle.loads(lz4.block.decompress(packed)) if is_ours else None
