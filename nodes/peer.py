"""A group of peers: time and messages go in, messages and a record come out.

The caller opens a round, steps through it and closes it. A step may be as long as the shortest delay
between peers, so nothing sent during a step arrives in it. How the time is cut into steps, and the
peers into groups, changes no outcome.
"""

from pickle import PickleBuffer
from typing import NamedTuple

import numpy as np

from nodes.algorithm import Context
from nodes.attacks.attack import DagAttack
from nodes.attacks.liars import Liars
from nodes.attacks.picture import Snapshot
from nodes.gossip import Gossip
from nodes.issuer import Issuer
from nodes.messages import MESSAGE, Batch, Kind, Packed, joined
from nodes.opinions import SEEN, UNSEEN, new_opinions
from nodes.record import Meter, Record, Standing
from nodes.repair import Repair
from nodes.setup import NONE, Setup
from nodes.tangle.blocks import bodies_of, new_blocks, pack_blocks, unpack_blocks
from nodes.tangle.views import catch_up_all, catch_up_some, new_views
from nodes.tips.consistency import Consistency
from nodes.voting.classical import Confidence
from nodes.voting.voter import Voter

_WORTH_A_SHIFT = 300  # new blocks at its peers in a step; with fewer, a second shift costs more than it saves


class Shift(NamedTuple):
    """Peers that gossip and issue together."""

    on_duty: np.ndarray  # per peer
    issuer: Issuer


class Step(NamedTuple):
    held: np.ndarray
    requests: list[np.ndarray]
    until: float
    now: float


