"""The tables of a run. docs/results.md explains every column."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from nodes.opinions import CONFIRMED, JOINED, REJECTED
from nodes.setup import NONE
from orchestrator.results.dag import Dag
from orchestrator.results.evidence import Evidence
from orchestrator.results.faults import fault_table
from orchestrator.results.ledgers import Ledgers
from orchestrator.results.statistics import Metric
from orchestrator.results.testimony import Usage

TABLES = ("transactions", "peers", "timeline", "faults", "resources", "summary")


class Results:
    """Each table is a Polars data frame, built when it is first used."""

    def __init__(self, evidence: Evidence, folder: Path | None = None) -> None:
        self.folder = folder
        self._evidence = evidence
        self._ledgers, self._dag = Ledgers(evidence), Dag(evidence)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """The summary's one row."""
        settings = self._evidence.plan.scenario.settings
        return {
            "name": settings.name,
            "seed": settings.seed,
            **self._ledgers.metrics(),
            **self._dag.metrics(),
            "attackers": self._evidence.attackers,
        }

    @property
    def verdict(self) -> str:
        return str(self.metrics["verdict"])

    @cached_property
    def summary(self) -> pl.DataFrame:
        return pl.DataFrame([self.metrics]).with_columns(pl.col(pl.Null).cast(pl.Float64))

    @cached_property
    def transactions(self) -> pl.DataFrame:
        evidence, counts = self._evidence, self._ledgers.counts
        schedule, ids = evidence.schedule, np.arange(evidence.setup.blocks)
        parents = [_unless(column, column == NONE).cast(pl.String) for column in evidence.parents.T]
        columns = {
            "tx": ids,
            "issuer": _unless(schedule.issuer, schedule.issuer == NONE),
            "honest": evidence.setup.honestly_issued(),
            "kind": pl.Series(["valid", "invalid", "double-spend"]).gather(schedule.nature),
            "conflict": _unless(np.minimum(ids, schedule.rival), schedule.rival == NONE),
            "issued_s": evidence.issued_at,
            "parents": pl.select(
                pl.concat_str(parents, separator=" ", ignore_nulls=True).replace("", None)
            ).to_series(),
            "first_approved_s": _finite(self._dag.first_approved),
            "confirmed_peers": counts.confirmed,
            "rejected_peers": counts.rejected,
            "liking_peers": _unless(counts.liking, not evidence.voted),
            "first_confirmed_s": _finite(counts.first_confirmed),
            "last_confirmed_s": _finite(counts.last_confirmed),
            "last_decided_s": _finite(counts.last_decided),
        }
        return pl.DataFrame(columns | self._weights()).slice(1)

    def _weights(self) -> dict[str, pl.Series]:
        """Over the honest peers at which a transaction has reached the vote."""
        evidence, names = self._evidence, ("weight_min", "weight_mean", "weight_max")
        if evidence.weights is None:
            return dict.fromkeys(names, _unless(evidence.issued_at, True))
        weights = np.ma.array(evidence.weights, mask=evidence.status < JOINED)[evidence.honest_peers]
        figures = weights.min(axis=0), weights.mean(axis=0), weights.max(axis=0)
        return {
            name: _finite(figure.astype(float).filled(np.inf))
            for name, figure in zip(names, figures, strict=True)
        }

    @cached_property
    def peers(self) -> pl.DataFrame:
        evidence = self._evidence
        strategies = [entry.strategy for entry in evidence.plan.scenario.settings.attacks]
        confirmed = evidence.status[:, 1:] == CONFIRMED
        counts = {"confirmed": confirmed.sum(axis=1), "rejected": (evidence.status == REJECTED).sum(axis=1)}
        table = pl.DataFrame(
            {
                "peer": np.arange(evidence.setup.peers),
                "role": pl.Series(["honest", *strategies]).gather(evidence.setup.role_of_peers() + 1),
                "alive": ~evidence.setup.faults.gone(),
                **counts,
                "pending": confirmed.shape[1] - counts["confirmed"] - counts["rejected"],
                "ledger_digest": [_digest(ledger) for ledger in np.packbits(confirmed, axis=1)],
                "messages": evidence.traffic[:, 0],
                "bytes": evidence.traffic[:, 1],
            }
        )
        return table.with_columns(
            pl.when(pl.Series(~evidence.lost)).then(pl.exclude("peer", "role", "alive"))
        )

    @cached_property
    def timeline(self) -> pl.DataFrame:
        evidence = self._evidence
        standings, peers = evidence.standings, len(evidence.honest_peers)
        rounds = np.arange(1, evidence.rounds + 1)
        times = rounds * evidence.setup.round_time
        issued = np.searchsorted(np.sort(evidence.issued_at[1:]), times)
        return pl.DataFrame(
            {
                "round": rounds,
                "time_s": times,
                "issued": issued,
                "tips": _unless(self._dag.tips_at(times), evidence.setup.preloaded),
                "pending": (issued * peers - standings.confirmed - standings.rejected) / peers,
                "confirmed": standings.confirmed / peers,
                "rejected": standings.rejected / peers,
                "health": _unless(standings.reward.cumsum() / peers, not evidence.rewarded),
            }
        )

    @cached_property
    def faults(self) -> pl.DataFrame:
        return fault_table(self._evidence)

    @cached_property
    def resources(self) -> pl.DataFrame:
        table = pl.DataFrame(
            self._evidence.usages, schema=Usage._fields, orient="row", infer_schema_length=None
        )
        return table.with_columns(pl.col(pl.Null).cast(pl.Float64)).with_row_index("actor")


def _unless(values: np.ndarray, empty: np.ndarray | bool) -> pl.Series:
    return pl.Series(np.ascontiguousarray(values)).set(
        pl.Series(np.broadcast_to(empty, values.shape).copy()), None
    )


def _finite(values: np.ndarray) -> pl.Series:
    return _unless(values, np.isinf(values))


def _digest(ledger: np.ndarray) -> str:
    """It begins with a letter, or a spreadsheet might read it as a number."""
    return "h" + hashlib.blake2b(ledger.tobytes(), digest_size=8).hexdigest()
