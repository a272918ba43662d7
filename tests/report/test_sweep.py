from collections import Counter

import pytest

import orchestrator
from orchestrator.results.report.build import page_of
from orchestrator.results.report.sweep import layout
from tests.report.folders import SMALL, Document, copy, edit_json, parts, plotted, rows

FRAGILE = """
from nodes.voting.fpc import Fpc

class Fragile(Fpc):
    def prepare(self):
        raise ValueError("<b>unlucky")
"""


def sweep(folder, vary, seeds=2, **overrides):
    return orchestrator.sweep(SMALL, vary, overrides, seeds=seeds, out=folder, actors=0).folder


def test_the_sentence_counts_the_verdicts(grid):
    verdicts = Counter(row["verdict"] for row in rows(grid / "runs.csv"))
    sentence = page_of(grid).sentence
    assert len(verdicts) > 1
    assert sentence.startswith("Of 18 runs, ")
    for verdict, count in verdicts.items():
        assert f" {count} {verdict}" in sentence


def test_every_curve_and_cell_is_a_row_of_the_aggregate(grid):
    figures, table = page_of(grid).figures, rows(grid / "aggregate.csv")
    assert len(figures) >= 6
    for figure in figures:
        metric = figure.name.split("-")[0]
        drawn = {(r["series"], float(r["along"])): (r["value"], r["low"], r["high"]) for r in plotted(figure)}
        assert drawn == {
            (row["voting.protocol"], row["attacks.0.share"]): (
                row[metric],
                row[f"{metric}_low"],
                row[f"{metric}_high"],
            )
            for row in table
            if row[metric] is not None
        }


def test_x_and_y_choose_the_chart_and_its_marks_carry_their_figures(grid, tmp_path):
    report = orchestrator.report(copy(grid, tmp_path), x="voting.protocol", y="rounds", export="svg")
    assert [path.stem.removesuffix("-by-voting-protocol") for path in report.exports] == [
        "forked_rate-map",
        "stalled_rate-map",
        "rounds",
        "rounds-map",
    ]
    row = rows(grid / "aggregate.csv")[-1]
    figures = f"{row['rounds']:.3g} ({row['rounds_low']:.3g} to {row['rounds_high']:.3g})"
    assert Document(report.path).labels.count(f"0.1, voting.protocol = fpc: {figures}") == 2
    ids = [attributes["id"] for _, attributes in Document(report.path).tags if "id" in attributes]
    assert len(ids) == len(set(ids))  # or one map would take another's colours


def test_a_third_key_makes_panels_and_what_is_left_out_is_said(tmp_path, monkeypatch):
    vary = {"workload.split": [0.5, 0.9], "network.peers": [10, 12, 14], "attacks.0.share": [0, 0.2]}
    sweep(tmp_path, vary, seeds=1)
    [figure] = [part for name, part in parts(tmp_path, y="health").items() if name.startswith("health-by")]
    assert {(r["series"], r["along"], r["panel"]): r["value"] for r in plotted(figure)} == {
        (
            f"{row['workload.split']:g}",
            f"{row['network.peers']:g}",
            f"attacks.0.share = {row['attacks.0.share']:g}",
        ): row["health"]
        for row in rows(tmp_path / "aggregate.csv")
    }
    monkeypatch.setattr(layout, "_MOST_ALONG", 2)
    texts = "".join(Document(orchestrator.report(tmp_path, y="health").path).texts)
    assert "It shows 8 of the 12 combinations" in texts


def test_without_a_varied_key_it_shows_the_spread_between_seeds(tmp_path):
    shown = parts(sweep(tmp_path, {}, seeds=4))
    health = [row["health"] for row in rows(tmp_path / "runs.csv")]
    assert len(set(health)) > 1
    for point in plotted(shown["health-by-run"]):
        assert point["share"] == sum(value <= point["x"] for value in health) / 4
    assert orchestrator.report(tmp_path, export="pdf").exports
    with pytest.raises(orchestrator.InputError, match="varies no key"):
        page_of(tmp_path, x="network.peers")


def test_failed_runs_are_counted_and_their_errors_stay_text(tmp_path):
    plugin = tmp_path / "<i>\"a'b\\.py"
    plugin.write_text(FRAGILE)
    vary = {"voting.protocol": ["fpc", f"{plugin}:Fragile"], "network.peers": [10, 12]}
    report = orchestrator.report(sweep(tmp_path / "some", vary), export="pdf")
    page = Document(report.path)
    assert report.sentence.endswith("4 failed; only with fpc did every run pass.")
    assert any(text.endswith("ValueError: <b>unlucky") for text in page.texts)
    assert any(label.startswith(f"{plugin}:Fragile, network.peers = 10: ") for label in page.labels)
    assert "i" not in dict(page.tags)

    every = sweep(tmp_path / "all", {"network.peers": [10, 12]}, **{"voting.protocol": f"{plugin}:Fragile"})
    assert (page_of(every).sentence, list(parts(every))) == ("All 4 runs failed.", ["errors"])


def test_an_unfinished_sweep_says_how_far_it_got(grid, tmp_path):
    folder = copy(grid, tmp_path)
    edit_json(folder / "sweep.json", status="unfinished")
    journal = folder / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:6])[:-9])
    assert "unfinished, with 5 of 18 runs done" in orchestrator.report(folder).sentence
    assert parts(folder) == {}
