"""The gateway peer's view of a live network, as Stardust blocks, and the checks on posted ones."""

from collections import deque
from typing import NamedTuple

from nodes.opinions import CONFIRMED, REJECTED, UNSEEN
from nodes.setup import GENESIS, NONE
from nodes.stardust.block import ID_BYTES, MAX_PARENTS, Block, BlockError, TaggedData, to_hex
from nodes.stardust.work import score_of
from orchestrator.engine.live import Entry, LiveNetwork

GENESIS_ID = bytes(ID_BYTES)
_MOST_TIPS = 4  # as Hornet hands out
_MOST_WAITING = 10_000
_BACKGROUND_TAG = b"background"


class UnavailableError(Exception):
    """The node cannot do this now."""


class Standing(NamedTuple):
    confirmed_in: int | None  # the round
    left_behind: bool


class Totals(NamedTuple):
    seconds: float
    rounds: int
    seen: int
    confirmed: int


class Ledger:
    """Blocks that peers issue get their bytes here, once the gateway has seen them. They carry no work."""

    def __init__(self, network: LiveNetwork, pow_score: int, max_age: float) -> None:
        self.pow_score, self.max_age = pow_score, max_age
        self._network = network
        self._blocks: dict[bytes, Block] = {}
        self._entries = {GENESIS_ID: Entry([], 0.0, GENESIS)}
        self._ids = {GENESIS: GENESIS_ID}  # of all that the gateway has seen, by index
        self._posted: deque[bytes] = deque()  # that it has yet to see
        with network.lock:
            network.select_tips()  # loads its kernels

    @property
    def healthy(self) -> bool:
        return self._network.accepting

    def totals(self) -> Totals:
        network = self._network
        with network.lock:
            seen, confirmed = network.views.visible, network.views.opinions.confirmed
            row = network.gateway
            return Totals(network.now, network.rounds, int(seen[row]) - 1, int(confirmed[row]))

    def tips(self) -> list[bytes]:
        """The selector's choice, less any tip that could be too old by the time it has been mined on."""
        self._check_health()
        with self._network.lock:
            chosen = self._network.select_tips()
            self._name_arrivals()
        tips = [self._ids[tip] for tip in chosen]
        if fresh := [tip for tip in tips if self._age(tip) <= self.max_age / 2]:
            return sorted(fresh[:_MOST_TIPS])
        raise UnavailableError(
            f"no tips available: the youngest chosen is {min(map(self._age, tips)):.0f} s old. "
            "If the network runs late, lower --slots or the scenario's rate"
        )

    def attach(self, block: Block) -> None:
        self._check_health()
        if self.pow_score and (score := score_of(bytes(block))) < self.pow_score:
            if block.nonce == 0:  # To Hornet, that is a request to mine the block.
                raise UnavailableError("proof of work is not available on this node")
            raise BlockError(f"insufficient PoW score: {score:.2f}, and the node needs {self.pow_score}")
        with self._network.lock:
            self._name_arrivals()
            if block.id in self._blocks:
                return
            for parent in block.parents:
                if parent not in self._entries:
                    raise BlockError(f"block is not solid: parent {to_hex(parent)} is unknown")
                if self._age(parent) > self.max_age:
                    raise BlockError(f"block is below max depth: parent {to_hex(parent)} is too old")
            if len(self._network.waiting) >= _MOST_WAITING:
                raise UnavailableError(f"{_MOST_WAITING} blocks are waiting for a slot")
            self._network.waiting.append(self._keep(block, self._network.now))
            self._posted.append(block.id)

    def block(self, block_id: bytes) -> Block | None:
        with self._network.lock:
            self._name_arrivals()
        return self._blocks.get(block_id)

    def standing(self, block_id: bytes) -> Standing:
        """A block is left behind when the vote rejects it, or has not confirmed it within `max_age`."""
        network, index = self._network, self._entries[block_id].index
        with network.lock:
            opinions = network.views.opinions
            status = UNSEEN if index == NONE else opinions.status[network.gateway, index]
            if status == CONFIRMED:
                return Standing(
                    max(int(opinions.decided_at[network.gateway, index] / network.round_time), 1), False
                )
            if index == NONE:
                return Standing(None, False)  # Posting it again would only lengthen the queue.
            age = network.now - network.views.blocks.issued_at[index]
            return Standing(None, bool(status == REJECTED or age > self.max_age))

    def _check_health(self) -> None:
        if not self.healthy:
            raise UnavailableError("the network behind this node has stopped")

    def _age(self, block_id: bytes) -> float:
        return self._network.now - self._entries[block_id].issued_at

    def _keep(self, block: Block, issued_at: float, index: int = NONE) -> Entry:
        entry = Entry([self._entries[parent] for parent in block.parents], issued_at, index)
        self._blocks[block.id], self._entries[block.id] = block, entry
        return entry

    def _name_arrivals(self) -> None:
        """The log has parents before their approvers, and posted blocks in the order of posting."""
        views, row = self._network.views, self._network.gateway
        for index in views.log[row, len(self._ids) : views.visible[row]].tolist():
            issued_at = float(views.blocks.issued_at[index])
            if self._posted and (entry := self._entries[self._posted[0]]).index == index:
                # Its time in the queue is no part of its age, or a long queue would leave no tip to give.
                self._ids[index], entry.issued_at = self._posted.popleft(), issued_at
                continue
            parents = sorted(self._ids[parent] for parent in views.blocks.parents[index] if parent != NONE)
            block = Block(tuple(parents[:MAX_PARENTS]), TaggedData(_BACKGROUND_TAG, b"%d" % index))
            self._keep(block, issued_at, index)
            self._ids[index] = block.id
