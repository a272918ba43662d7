"""One paper from end to end: run its experiments, judge its claims, and draw its figures."""

from pathlib import Path
from typing import NamedTuple

import polars as pl
import vl_convert

from orchestrator.errors import InputError, choices
from orchestrator.extras import require
from orchestrator.papers import abs_td3, allc, pomdp
from orchestrator.papers.claims import Tables, judge
from orchestrator.papers.folder import CLAIMS, PAGE, claimed
from orchestrator.papers.lab import Lab
from orchestrator.papers.page import page
from orchestrator.papers.paper import Figure
from orchestrator.results.files import default_folder, write_csv, write_whole
from orchestrator.results.report.style import render
from orchestrator.words import Notify, Progress

PAPERS = {paper.name: paper for paper in (allc.PAPER, pomdp.PAPER, abs_td3.PAPER)}


class Reproduction(NamedTuple):
    folder: Path
    claims: pl.DataFrame
    cases: pl.DataFrame
    tables: Tables  # what the claims and figures are computed from


def reproduce(
    paper: str,
    *,
    full: bool = False,
    out: str | Path | None = None,
    progress: Progress = lambda done, total: None,
    notify: Notify = lambda message: None,
) -> Reproduction:
    """Run a paper's experiments, draw its figures anew, and judge its claims.

    Args:
        paper: `allc`, `pomdp` or `abs-td3`.
        full: use the paper's sizes, and more seeds.
        out: a new or empty folder. By default a new one under `results/`.
        progress: takes the steps done of the current experiment, and their total.
        notify: takes a line as each experiment begins.

    Raises:
        InputError: an argument is wrong or an extra is missing, and nothing has run.
        RunError: an experiment could not finish.
    """
    if paper not in PAPERS:
        raise InputError(f"{paper}: no such paper; {choices(paper, PAPERS)}")
    chosen = PAPERS[paper]
    if chosen.extra:
        require(chosen.extra)
    size, folder = chosen.full if full else chosen.quick, Path(out or default_folder(f"reproduce-{paper}"))
    with claimed(folder, {"paper": paper, "full": full, "size": size._asdict()}):
        tables = {}
        for name in ("tables", "figures"):
            (folder / name).mkdir()
        for name, table in chosen.experiments(Lab(folder / "raw", progress, notify), size):
            write_csv(folder / "tables" / f"{name}.csv", table)
            tables[name] = table
        claims, cases = judge(chosen.claims, tables)
        claims = claims.with_columns(full=full)
        notify("Drawing the figures")
        drawn = _draw(list(chosen.figures(tables)), folder / "figures", progress)
        write_csv(folder / "cases.csv", cases)
        write_whole(folder / PAGE, page(chosen, size, claims, drawn).encode())
        write_csv(folder / CLAIMS, claims)
    return Reproduction(folder, claims, cases, tables)


def _draw(figures: list[Figure], folder: Path, progress: Progress) -> dict[str, bytes]:
    """Returns each SVG by its caption."""
    drawn = {}
    for done, figure in enumerate(figures, 1):
        drawn[figure.caption] = svg = render(figure.chart, "svg")
        write_whole(folder / f"{figure.name}.svg", svg)
        write_whole(folder / f"{figure.name}.pdf", vl_convert.svg_to_pdf(svg.decode()))
        progress(done, len(figures))
    return drawn
