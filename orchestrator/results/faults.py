"""The table of a run's faults: those that the scenario planned, and those that happened to its machines."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from orchestrator.results.evidence import Evidence


class Fault(NamedTuple):
    kind: str
    planned: bool
    start_s: float
    end_s: float
    peers: int
    hosts: str | None = None


def fault_table(evidence: Evidence) -> pl.DataFrame:
    """Only faults that began before the run's end."""
    rows = [*_planned(evidence), *_losses(evidence), *_partitions(evidence)]
    types = pl.String, pl.Boolean, pl.Float64, pl.Float64, pl.Int64, pl.String
    table = pl.DataFrame(rows, schema=list(zip(Fault._fields, types, strict=True)), orient="row")
    # A machine lost after the last round still takes its records with it.
    in_time = pl.col("start_s") < evidence.rounds * evidence.setup.round_time
    return (
        table.filter(in_time | ((pl.col("kind") == "crash") & ~pl.col("planned")))
        .with_columns(pl.col("end_s").replace(math.inf, None))
        .sort("start_s", maintain_order=True)
    )


def _planned(evidence: Evidence) -> Iterator[Fault]:
    for start, end, is_crash, members in zip(*evidence.plan.setup.faults, strict=True):
        if members.any():
            yield Fault("crash" if is_crash else "partition", True, start, end, int(members.sum()))


def _losses(evidence: Evidence) -> Iterator[Fault]:
    for usage in evidence.usages:
        if usage.lost_s is not None:
            yield Fault("crash", False, usage.lost_s, math.inf, usage.peers, usage.host)


def _partitions(evidence: Evidence) -> Iterator[Fault]:
    """One for each pair of machines and each time that mail between them stopped, in either direction."""
    usages, peers = evidence.usages, Counter[str]()
    times = defaultdict(list)
    for usage, silences in zip(usages, evidence.silences, strict=True):
        peers[usage.host] += usage.peers
        for sender, start, end in silences:
            times[frozenset((usage.host, usages[sender].host))].append((start, end))
    for hosts, spans in times.items():
        cut_off = min(peers[host] for host in hosts)
        for start, end in _merged(spans):
            yield Fault("partition", False, start, end, cut_off, " ".join(sorted(hosts)))


def _merged(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
