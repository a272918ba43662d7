"""Writing result files so that each is whole or absent."""

import itertools
import json
import os
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

_DECIMALS = 9


def slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "run"


def default_folder(name: str) -> Path:
    stem = f"{slug(name)}-{datetime.now():%Y%m%d-%H%M%S}"
    folders = (Path("results", stem if number == 1 else f"{stem}-{number}") for number in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_whole(path, json.dumps(content, indent=2).encode() + b"\n")


def write_csv(path: Path, table: pl.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    safe = table.with_columns(
        pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1"), pl.col(pl.Float64).round(_DECIMALS)
    )
    write_whole(path, safe.write_csv().encode())
