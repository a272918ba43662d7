"""What the studies share: where their tables go, and how they use the cores."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

import orchestrator
from orchestrator.results.files import write_csv

Figure = tuple[str, float, str]  # what, how much, of which unit

REFERENCE = Path(__file__).parent.parent / "results" / "reference"
VOTE_ATTACKS = [
    "oppose-initial",
    "oppose-majority",
    "berserk-split",
    "berserk-uncertain",
    "berserk-median",
    "silent",
    "ambush",
]


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--actors", type=int, help="runs at once; by default one per core, 0 for no Ray")
    return parser.parse_args()


def sweep(
    scenario: Any,
    vary: Mapping[str, Sequence[Any]],
    overrides: Mapping[str, Any],
    seeds: int,
    actors: int | None,
) -> orchestrator.SweepResults:
    results = orchestrator.sweep(scenario, vary, overrides, seeds=seeds, actors=actors)
    if results.errors:
        raise orchestrator.RunError(results.errors[0])
    return results


def publish(name: str, table: pl.DataFrame) -> None:
    """Keep a table that the docs quote, to five significant digits."""
    write_csv(REFERENCE / f"{name}.csv", table.with_columns(pl.col(pl.Float64).round_sig_figs(5)))


def publish_figures(prefix: str, *parts: Callable[[], Iterator[Figure]]) -> None:
    """Measure the parts that the command line names, or all of them."""
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        table = pl.DataFrame(list(named[name]()), schema=["case", "figure", "unit"], orient="row")
        publish(f"{prefix}-{name}", table)
        show(table)


def show(table: pl.DataFrame) -> None:
    """Print a table as Markdown."""
    style: dict[str, Any] = {"tbl_rows": -1, "tbl_cols": -1, "tbl_width_chars": 1000, "fmt_str_lengths": 200}
    with pl.Config(
        tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True, **style
    ):
        print(table.with_columns(pl.col(pl.Float64).round_sig_figs(4)))