class Group:
    """`now` is the earliest that anything can still happen. Only the wall clock is ever late.

    `window` is the usual length of a step if other groups wait for each step's messages, and otherwise 0.
    """

    def __init__(self, setup: Setup, peers: range, leanings: np.ndarray, meter: Meter, window: float) -> None:
        self._setup, self._peers, self._meter = setup, peers, meter
        votes = setup.votes
        # Without a vote a peer favours no side of a conflict, and dislikes only what is invalid.
        opinions = new_opinions(
            leanings, setup.schedule.rival if votes else np.full(setup.blocks, NONE, np.int32)
        )
        self._views = new_views(peers.start, new_blocks(setup.blocks, setup.max_parents), opinions)
        if setup.preloaded:
            opinions.status[:, 1:] = SEEN
            self._views.newest[:] = setup.blocks - 1
        context = Context(setup, peers, self._views)
        attacks = [role.build(context, role) for role in setup.roles]
        selfish_from = np.full(setup.peers, np.inf)
        for attack in attacks:
            if isinstance(attack, DagAttack) and not attack.relays_honest_blocks:
                selfish_from[attack.role.peers] = attack.role.start
        self._gossip = Gossip(context, selfish_from[peers.start : peers.stop])
        self._repair = Repair(context, self._gossip.mesh) if setup.lossy and len(setup.neighbours) else None
        selector = setup.selector(context)
        contested = (setup.schedule.rival != NONE).any()
        self._protocol = setup.protocol(context)
        self._voter = Voter(self._protocol, context)
        self._confidence = None if votes else Confidence(self._protocol, selector, context)
        consistency = Consistency(context) if contested and not votes else None
        self._shifts = [
            Shift(on_duty, Issuer(on_duty, selector, attacks, consistency, context, meter))
            for on_duty in _rota(self._gossip.border(), setup.schedule.time, window)
        ]
        self._liars = Liars(attacks if votes else [], self._protocol, context)
        self._honest = setup.measured_peers()[peers.start : peers.stop]
        self._standings: list[Standing] = []
        self._doubtful = np.empty(0, np.int64)  # blocks that may never come, as their issuers are lost
        self.finished = False  # whether its honest peers had decided everything when the last round closed

    @property
    def next_issue(self) -> float:
        return min(self._shifts[0].issuer.next_time, self._shifts[-1].issuer.next_time)

    @property
    def selections(self) -> int:
        return sum(shift.issuer.selections for shift in self._shifts)

    def open_round(self, round: int, now: float) -> tuple[list[Batch], Snapshot | None]:
        """Messages to send, and a snapshot that every group must `spy` before its next step."""
        length, peers = self._setup.round_time, self._peers
        self._up = ~self._setup.faults.down((round - 1) * length, round * length)[peers.start : peers.stop]
        self._up &= now < round * length  # A round that is over already would pass without any answer.
        sent = self._repair.open_round(round, now) if self._repair else []
        if self._setup.votes:
            with self._meter("voting"):
                sent += self._voter.open_round(round, now, self._liars.identities(round), self._up)
        return sent, self._liars.take_snapshot(round, self._voter.undecided)

    def spy(self, snapshot: Snapshot) -> None:
        self._liars.spy(snapshot)

    def repeat_snapshots(self) -> None:
        """Make the next snapshot cover everything, as some have been lost."""
        self._liars.published_from = 1

    def step(self, inbox: list[Batch], until: float, now: float) -> tuple[list[Batch], Step | None]:
        """Receive, issue, gossip and vote, up to but not including `until`.

        It may leave out the peers that send nothing to other groups. It then returns the step, which the
        caller must `finish` before the next step or the round's close.
        """
        held = self._gossip.receive([batch.messages for batch in inbox if batch.kind == Kind.BLOCK])
        step = Step(held, [batch.messages for batch in inbox if batch.kind == Kind.REQUEST], until, now)
        if self._repair:
            self._repair.watch(held)
        sent, unfinished = self._spread(self._shifts[0], step), len(self._shifts) > 1
        # Anyone may ask anyone. And with nothing left over, the clock can skip an idle time.
        if unfinished and (not len(held) or any(batch.kind == Kind.QUERY for batch in inbox)):
            sent, unfinished = sent + self.finish(step), False
        for kind, messages, content in inbox:
            if kind == Kind.SUMMARY and self._repair:
                self._repair.hear(messages)
            elif kind == Kind.QUERY:
                catch_up_all(self._views, until)
                lies, messages = self._liars.intercept(messages, content)
                with self._meter("voting"):
                    sent += [*lies, self._voter.answer(messages, content)]
            elif kind == Kind.ANSWER:
                with self._meter("voting"):
                    self._voter.hear(messages, content)
        return sent, step if unfinished else None

    def finish(self, step: Step) -> list[Batch]:
        """The second shift. All that it sends is for the group's own peers."""
        return self._spread(self._shifts[1], step)

    def _spread(self, shift: Shift, step: Step) -> list[Batch]:
        (on_duty, issuer), (held, requests, until, now) = shift, step
        logged, missing = self._gossip.take_in(held, on_duty)
        own = issuer.issue(until, now)
        # A block that leaves late would have its whole batch sorted, and kept in memory until then.
        lots = [(logged, own[:0]), (logged[:0], own)] if issuer.holds_back else [(logged, own)]
        sent = [Batch(Kind.BLOCK, self._gossip.pass_on(*lot)) for lot in lots]
        if len(missing):
            sent.append(Batch(Kind.REQUEST, missing))
        if requests:
            sent.append(Batch(Kind.BLOCK, self._gossip.serve(joined(requests), on_duty)))
        return sent

    def work_ahead(self, until: float) -> bool:
        """After the step up to `until`, do a little of what is due later. Returns whether more is left."""
        return catch_up_some(self._views, until)

    def close_round(self, end: float, now: float) -> None:
        views, honest = self._views, self._honest
        catch_up_all(views, end)
        reward = reversals = 0
        with self._meter("voting"):
            if self._confidence:
                reversals = (
                    self._confidence.close_round(len(self._standings) + 1, end, max(end, now), self._up)
                    @ honest
                )
            else:
                reward = self._voter.close_round(max(end, now)) @ honest
        confirmed, rejected = views.opinions.confirmed @ honest, views.opinions.rejected @ honest
        # Without a vote, nothing more can happen once all blocks have arrived.
        done = confirmed + rejected if self._setup.votes else (views.visible - 1) @ honest
        self._standings.append(Standing(confirmed, rejected, reward, reversals, done))
        self._doubtful = self._doubtful[(views.opinions.status[:, self._doubtful] == UNSEEN).all(axis=0)]
        self.finished = done == honest.sum() * (self._setup.blocks - 1 - len(self._doubtful))

    def write_off(self, lost: range) -> None:
        """Wait no longer for those blocks of these peers that no one here has seen."""
        self._doubtful = np.union1d(
            self._doubtful, np.flatnonzero(np.isin(self._setup.schedule.issuer, lost))
        )

    def pack(self, batch: Batch) -> Packed:
        """The batch with all that another group needs to read it, and no more."""
        kind, messages, content = batch
        if kind == Kind.BLOCK:
            content = PickleBuffer(pack_blocks(self._views.blocks, messages).data)
        elif kind == Kind.ANSWER:
            content = content.packed(messages)
        return int(kind), PickleBuffer(messages.view(np.uint8).data), content

    def unpack(self, packed: Packed) -> Batch:
        kind, messages, content = packed
        if kind == Kind.BLOCK:
            unpack_blocks(self._views.blocks, np.frombuffer(content, np.int64))
            content = None
        elif kind == Kind.ANSWER:
            content = content.for_counting()
        return Batch(Kind(kind), np.frombuffer(messages, MESSAGE), content)

    def record(self) -> Record:
        opinions, blocks = self._views.opinions, self._views.blocks
        polled = self._setup.peers > 1
        return Record(
            stored=bodies_of(blocks, np.flatnonzero(~np.isnan(blocks.issued_at))),
            status=opinions.status,
            liked=opinions.liked,
            decided_at=opinions.decided_at,
            overturned=self._confidence.overturned if self._confidence else None,
            weights=self._protocol.weights if polled else None,
            standings=np.array(self._standings, np.int64),
            rewarded=self._protocol.rewards and polled,
        )


def _rota(border: np.ndarray, times: np.ndarray, window: float) -> list[np.ndarray]:
    """Who is on duty in each shift. In a busy run, peers with a neighbour in another group go first."""
    if border.any() and (~border).sum() * window * (len(times) - 1) > _WORTH_A_SHIFT * times[-1]:
        return [border, ~border]
    return [np.ones_like(border)]
