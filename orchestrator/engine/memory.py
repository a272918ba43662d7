"""How much memory a run needs, so that one that cannot fit is refused before it starts."""

from typing import NamedTuple

import psutil

from orchestrator.errors import InputError
from orchestrator.scenario.loading import Scenario

PROCESS_BYTES = 250 * 2**20  # with its kernels loaded
_BYTES_PER_PAIR = 50  # of a peer and a transaction, where the peer runs
_SPY_BYTES_PER_PAIR = 2  # on every actor, if there are attackers
_RECORD_BYTES_PER_PAIR = 30  # where the results are computed
_BYTES_PER_LINK = 100


class Size(NamedTuple):
    peers: int
    blocks: int
    degree: int
    spied_on: bool

    @classmethod
    def of(cls, scenario: Scenario, blocks: int | None = None) -> Size:
        """Before there is a plan, `blocks` is the workload's, without those that attacks add."""
        load, network = scenario.settings.workload, scenario.settings.network
        neighbours = network.peers if network.topology == "complete" else min(network.degree, network.peers)
        return cls(
            peers=network.peers,
            blocks=blocks or load.transactions + load.invalid + 2 * load.double_spends,
            degree=0 if load.preloaded else neighbours,
            spied_on=bool(scenario.attacks),
        )

    @property
    def per_peer(self) -> int:
        return _BYTES_PER_PAIR * self.blocks + _BYTES_PER_LINK * self.degree

    @property
    def per_actor(self) -> int:
        return PROCESS_BYTES + _SPY_BYTES_PER_PAIR * self.peers * self.blocks * self.spied_on

    @property
    def in_one_process(self) -> int:
        return self.per_actor + self.peers * self.per_peer

    @property
    def to_judge(self) -> int:
        return self.peers * (_RECORD_BYTES_PER_PAIR * self.blocks + _BYTES_PER_LINK * self.degree)

    def __str__(self) -> str:
        return f"{self.peers:,} peers with {self.blocks:,} transactions and {self.degree:,} neighbours each"


def gigabytes(size: float) -> str:
    return f"{size / 2**30:,.1f} GB"


def check_memory(size: Size, elsewhere: bool = False) -> None:
    """If the peers run `elsewhere`, this machine must still hold their records."""
    need, have = size.to_judge if elsewhere else size.in_one_process, psutil.virtual_memory().total
    if need > have:
        purpose, way_out = (" to judge", "call from a larger one") if elsewhere else ("", "use a cluster")
        raise InputError(
            f"{size} need about {gigabytes(need)}{purpose}, and this machine has {gigabytes(have)}. "
            f"Lower one, or {way_out}"
        )
