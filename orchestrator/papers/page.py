"""The claims and figures as one page, with no script and nothing to fetch."""

import base64
from html import escape
from typing import Any

import polars as pl

from orchestrator.papers import words
from orchestrator.papers.paper import Paper
from orchestrator.results.report.style import BLUE, GREY, INK, PALE, RED

_STYLE = f"""
body {{ font: 15px/1.45 Helvetica, Arial, sans-serif; color: {INK}; max-width: 72em; margin: 2em auto;
       padding: 0 1em }}
table {{ border-collapse: collapse; width: 100% }}
th, td {{ text-align: left; vertical-align: top; padding: .5em .7em; border-bottom: 1px solid {PALE} }}
small {{ display: block; color: {GREY} }}
figure {{ margin: 2.5em 0 }} img {{ max-width: 100% }}
.holds {{ color: {BLUE}; font-weight: bold }} .fails {{ color: {RED}; font-weight: bold }}
"""


def page(paper: Paper, size: Any, claims: pl.DataFrame, figures: dict[str, bytes]) -> str:
    sizes = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in size._asdict().items())
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{paper.name}, reproduced</title><link rel="icon" href="data:,"><style>{_STYLE}</style>
<h1>{paper.name}, reproduced</h1>
<p><b>{words.tally(claims)}</b></p>
<p>{escape(paper.citation)}. The authors' code was not available, so each verdict is on a reconstruction from
their text. A claim shows its worst case. Intervals are 95% over seeds, unless a caption
says otherwise; pp is percentage points. Sizes: {escape(sizes)}.</p>
<table><tr><th>Claim<th>The paper<th>Here<th>Rule<th>Verdict</tr>
{"".join(map(_row, claims.iter_rows(named=True)))}</table>
<h2>Figures</h2>
{"".join(map(_figure, figures, figures.values(), strict=True))}</html>
"""


def _row(claim: dict[str, Any]) -> str:
    cells = (
        f"{escape(claim['claim'])}<small>{escape(claim['where'])}</small>",
        escape(claim["paper"] or ""),
        f"{escape(words.ours(claim))}<small>{escape(claim['caveat'] or '')}</small>",
        escape(claim["rule"]),
        f'<span class="{claim["verdict"].split()[0]}">{words.verdict(claim)}</span>',
    )
    return f"<tr><td>{'<td>'.join(cells)}</tr>\n"


def _figure(caption: str, svg: bytes) -> str:
    """As an image, since the ids inside two charts would clash in one document."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<figure><img alt="" src="{source}"><figcaption>{escape(caption)}</figcaption></figure>\n'
