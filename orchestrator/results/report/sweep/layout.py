"""Which varied key goes where in a chart."""

import itertools
import math
from collections.abc import Sequence

import polars as pl

from orchestrator.errors import InputError, choices
from orchestrator.results.report.charts import spread
from orchestrator.results.report.page import setting
from orchestrator.results.report.sweep.folder import Sweep, Value

_MOST_ALONG, _MOST_PANELS, _MOST_MARKS = 40, 12, 1600


class Layout:
    """One key runs along the axis, one tells the series apart, and the rest make panels.

    Of more values than a chart can show, it takes some at even steps.
    """

    def __init__(self, sweep: Sweep, x: str | None, most_series: int) -> None:
        vary = sweep.vary
        if x is not None and x not in vary:
            raise InputError(f"--x: {x} is not varied in this sweep; {choices(x, vary)}")
        self.x = x or max(vary, key=lambda key: (len(vary[key]) > 1, is_numeric(vary[key]), len(vary[key])))
        others = [key for key in vary if key != self.x and len(vary[key]) > 1]
        self.series = max(others, key=lambda key: (not is_numeric(vary[key]), len(vary[key])), default=None)
        self._rest = [key for key in others if key != self.series]
        self.numeric = is_numeric(vary[self.x])
        self.along = spread(_labels(vary[self.x]), _MOST_ALONG)
        self.names = spread(_labels(vary[self.series]), most_series) if self.series else [""]
        panels = itertools.product(
            *([f"{key} = {label}" for label in _labels(vary[key])] for key in self._rest)
        )
        room = min(_MOST_MARKS // (len(self.along) * len(self.names)), _MOST_PANELS)
        self.panels = spread([", ".join(panel) for panel in panels], room)
        self._aggregate = sweep.aggregate

    @property
    def omission(self) -> str:
        """The end of a caption."""
        shown, total = math.prod(map(len, (self.along, self.names, self.panels))), len(self._aggregate)
        return f" It shows {shown:,} of the {total:,} combinations, at even steps." if shown < total else ""

    def table(self, metric: str) -> pl.DataFrame:
        panel = [pl.lit(f"{key} = ") + pl.col(key) for key in self._rest]
        table = self._aggregate.select(
            along=pl.col(self.x),
            place=pl.lit(f"{self.x} = ") + pl.col(self.x),
            series=pl.col(self.series) if self.series else pl.lit(""),
            panel=pl.concat_str(panel or [pl.lit("")], separator=", "),
            value=metric,
            low=f"{metric}_low",
            high=f"{metric}_high",
        )
        shown = {"along": self.along, "series": self.names, "panel": self.panels}
        return table.filter(pl.col(name).is_in(values) for name, values in shown.items())


def is_numeric(values: Sequence[Value]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _labels(values: Sequence[Value]) -> list[str]:
    return [setting(value) for value in (sorted(values) if is_numeric(values) else values)]
