"""What it takes to reproduce a paper."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import altair as alt
import polars as pl

from orchestrator.papers.claims import Claim, Tables
from orchestrator.papers.lab import Lab


class Figure(NamedTuple):
    name: str
    caption: str
    chart: alt.TopLevelMixin


@dataclass(frozen=True)
class Paper:
    name: str
    citation: str
    quick: Any  # sizes, as named tuples that `experiments` takes
    full: Any
    experiments: Callable[[Lab, Any], Iterator[tuple[str, pl.DataFrame]]]  # yields tables by name
    claims: Sequence[Claim]
    figures: Callable[[Tables], Iterator[Figure]]
    extra: str | None = None  # the optional dependencies that it needs
