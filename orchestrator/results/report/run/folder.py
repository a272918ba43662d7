"""A run's folder, read back."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel, ConfigDict

from orchestrator.results.report.reading import altered, numbered, read_cells, read_record, read_table, typed
from orchestrator.results.report.wording import METRICS

_TRANSACTIONS = {
    "tx": int,
    "issuer": int | None,
    "honest": bool,
    "kind": str,
    "conflict": int | None,
    "issued_s": float | None,
    "parents": str | None,
    "first_approved_s": float | None,
    "confirmed_peers": int,
    "rejected_peers": int,
    **dict.fromkeys(("first_confirmed_s", "last_confirmed_s", "last_decided_s", "weight_mean"), float | None),
}
_PEERS = {"peer": int, "role": str, "alive": bool, "ledger_digest": str | None} | dict.fromkeys(
    ("confirmed", "rejected", "pending"), int | None
)
_TIMELINE = {"round": int, "time_s": float, "issued": int, "tips": int | None, "health": float | None}
_STANDINGS = dict.fromkeys(("pending", "confirmed", "rejected"), float | None)
_USAGE = ("cpu_s", "voting_cpu_s", "selecting_cpu_s", "peak_memory_mb", "max_lag_s", "load", "lost_s")
_RESOURCES = {"host": str, "peers": int, "cores": int | None} | dict.fromkeys(_USAGE, float | None)
_FAULTS = {
    "kind": str,
    "planned": bool,
    "start_s": float,
    "end_s": float | None,
    "peers": int,
    "hosts": str | None,
}
_REASONS = ("forks", "split_verdicts", "invalid_confirmed", "unsettled_conflicts", "attackers")


class About(BaseModel):
    status: Literal["running", "finished", "interrupted", "failed"]
    error: str = ""
    versions: dict[str, str]


class _Open(BaseModel):
    """Names only what a report needs. The scenario's own schema would load its plug-ins."""

    model_config = ConfigDict(extra="allow")


class _Network(_Open):
    peers: int


class _Workload(_Open):
    preloaded: bool


class _Voting(_Open):
    protocol: str
    round_time: float


class _Tips(_Open):
    selector: str


class _Attack(_Open):
    strategy: str
    share: float
    start: float


class Scenario(_Open):
    name: str
    seed: int
    clock: str
    network: _Network
    workload: _Workload
    voting: _Voting
    tips: _Tips
    attacks: list[_Attack]


class Run:
    """The tables are there only if it has finished."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about = read_record(folder / "run.json", About)
        self.scenario = read_record(folder / "scenario.toml", Scenario)

    @cached_property
    def summary(self) -> dict[str, Any]:
        path = self.folder / "summary.csv"
        cells = read_cells(path)
        metrics = {name: float | None for name in cells.columns if name in METRICS}
        needed = {"verdict": str, "confirmed_rate": float | None} | dict.fromkeys(_REASONS, int)
        table = typed(path, cells, metrics | needed)
        if table["verdict"].to_list() not in (["pass"], ["stalled"], ["forked"]):
            altered(path, "it does not hold one verdict")
        return table.row(0, named=True)

    @cached_property
    def peers(self) -> pl.DataFrame:
        path = self.folder / "peers.csv"
        return numbered(path, read_table(path, _PEERS), "peer", range(self.scenario.network.peers))

    @cached_property
    def honest_peers(self) -> pl.DataFrame:
        return self.peers.filter(role="honest", alive=True)

    @cached_property
    def transactions(self) -> pl.DataFrame:
        """`parents` is a list."""
        path = self.folder / "transactions.csv"
        count = self.peers.select(pl.sum_horizontal("confirmed", "rejected", "pending").max()).item()
        table = numbered(path, read_table(path, _TRANSACTIONS), "tx", range(1, count + 1))
        table = table.with_columns(pl.col("parents").str.split(" ").cast(pl.List(pl.Int64), strict=False))
        known = pl.element().is_between(0, count).fill_null(False)
        if not table["parents"].list.eval(known).list.all().all():
            altered(path, "column parents names a transaction that is not there")
        return table

    @cached_property
    def timeline(self) -> pl.DataFrame:
        path = self.folder / "timeline.csv"
        table = read_table(path, _TIMELINE | _STANDINGS)
        return numbered(path, table, "round", range(1, int(self.summary.get("rounds") or len(table)) + 1))

    @cached_property
    def resources(self) -> pl.DataFrame:
        path = self.folder / "resources.csv"
        table = read_table(path, _RESOURCES)
        if table["peers"].sum() != len(self.peers):
            altered(path, "rows are missing or added")
        return table

    @cached_property
    def faults(self) -> pl.DataFrame:
        return read_table(self.folder / "faults.csv", _FAULTS).sort(pl.all())

    @cached_property
    def end_s(self) -> float:
        times = pl.concat([self.timeline["time_s"], self.transactions["issued_s"], pl.Series([0.0])])
        return max(times.drop_nulls())

    @cached_property
    def attacks(self) -> list[_Attack]:
        """Those that have a peer."""
        roles = set(self.peers["role"])
        return [attack for attack in self.scenario.attacks if attack.share and attack.strategy in roles]

    @property
    def has_dag(self) -> bool:
        return self.transactions["parents"].count() > 0
