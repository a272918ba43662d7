"""The barrier between actors: each sends every other one letter a step, and waits for theirs."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from orchestrator.engine.clocks import combined
from orchestrator.engine.host import Host, Mail, Status
from orchestrator.engine.post import Post
from orchestrator.engine.wires import Wires


class Lockstep:
    def __init__(self, post: Post | Wires) -> None:
        self._post = post
        self._received: dict[int, dict[int, Any]] = defaultdict(dict)  # Others may be one step ahead.
        self.steps = 0
        self.awaited: set[int] = set()  # the actors that it is waiting for

    def advance(self, host: Host, until: float) -> Status:
        """One window of the virtual clock. Every actor comes to the same status of the whole network."""
        outbox = host.advance(until)
        next_time, rounds, finished = host.status
        arrivals = [earliest for mail in outbox.values() for earliest, _, _ in mail.parcels]
        status = float(min([next_time, *arrivals])), rounds, bool(finished)
        contents = {other: (status, *outbox[other]) for other in self._post.others}
        letters = self.exchange(contents, meanwhile=lambda: host.work_ahead(until))
        for _, parcels, snapshots in letters:
            host.accept(Mail(parcels, snapshots))
        return combined([status, *(letter[0] for letter in letters)])

    def exchange(
        self, contents: Mapping[int, Any], meanwhile: Callable[[], bool] = lambda: False
    ) -> list[Any]:
        """While letters are missing, `meanwhile` is called for as long as it returns true."""
        for other, content in contents.items():
            self._post.send(other, (self.steps, self._post.index, content))
        received, busy = self._received[self.steps], True
        while awaited := (contents.keys() - received.keys()) | self._post.unserved:
            self.awaited = awaited
            if type(letter := self._post.receive(timeout=0 if busy else 1)) is tuple:
                step, sender, content = letter
                self._received[step][sender] = content
            else:
                busy = busy and meanwhile()
        self.awaited = set()
        del self._received[self.steps]
        self.steps += 1
        return list(received.values())
