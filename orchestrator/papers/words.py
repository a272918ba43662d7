"""A table of claims in words, the same for the terminal, the page and the docs."""

from typing import Any

import polars as pl

from orchestrator.papers.rules import Verdict
from orchestrator.papers.units import UNITS, Unit


def interval(unit: Unit, value: float, low: float | None, high: float | None) -> str:
    """Bounds too close for the digits are left out."""
    if low is None or high is None or unit.number(low) == unit.number(high):
        return unit.words(value)
    return f"{unit.words(value)} ({unit.number(low)} to {unit.number(high)})"


def ours(claim: dict[str, Any]) -> str:
    if claim["ours"] is None:
        return ""
    figure = interval(UNITS[claim["unit"]], claim["ours"], claim["low"], claim["high"])
    return f"{claim['measure']}: {figure}" + (f" for {claim['case']}" if claim["case"] else "")


def verdict(claim: dict[str, Any]) -> str:
    if 0 < claim["cases_holding"] < claim["cases"]:
        return f"{claim['verdict']} (holds in {claim['cases_holding']} of {claim['cases']} cases)"
    return str(claim["verdict"])


def tally(claims: pl.DataFrame) -> str:
    holds, fails, unjudged = (
        len(claims.filter(verdict=kind.value)) for kind in (Verdict.HOLDS, Verdict.FAILS, Verdict.OPEN)
    )
    return f"{len(claims)} claims. Hold: {holds}. Fail: {fails}. Cannot be judged: {unjudged}."
