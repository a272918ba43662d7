"""trials.csv: a row per submission, in the order in which they were made."""

from pathlib import Path
from typing import Any

import polars as pl

from orchestrator.errors import InputError
from orchestrator.results.files import write_csv
from orchestrator.submission.measurements import FORMAT

Row = dict[str, Any]

SCHEMA = pl.Schema(
    {
        "format": int,
        "trial": int,
        "repeat": int,
        "policy": str,
        "size": int,
        "blocks": int,
        "largest_block": int,
        "latency_s": float,
        "cpu_s": float,
        "cpu_utilisation": float,
        "machine_utilisation": float,
        "mining_s": float,
        "hashes": int,
        "expected_hashes": int,
        "nominal_hashes": int,
        "decision_s": float,
        "included": int,
        "inclusion_s": float,
        "score": int,
        "node": str,
        "client": str,
        "workers": int,
        "host": str,
        "cores": int,
        "temperature_c": float,
        "throttled": int,
        "started": str,
        "action": float,
        "reward": float,
        "exploit_hashes": int,
    }
)


class Log:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "trials.csv"
        self.rows: list[Row] = _read(self.path) if self.path.exists() else []

    def add(self, row: Row) -> None:
        """The row is kept, not copied, so that its time to inclusion can follow."""
        row["format"] = FORMAT
        self.rows.append(row)
        self.save()

    def save(self) -> None:
        write_csv(self.path, self.table())

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, SCHEMA)


def _read(path: Path) -> list[Row]:
    try:
        table = pl.read_csv(path, schema_overrides=SCHEMA)
    except pl.exceptions.PolarsError:
        table = pl.DataFrame()
    if table.schema != SCHEMA:
        raise InputError(
            f"{path} has other columns, separators or decimal marks than it was written with, as when a "
            "spreadsheet saves it, so it cannot be resumed. Name a new folder"
        )
    return table.to_dicts()
