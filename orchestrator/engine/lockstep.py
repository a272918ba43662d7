"""The barrier between actors: each sends every other one letter a step, and waits for theirs."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from orchestrator.engine.clocks import combined
from orchestrator.engine.host import Host, Status
from orchestrator.engine.post import Post


class Step(NamedTuple):
    number: int
    sender: int
    content: Any


class Lockstep:
    def __init__(self, post: Post) -> None:
        self._post = post
        self._received: dict[int, dict[int, Any]] = defaultdict(dict)  # Others may be one step ahead.
        self.steps = 0
        self.awaited: set[int] = set()  # the actors that it is waiting for

    def advance(self, host: Host, until: float) -> Status:
        """One window of the virtual clock. Every actor comes to the same status of the whole network."""
        outbox = host.advance(until)
        status = host.status
        status = status._replace(
            next_time=min([status.next_time, *(mail.earliest for mail in outbox.values())])
        )
        letters = self.exchange({other: (status, outbox.get(other)) for other in self._post.others})
        for _, mail in letters:
            if mail:
                host.accept(mail)
        return combined([status, *(theirs for theirs, _ in letters)])

    def exchange(self, contents: Mapping[int, Any]) -> list[Any]:
        for other, content in contents.items():
            self._post.send(other, Step(self.steps, self._post.index, content))
        received = self._received[self.steps]
        self.awaited = contents.keys() - received.keys()
        while self.awaited:
            if isinstance(letter := self._post.receive(timeout=1), Step):
                self._received[letter.number][letter.sender] = letter.content
                self.awaited = contents.keys() - received.keys()
        del self._received[self.steps]
        self.steps += 1
        return list(received.values())
