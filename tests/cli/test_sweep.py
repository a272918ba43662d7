import json
import subprocess
import time

import polars as pl
import pytest
from scipy import stats

import orchestrator
from orchestrator.cli import main
from tests.helpers import COMMAND, run

SWEEP = ["sweep", "fpc", "--set", "network.peers=60", "--vary", "attacks.0.share=0,0.25", "--actors", "0"]
FRAGILE = """
from nodes.voting.fpc import Fpc

class Fragile(Fpc):
    def decide(self, poll):
        assert self.context.setup.seed != 2, "unlucky"
        super().decide(poll)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_row_is_the_summary_of_that_run():
    assert main([*SWEEP, "--vary", "voting.protocol=fpc,majority", "--seeds", "2", "--out", "grid"]) == 0
    runs = pl.read_csv("grid/runs.csv")
    assert runs.columns[:4] == ["attacks.0.share", "voting.protocol", "name", "seed"]
    assert len(runs) == len(pl.read_csv("grid/timings.csv")) == 8
    for row in runs.iter_rows(named=True):
        keys = {key: row[key] for key in ("attacks.0.share", "voting.protocol", "seed")}
        metrics = run("fpc", network__peers=60, **keys).metrics
        assert {name: row[name] for name in metrics} == pytest.approx(metrics)


def test_the_intervals_are_students_and_wilsons():
    results = orchestrator.sweep(
        "fpc", {"attacks.0.share": [0, 0.25]}, {"network.peers": 60}, seeds=30, actors=0
    )
    row, runs = results.aggregate.row(1, named=True), results.runs.tail(30)
    rounds = stats.ttest_1samp(runs["rounds"], 0).confidence_interval()
    assert (row["runs"], row["rounds"], row["rounds_low"], row["rounds_high"]) == pytest.approx(
        (30, runs["rounds"].mean(), *rounds)
    )
    for verdict in ("forked", "stalled"):
        count = (runs["verdict"] == verdict).sum()
        wilson = stats.binomtest(count, 30).proportion_ci(method="wilson")
        assert 0 < count < 30
        assert [row[f"{verdict}_rate{end}"] for end in ("", "_low", "_high")] == pytest.approx(
            [count / 30, *wilson]
        )
    assert results.aggregate["forked_rate_high"][0] == pytest.approx(0.1135, abs=1e-4)


def test_one_seed_gives_means_without_intervals():
    row = orchestrator.sweep("fpc", seeds=1, actors=0).aggregate.row(0, named=True)
    assert (row["confirmed_rate"], row["confirmed_rate_low"]) == (1, None)


def test_a_killed_sweep_resumes_to_the_same_tables(tmp_path):
    arguments, journal = [*SWEEP, "--seeds", "75"], tmp_path / "killed/journal.jsonl"
    with subprocess.Popen([*COMMAND, *arguments, "--out", "killed"]) as process:
        while not journal.exists() or journal.read_bytes().count(b"\n") < 20:
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "killed/runs.csv").exists()
    kept = journal.read_bytes()
    journal.write_bytes(kept + b'{"run": 14')  # as if the kill had come in the middle of a line
    assert main([*arguments, "--out", "killed"]) == main([*arguments, "--out", "whole"]) == 0
    assert journal.read_bytes().startswith(kept)
    assert journal.read_bytes().count(b"}\n") == 150
    for name in ("runs.csv", "aggregate.csv"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_the_same_command_finds_its_folder_again(tmp_path):
    assert main(SWEEP) == main(SWEEP) == 0
    (folder,) = (tmp_path / "results").iterdir()
    assert (folder / "journal.jsonl").read_bytes().count(b"\n") == 20


def test_a_failed_run_loses_no_other_and_an_edited_plugin_makes_another_sweep(tmp_path, capsys):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    arguments = [*SWEEP, "--set", "voting.protocol=fragile.py:Fragile", "--seeds", "3", "--out", "grid"]
    assert main(arguments) == 1
    assert "fragile.py:Fragile, line 6: AssertionError: unlucky" in capsys.readouterr().err
    assert pl.read_csv("grid/runs.csv")["error"].is_null().to_list() == [True, False, True] * 2
    assert pl.read_csv("grid/aggregate.csv").select("runs", "failed").rows() == [(2, 1)] * 2
    assert json.loads((tmp_path / "grid/sweep.json").read_text())["failed"] == 2
    (tmp_path / "fragile.py").write_text(FRAGILE.replace("!= 2", "!= 9"))
    assert main(arguments) == 2
    assert "holds a different sweep" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--vary", "voting.protocol=fpc,fcp"], "did you mean fpc?"),
        (["--vary", "voting.allc.quorum=5,9"], "no run uses it"),
        (["--vary", "workload.split=0.6,0.7"], "no effect"),
        (["--vary", "network.peers=5,9"], "both set and varied"),
        (["--vary", "network.loss=0.1,0.1"], "none twice"),
        (["--vary", "seed=1,2"], "seeds"),
        (["--seeds", "0"], "from 1"),
        (["--seeds", "9000000"], "too many"),
    ],
)
def test_every_combination_is_checked_before_any_runs(tmp_path, capsys, arguments, says):
    assert main([*SWEEP, *arguments]) == 2
    assert says in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_key_need_matter_in_only_some_runs():
    assert (
        main([*SWEEP, "--vary", "workload.double_spends=0,1", "--set", "workload.split=0.7", "--seeds", "1"])
        == 0
    )


def test_a_key_that_has_no_effect_on_a_run_leaves_it_alone():
    scenario = {"network": {"peers": 10}, "workload": {"transactions": 100}}
    runs = orchestrator.sweep(
        scenario, {"voting.protocol": ["none", "allc"], "workload.like_share": [1.0, 0.9]}, seeds=1, actors=0
    ).runs
    assert runs.drop("workload.like_share").is_duplicated().to_list() == [True, True, False, False]


def test_an_edit_anywhere_in_a_plugins_package_makes_another_sweep(tmp_path, monkeypatch):
    (package := tmp_path / "lab_tips").mkdir()
    (package / "__init__.py").write_text("from nodes.tips.uniform import Uniform\nclass Mine(Uniform): ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    keys = {"tips.selector": "lab_tips:Mine", "network.peers": 5, "workload.transactions": 5}
    orchestrator.sweep({}, {}, keys, seeds=1, actors=0, out=tmp_path / "out")
    (package / "helper.py").write_text("BIAS = 2\n")
    with pytest.raises(orchestrator.InputError, match="holds a different sweep"):
        orchestrator.sweep({}, {}, keys, seeds=1, actors=0, out=tmp_path / "out")
