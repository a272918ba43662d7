import dataclasses
import importlib.util
import json
import re

import polars as pl
import pytest

from orchestrator.cli import main
from orchestrator.errors import RunError
from orchestrator.papers import abs_td3, allc, pomdp
from orchestrator.papers.claims import judge
from orchestrator.papers.lab import Lab
from orchestrator.papers.reproduction import PAPERS, reproduce
from orchestrator.papers.rules import Within


def change(monkeypatch, paper, **fields):
    monkeypatch.setitem(PAPERS, paper, dataclasses.replace(PAPERS[paper], **fields))


def about(folder):
    return json.loads((folder / "reproduction.json").read_text())


def finished(paper, folder, figures):
    """Runs the command, checks what every paper's folder must hold, and returns the claims by id."""
    assert main(["reproduce", paper, "--out", str(folder)]) == 0
    assert (about(folder)["format"], about(folder)["status"]) == (1, "finished")
    svgs = list(folder.glob("figures/*.svg"))
    assert len(svgs) == figures
    for svg in svgs:
        assert "role-mark" in svg.read_text()
        assert svg.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    page = (folder / "claims.html").read_text()
    assert page.count("<figure>") == figures
    assert not re.search("<script|https?:", page)
    claims = pl.read_csv(folder / "claims.csv")
    tables = {path.stem: pl.read_csv(path, infer_schema_length=None) for path in folder.glob("tables/*.csv")}
    assert claims["verdict"].to_list() == judge(PAPERS[paper].claims, tables).claims["verdict"].to_list()
    return claims.rows_by_key("id", named=True, unique=True)


def test_allc(monkeypatch, tmp_path, capsys):
    change(monkeypatch, "allc", quick=allc.Size(2, 60, 100, 20, 3))
    claims = finished("allc", tmp_path, figures=9)
    assert [claims[name]["verdict"] for name in ("first-confirmation", "consistent-when-even")] == [
        "holds",
        "fails",
    ]
    assert claims["approval-time"]["reason"] == "it is the run time of the authors' simulator"
    assert len(pl.read_csv(tmp_path / "raw/priors/runs.csv")) == 6
    said = capsys.readouterr()
    assert "Running priors" in said.err
    assert "23 claims. Hold: " in said.out


def test_pomdp(monkeypatch, tmp_path):
    def shortened(lab, name, scenario, vary, keys, seeds, sweep=Lab.sweep):
        if name == "transactions":
            vary = vary | {"workload.transactions": [100]}
        elif scenario != "parasite-chain":
            keys = keys | {"workload.transactions": 20}
        return sweep(lab, name, scenario, vary, keys | {"voting.none.samples": 5}, seeds)

    monkeypatch.setattr(Lab, "sweep", shortened)
    change(monkeypatch, "pomdp", quick=pomdp.Size(seeds=1))
    claims = finished("pomdp", tmp_path, figures=8)
    assert claims["confirms-most-by-rate"]["cases"] == 3 * 7
    assert [name for name, claim in claims.items() if claim["measure"] and claim["ours"] is None] == [
        "logarithmic-cost"
    ]
    assert {claim["verdict"] for claim in claims.values()} == {"cannot be judged"}  # from one seed


def test_abs_td3(monkeypatch, tmp_path):
    monkeypatch.setattr("orchestrator.papers.abs_td3.experiments.OFFLINE_SIZES", [5000, 10_000])
    change(monkeypatch, "abs-td3", quick=abs_td3.Size(1, 1, 1, 80, 1, 1))
    claims = finished("abs-td3", tmp_path, figures=7)
    assert claims["better-than-min"]["ours"] is not None
    compared = json.loads((tmp_path / "raw/seed-1/compare/trials.json").read_text())
    assert compared["status"] == "finished"
    assert len(pl.read_csv(tmp_path / "tables/compared.csv")) == 2 * 7
    assert len(pl.read_csv(tmp_path / "tables/online.csv")) == 2 * 30


def test_full_takes_the_papers_sizes_and_a_new_folder_each_time(monkeypatch, tmp_path):
    def experiments(lab, size):
        yield "sizes", pl.DataFrame({"value": size.honest_peers, "low": 1.0, "high": 1e6})

    claim = dataclasses.replace(allc.CLAIMS[0], rule=Within(), estimate=lambda tables: tables["sizes"])
    change(monkeypatch, "allc", experiments=experiments, claims=[claim], figures=lambda tables: [])
    monkeypatch.chdir(tmp_path)
    quick, full = reproduce("allc"), reproduce("allc", full=True)
    assert quick.folder != full.folder
    assert [made.tables["sizes"]["value"][0] for made in (quick, full)] == [2000, 10_000]
    assert (about(full.folder)["full"], full.claims["full"][0]) == (True, True)


@pytest.mark.parametrize(
    ("error", "status"),
    [(KeyboardInterrupt(), "interrupted"), (RunError("lost"), "failed"), (OSError(28, "full"), "failed")],
)
def test_a_broken_off_folder_says_so_and_keeps_its_tables(monkeypatch, tmp_path, error, status):
    def experiments(lab, size):
        yield "first", pl.DataFrame({"x": [1]})
        assert about(tmp_path)["status"] == "running"
        raise error

    change(monkeypatch, "allc", experiments=experiments)
    assert main(["reproduce", "allc", "--out", str(tmp_path)]) == 1
    assert about(tmp_path)["status"] == status
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["first.csv", "reproduction.json"]


def test_bad_input_writes_nothing(monkeypatch, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    for arguments, complaint in (
        (["pomdb"], "did you mean pomdp?"),
        (["allc", "--out", "."], "never overwritten"),
        (["allc", "--out", "notes.txt"], "never overwritten"),
        (["allc", "--out", "notes.txt/below"], "cannot write"),
        (["abs-td3"], 'pip install ".[learn]"'),
    ):
        assert main(["reproduce", *arguments]) == 2
        assert complaint in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
