import polars as pl
import pytest

from benchmarks.claims import DOCS, PAGES, filled
from benchmarks.study import REFERENCE
from orchestrator.papers.reproduction import PAPERS
from orchestrator.papers.rules import Estimate


@pytest.mark.parametrize("name", PAGES)
def test_the_docs_agree_with_the_reference_tables(name):
    page = (DOCS / name).read_text()
    assert filled(page) == page, "run python -m benchmarks.claims"
    edited = page.replace("% (", "0% (")
    assert filled(edited) != edited


@pytest.mark.parametrize("paper", PAPERS)
def test_the_reference_has_todays_claims_and_its_verdicts_follow_from_its_figures(paper):
    kept, page = pl.read_csv(REFERENCE / f"claims-{paper}.csv"), (DOCS / "claims.md").read_text()
    for claim, row in zip(PAPERS[paper].claims, kept.iter_rows(named=True), strict=True):
        assert (row["id"], row["claim"], row["rule"]) == (claim.id, claim.text, claim.rule.words(claim.unit))
        assert row["verdict"] == claim.rule.judge(Estimate(row["ours"], row["low"], row["high"]))
        assert f"| {claim.text} (" in page
