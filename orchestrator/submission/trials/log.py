"""trials.csv: a row per submission, in the order in which they were made.

To rewrite it after every trial would take time that grows with the square of their number, beside the
submitter that is being measured. So each change goes to a journal first, which the table catches up with.
"""

import io
import json
from pathlib import Path
from typing import Any

import polars as pl

from orchestrator.errors import InputError
from orchestrator.results.disk import append_line, whole_lines, writing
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
_LAG = 0.1  # the share of the trials that the table may lack


class Log:
    def __init__(self, folder: Path) -> None:
        self.path, self._journal = folder / "trials.csv", folder / "journal.jsonl"
        try:
            rows = [*_read_table(self.path), *whole_lines(self._journal)]
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        self.rows: list[Row] = list({row["trial"]: row for row in rows}.values())
        self._saved = 0

    def add(self, row: Row) -> None:
        """The row is kept, not copied, so that its time to inclusion can follow, with `amend`."""
        row["format"] = FORMAT
        self.rows.append(row)
        self.amend(row)
        if len(self.rows) - self._saved > _LAG * len(self.rows):
            self.save()

    def amend(self, row: Row) -> None:
        with writing(self._journal), io.FileIO(self._journal, "a+") as file:
            append_line(file, json.dumps(row).encode())

    def save(self) -> None:
        with writing(self.path):
            write_csv(self.path, self.table())
            self._journal.unlink(missing_ok=True)
        self._saved = len(self.rows)

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, SCHEMA)


def _read_table(path: Path) -> list[Row]:
    if not path.exists():
        return []
    try:
        table = pl.read_csv(path.read_bytes(), schema_overrides=SCHEMA)
    except pl.exceptions.PolarsError:
        table = pl.DataFrame()
    if table.schema != SCHEMA:
        raise InputError(
            f"{path} has other columns, separators or decimal marks than it was written with, as when a "
            "spreadsheet saves it, so it cannot be resumed. Name a new folder"
        )
    unguarded = pl.col("policy").str.replace(r"^'([=+\-@])", "$1")  # as it was before `write_csv`
    return table.drop_nulls("trial").with_columns(unguarded).to_dicts()
