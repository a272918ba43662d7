"""A paper's claims, and the tables that judge them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from orchestrator.papers.rules import Estimate, Rule, Untestable, Verdict
from orchestrator.papers.units import NUMBER, Unit

FORMAT = 1
Tables = Mapping[str, pl.DataFrame]

_NUMBERS = dict.fromkeys(("ours", "low", "high"), pl.Float64)
_CASES = pl.Schema({"format": int, "id": str, "case": str, **_NUMBERS, "verdict": str})


@dataclass(frozen=True)
class Claim:
    """It holds if it does in every case, and fails if it does in any."""

    id: str
    where: str
    text: str
    paper: str  # the paper's own figure
    rule: Rule
    measure: str = ""
    unit: Unit = NUMBER
    estimate: Callable[[Tables], pl.DataFrame] | None = None  # as `estimates.mean` returns it
    caveat: str = ""  # where the reconstruction, and not the authors' method, may be the cause
    timed: bool = False  # it rests on measured time, and so on the machine and on what else runs there


class Judgement(NamedTuple):
    claims: pl.DataFrame
    cases: pl.DataFrame


def judge(claims: Sequence[Claim], tables: Tables) -> Judgement:
    cases = {claim.id: list(_cases(claim, tables)) for claim in claims}
    rows = [_row(claim, cases[claim.id]) for claim in claims]
    return Judgement(
        pl.DataFrame(rows, schema_overrides=_NUMBERS | {"case": pl.String}).with_columns(
            pl.col(pl.String).replace("", None)
        ),
        pl.DataFrame([case for found in cases.values() for case in found], _CASES),
    )


def _cases(claim: Claim, tables: Tables) -> Iterator[dict[str, Any]]:
    if claim.estimate is None:
        return
    # Rounded as the CSV is, so that no verdict hangs on a digit that the reader cannot see.
    figures = pl.col(Estimate._fields).clip(claim.unit.least, claim.unit.most).round(9)
    for row in claim.estimate(tables).with_columns(figures).iter_rows(named=True):
        estimate = Estimate(*(row.pop(name) for name in Estimate._fields))
        names = (value if isinstance(value, str) else f"{key} {value:g}" for key, value in row.items())
        verdict = Verdict.OPEN if None in estimate else claim.rule.judge(estimate)
        yield {
            "format": FORMAT,
            "id": claim.id,
            "case": ", ".join(names) or None,
            **dict(zip(_NUMBERS, estimate, strict=True)),
            "verdict": verdict.value,
        }


def _row(claim: Claim, cases: list[dict[str, Any]]) -> dict[str, Any]:
    def standing(case: dict[str, Any]) -> tuple[int, float]:
        slack = -float("inf") if case["ours"] is None else claim.rule.slack(case["ours"])
        return list(Verdict).index(case["verdict"]), slack

    worst = min(cases, key=standing, default={"verdict": Verdict.OPEN.value})
    if all(case[name] == worst[name] for case in cases for name in _NUMBERS):
        worst = worst | {"case": None}
    return {
        "format": FORMAT,
        "id": claim.id,
        "where": claim.where,
        "claim": claim.text,
        "paper": claim.paper,
        "measure": claim.measure,
        "unit": claim.unit.name if claim.estimate else None,
        **{name: worst.get(name) for name in ("case", *_NUMBERS)},
        "cases": len(cases),
        "cases_holding": sum(case["verdict"] == Verdict.HOLDS for case in cases),
        "rule": claim.rule.words(claim.unit),
        "verdict": worst["verdict"],
        "reason": _reason(claim.rule, worst),
        "caveat": claim.caveat,
        "timed": claim.timed,
    }


def _reason(rule: Rule, worst: dict[str, Any]) -> str | None:
    if isinstance(rule, Untestable):
        return rule.reason
    if worst["verdict"] != Verdict.OPEN:
        return None
    return (
        "too few runs for an interval" if worst.get("low") is None else "the interval allows either verdict"
    )
