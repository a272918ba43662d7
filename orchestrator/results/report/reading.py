"""Reading a folder's files, which a spreadsheet may have saved since they were written."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn, get_args

import polars as pl
from pydantic import BaseModel, ValidationError

from orchestrator.errors import InputError

FORMAT = 1  # of runs, sweeps and trials alike
Columns = Mapping[str, object]  # each one's type, with `| None` if it may have empty cells


def read_record[Model: BaseModel](path: Path, model: type[Model]) -> Model:
    """A JSON or TOML file that states its format."""
    try:
        content = (tomllib if path.suffix == ".toml" else json).loads(path.read_text(encoding="utf-8"))
        found = content["format"]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError, KeyError, TypeError:
        raise InputError(f"{path} is damaged, or was not written by tanglebed") from None
    if found != FORMAT:
        raise InputError(f"{path} has format {found}, and this version reads {FORMAT}. Update tanglebed")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def read_table(path: Path, columns: Columns) -> pl.DataFrame:
    return typed(path, read_cells(path), columns)


def read_cells(path: Path) -> pl.DataFrame:
    """Every cell as text, without the apostrophe that guards it in a spreadsheet."""
    try:
        cells = pl.read_csv(path.read_bytes(), infer_schema=False)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except pl.exceptions.PolarsError:
        altered(path, "it is not a table of UTF-8 text split by commas")
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    return cells.select(pl.all().str.replace(r"^'([=+\-@\t\r])", "$1").replace("", None))


def typed(path: Path, cells: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    if missing := [name for name in columns if name not in cells.columns]:
        altered(path, f"it has no column {missing[0]}")
    return pl.DataFrame([_column(path, cells[name], kind) for name, kind in columns.items()])


def numbered(path: Path, table: pl.DataFrame, column: str, expected: range) -> pl.DataFrame:
    """In its first order, once it is clear that no row is lost or added."""
    table = table.sort(column)
    if not table[column].equals(pl.int_range(expected.start, expected.stop, eager=True)):
        altered(path, "rows are missing or added")
    return table


def altered(path: Path, how: str) -> NoReturn:
    raise InputError(
        f"{path} is not as it was written: {how}. A report needs all its rows and columns, "
        "as CSV UTF-8 with commas between cells and points in numbers"
    ) from None


def _column(path: Path, cells: pl.Series, declared: object) -> pl.Series:
    kind, *optional = get_args(declared) or [declared]
    if kind is str:
        values = cells
    elif kind is bool:
        values = cells.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    else:
        values = cells.cast(pl.Float64, strict=False)
        values = values.set(~values.is_finite(), None)
        if kind is int:
            values = values.set(values != values.round(), None).cast(pl.Int64, strict=False)
    if len(wrong := cells.filter(values.is_null() & (cells.is_not_null() | (not optional)))):
        altered(path, f"column {cells.name} holds {repr(wrong[0]) if wrong[0] else 'an empty cell'}")
    return values
