"""One group of peers with its links and its mail. Both clocks drive the same host."""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nodes.attacks.picture import Snapshot
from nodes.messages import Batch, Packed
from nodes.peer import Group, Step
from orchestrator.engine.links import Links, sort_by_host, transmit
from orchestrator.engine.mailbox import Mailbox, Parcel, with_blocks_merged
from orchestrator.engine.meter import Meter
from orchestrator.results.testimony import Testimony
from orchestrator.scenario.plan import Plan
from orchestrator.scenario.workload import leanings


class Mail(NamedTuple):
    """What one host sends another in one step."""

    parcels: list[tuple[float, float, Packed]]  # with their earliest and latest arrival
    snapshots: list[Snapshot]


class Status(NamedTuple):
    next_time: float  # of anything that the host has to do
    rounds: int  # closed so far
    finished: bool


def place(peers: int, hosts: int) -> list[range]:
    return [range(peers * index // hosts, peers * (index + 1) // hosts) for index in range(hosts)]


class Host:
    def __init__(self, plan: Plan, groups: list[range], index: int) -> None:
        self._meter = Meter()
        setup, self._peers, self._index = plan.setup, groups[index], index
        self._round_time = setup.round_time
        self._links = Links.of(plan)
        self._hosts = len(groups)
        self._host_of = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._spies = {int(host) for role in setup.roles for host in self._host_of[role.peers]}
        window = self._links.shortest_delay if setup.in_step else 0.0
        self._group = Group(setup, self._peers, leanings(setup, self._peers), self._meter, window)
        self._mailbox, self._withheld = Mailbox(), Mailbox()
        self._traffic = np.zeros((len(self._peers), 2), np.int64)
        self._rounds, self._in_round = 0, False
        self._max_lag: float | None = None
        self._unfinished: Step | None = None

    @property
    def round_end(self) -> float:
        return (self._rounds + 1) * self._round_time

    @property
    def status(self) -> Status:
        next_time = min(self._deadline, self._mailbox.earliest) if self._in_round else self._deadline
        if self._unfinished:  # What its second shift sends may arrive as soon as it is over.
            next_time = self._unfinished.until
        return Status(next_time, self._rounds, self._group.finished)

    @property
    def _deadline(self) -> float:
        """Of the next thing to do of its own accord. If mail is late, that is no fault of this host."""
        if not self._in_round:
            return self._rounds * self._round_time
        return min(self._group.next_issue, self._withheld.earliest, self.round_end)

    def accept(self, mail: Mail) -> None:
        parcels, snapshots = mail
        for snapshot in snapshots:
            self._group.spy(snapshot)
        for earliest, latest, packed in parcels:
            self._mailbox.put(Parcel(earliest, latest, self._group.unpack(packed)))

    def advance(self, until: float, now: float = 0.0) -> dict[int, Mail]:
        """Do all that is due before `until`, at most `round_end`, and return the mail for other hosts.

        Under the wall clock, `now` is the real time, and is when all of it counts as happening.
        """
        self._finish_step()
        outbox: dict[int, Mail] = defaultdict(lambda: Mail([], []))
        if now:
            self._max_lag = max(self._max_lag or 0.0, now - self._deadline)
        sent = [] if self._in_round else self._open_round(now, outbox)
        inbox = self._mailbox.take(until)
        for batch in inbox if now else []:
            batch.messages["time"] = now
        first, self._unfinished = self._group.step(inbox, until, now)
        sent += first
        due = self._due(sent, now) if now and self._hosts > 1 else sent
        if foreign := [parcel for batch in due if (parcel := self._transmit(batch, self._hosts == 1))]:
            self._address(foreign, outbox)
        if until >= self.round_end:
            self._finish_step()
            self._group.close_round(self.round_end, now)
            self._rounds, self._in_round = self._rounds + 1, False
        return outbox

    def work_ahead(self, until: float) -> bool:
        """Use the wait for other hosts' mail. Returns whether there is more to do."""
        self._finish_step()
        return self._group.work_ahead(until)

    def write_off(self, lost: range) -> None:
        self._group.write_off(lost)

    def repeat_snapshots(self) -> None:
        self._group.repeat_snapshots()

    def testify(self, mail_bytes: int = 0, idle_cpu: float = 0.0) -> Testimony:
        usage = self._meter.usage(
            len(self._peers), self._group.selections, mail_bytes, idle_cpu, self._max_lag
        )
        return Testimony(self._group.record(), self._traffic, usage)

    def _finish_step(self) -> None:
        step, self._unfinished = self._unfinished, None
        for batch in self._group.finish(step) if step else []:
            self._transmit(batch, inland=True)

    def _open_round(self, now: float, outbox: dict[int, Mail]) -> list[Batch]:
        self._in_round = True
        sent, snapshot = self._group.open_round(self._rounds + 1, max(self._rounds * self._round_time, now))
        if snapshot:
            self._group.spy(snapshot)
            for host in self._spies - {self._index}:
                outbox[host].snapshots.append(snapshot)
        return sent

    def _due(self, batches: list[Batch], now: float) -> list[Batch]:
        """Keep back what is to leave later, such as a hidden chain. This machine may be lost by then."""
        for batch in batches:
            if len(times := batch.messages["time"]):
                self._withheld.put(Parcel(times.min(), times.max(), batch))
        return self._withheld.take(np.nextafter(now, np.inf))

    def _transmit(self, batch: Batch, inland: bool) -> Parcel | None:
        """Put what is for its own peers in the mailbox, and return the rest."""
        kind, messages, content = batch
        if not len(messages):
            return None
        own, foreign, earliest, latest = transmit(
            self._links, int(kind), messages, self._peers.start, self._traffic, inland
        )
        if len(own):
            self._mailbox.put(Parcel(earliest, latest, Batch(kind, own, content)))
        return Parcel(earliest, latest, Batch(kind, foreign, content)) if len(foreign) else None

    def _address(self, parcels: list[Parcel], outbox: dict[int, Mail]) -> None:
        for earliest, latest, (kind, messages, content) in with_blocks_merged(parcels):
            messages, starts = sort_by_host(messages, self._host_of, self._hosts)
            for host, (start, stop) in enumerate(itertools.pairwise(starts.tolist())):
                if start < stop:
                    part = self._group.pack(Batch(kind, messages[start:stop], content))
                    outbox[host].parcels.append((earliest, latest, part))
