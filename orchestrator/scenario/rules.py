"""Rules that span keys: what cannot work together, and what would have no effect."""

from collections.abc import Iterator
from typing import Any

from nodes.attacks.attack import DagAttack, VoteAttack
from orchestrator.scenario.keys import KeyFault
from orchestrator.scenario.schema import Settings


def head_count(share: float, peers: int) -> int:
    return int(share * peers + 0.5)


def check_together(settings: Settings, protocol: Any) -> None:
    network, workload = settings.network, settings.workload
    if workload.transactions + workload.invalid + workload.double_spends == 0:
        raise KeyFault(
            "workload.transactions", "there is nothing to run. Allowed: 0 only beside other transactions"
        )
    if workload.preloaded and not protocol.votes:
        raise KeyFault(
            "workload.preloaded", "only the vote would run, and this protocol has none. Allowed: false"
        )
    if workload.preloaded and workload.split == "first-seen":
        raise KeyFault("workload.split", "nothing is seen first in a preloaded workload. Allowed: a share")
    _check_shares(settings)
    if network.degree % 2 and network.degree < network.peers - 1:
        if network.topology in ("small-world", "scale-free"):
            raise KeyFault(
                "network.degree", f"{network.degree} is odd. Allowed for {network.topology}: even numbers"
            )
        if network.topology == "random-regular" and network.peers % 2:
            raise KeyFault("network.degree", "it is odd, and so is network.peers. Allowed: one of them even")


def _check_shares(settings: Settings) -> None:
    peers = honest = settings.network.peers
    for table in ("attacks", "faults"):
        for index, entry in enumerate(getattr(settings, table)):
            key, count = f"{table}.{index}.share", head_count(entry.share, peers)
            if entry.share and not count:
                raise KeyFault(key, f"no effect, as it rounds to none of {peers} peers. Allowed: more, or 0")
            honest -= count * (table == "attacks" or entry.kind == "crash")
            if honest < 1 or count == peers:
                raise KeyFault(
                    key, "no honest peer is left. Allowed: shares that add up to fewer than all peers"
                )


def idle_keys(settings: Settings, protocol: Any, attacks: list[Any], round_time: float) -> dict[str, str]:
    """The keys that are changed from their defaults to no effect, each with the reason."""
    idle = {}
    for applies, reason, keys in _conditions(settings, protocol):
        for key in keys.split() if applies else []:
            section, name = key.split(".")
            table = getattr(settings, section)
            if getattr(table, name) != type(table).model_fields[name].default:
                idle[key] = f"{reason}. Allowed: its default"
    workload = settings.workload
    arrivals = workload.transactions + workload.invalid + workload.double_spends
    issuing = 0.0 if workload.preloaded else arrivals / workload.rate
    for index, (entry, attack) in enumerate(zip(settings.attacks, attacks, strict=True)):
        voting = settings.voting.max_rounds * round_time if issubclass(attack, VoteAttack) else 0.0
        if entry.start and entry.start >= issuing + voting:
            idle[f"attacks.{index}.start"] = (
                f"what it attacks is over after about {issuing + voting:g} s. Allowed: less"
            )
        if not issubclass(attack, DagAttack) and not protocol.votes:
            idle[f"attacks.{index}.strategy"] = (
                "it attacks the vote, and there is none. Allowed: a DAG attack"
            )
        if not issubclass(attack, VoteAttack) and settings.workload.preloaded:
            idle[f"attacks.{index}.strategy"] = (
                "it attacks the DAG, and none is built. Allowed: a vote attack"
            )
    longest = issuing + settings.voting.max_rounds * round_time
    for index, fault in enumerate(settings.faults):
        if fault.start >= longest:
            idle[f"faults.{index}.start"] = f"the run is over after about {longest:g} s. Allowed: less"
    return idle


def _conditions(settings: Settings, protocol: Any) -> Iterator[tuple[bool, str, str]]:
    network, workload = settings.network, settings.workload
    yield (
        network.peers == 1,
        "a lone peer has no links",
        "network.topology network.degree network.latency network.jitter network.loss",
    )
    yield (
        network.topology not in ("small-world", "random-regular", "scale-free"),
        "this topology has no degree to set",
        "network.degree",
    )
    yield (
        workload.preloaded,
        "a preloaded workload is neither issued nor gossiped",
        "network.topology network.degree workload.rate workload.arrivals workload.issue_delay "
        "tips.selector tips.parents tips.lazy_after",
    )
    yield workload.double_spends == 0, "workload.double_spends is 0", "workload.split"
    yield workload.transactions == 0, "workload.transactions is 0", "workload.like_share"
    yield not protocol.votes, "this protocol has no opinions", "workload.like_share workload.split"
