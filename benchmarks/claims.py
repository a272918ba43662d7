"""Keeps the papers' claims in results/reference/, and fills the docs' tables from there.

python -m benchmarks.claims [FOLDER]...

Each folder is a finished `tanglebed reproduce`. With none, only the docs are written.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from benchmarks.study import REFERENCE, publish
from orchestrator.papers import words
from orchestrator.papers.abs_td3.claims import medians
from orchestrator.papers.estimates import OWN, RIVAL, mean, paired
from orchestrator.papers.folder import ABOUT, CLAIMS
from orchestrator.papers.reproduction import PAPERS
from orchestrator.papers.units import CHANGE
from orchestrator.results.files import write_csv

DOCS = REFERENCE.parent.parent / "docs"
PAGES = ("claims.md", "trials.md")

_BLOCK = re.compile(r"(<!-- from (\S+)\.csv -->\n).*?(<!-- end -->)", re.DOTALL)
_BUSY = " **Other work shared the machine, so what is marked \N{DAGGER} is unreliable.**"
# Latency as measured is left out: luck makes a ratio of two medians so noisy that its mean is biased.
_METRICS = {"steady_s": "Latency without luck", "work": "Expected hashes"}


def keep(folder: Path) -> None:
    about = json.loads((folder / ABOUT).read_bytes())
    if about["status"] != "finished":
        sys.exit(f"{folder} is not finished")
    claims = pl.read_csv(folder / CLAIMS, infer_schema_length=None)
    busy = about["cpu_s"] < about["wall_s"] / 2  # It waited for a core more than it had one.
    write_csv(REFERENCE / f"claims-{about['paper']}.csv", claims.with_columns(busy=busy))
    if about["paper"] == "abs-td3":
        publish("submission-savings", _savings(pl.read_csv(folder / "tables" / "compared.csv")))


def filled(page: str) -> str:
    """The page, with each marked block written anew from the CSV that it names."""

    def fill(block: re.Match[str]) -> str:
        table = pl.read_csv(REFERENCE / f"{block[2]}.csv", infer_schema_length=None)
        lines = _claim_lines(table) if block[2].removeprefix("claims-") in PAPERS else _saving_lines(table)
        return block[1] + "".join(f"{line}\n" for line in lines) + block[3]

    return _BLOCK.sub(fill, page)


def _savings(compared: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        mean(pairs.sort("policy"), 1 - RIVAL / OWN, "policy").with_columns(metric=pl.lit(metric))
        for metric in _METRICS
        for pairs in [paired(medians({"compared": compared}, metric), metric, "policy", "max", ["size"])]
    )


def _claim_lines(claims: pl.DataFrame) -> Iterator[str]:
    size, busy = "full" if claims["full"].all() else "default", _BUSY * claims["busy"].any()
    yield f"{words.tally(claims)} From the {size} size.{busy}\n"
    rows = (
        (
            f"{claim['claim']} ({claim['where']})",
            claim["paper"] or "",
            words.ours(claim) + " \N{DAGGER}" * claim["timed"],
            claim["rule"],
            f"**{words.verdict(claim)}**" if claim["verdict"] == "fails" else words.verdict(claim),
        )
        for claim in claims.iter_rows(named=True)
    )
    yield from _markdown(("Claim", "The paper", "Here", "Rule", "Verdict"), rows)


def _saving_lines(savings: pl.DataFrame) -> Iterator[str]:
    rows = (
        (f"`{policy}`", *(words.interval(CHANGE, *row) for row in own.select("value", "low", "high").rows()))
        for (policy,), own in savings.partition_by("policy", as_dict=True).items()
    )
    if pl.read_csv(REFERENCE / "claims-abs-td3.csv")["busy"].any():
        yield "**Other work shared the machine, so these figures are unreliable.**\n"
    yield from _markdown(("Policy", *_METRICS.values()), rows)


def _markdown(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    yield from (f"| {' | '.join(cells)} |" for cells in (head, ("---",) * len(head), *rows))


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        keep(Path(folder))
    for name in PAGES:
        (DOCS / name).write_text(filled((DOCS / name).read_text()))
