import json
import subprocess
import sys

import polars as pl
import pytest

from orchestrator.cli import main
from orchestrator.results.tables import TABLES
from tests.helpers import REPEATABLE

SMALL = [
    "--actors",
    "0",
    "--set",
    "network.peers=20",
    "--set",
    "workload.transactions=50",
    "--set",
    "attacks.0.start=0.5",
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_writes_every_file_and_says_where(tmp_path, capsys):
    assert main(["run", *SMALL, "--check"]) == 0
    (folder,) = (tmp_path / "results").iterdir()
    printed = capsys.readouterr().out
    assert "Passed: 16 honest peers confirmed every honest, valid transaction" in printed
    assert f"results/{folder.name}" in printed
    files = {f"{table}.csv" for table in (*REPEATABLE, "faults", "resources")} | {"scenario.toml", "run.json"}
    assert {path.name for path in folder.iterdir()} == files
    about = json.loads((folder / "run.json").read_text())
    assert (about["format"], about["status"]) == (1, "finished")


@pytest.mark.parametrize("links", [*(f"{table}.csv" for table in TABLES), "run.json", "scenario.toml"])
def test_the_saved_scenario_reruns_it_without_the_original_inputs(tmp_path, links):
    (tmp_path / links).write_text("".join(f"{peer},{(peer + 1) % 20}\n" for peer in range(20)))
    assert main(["run", *SMALL, "--set", f"network.topology={links}", "--out", "first"]) == 0
    (tmp_path / links).unlink()
    assert main(["run", "first/scenario.toml", "--actors", "0", "--out", "again"]) == 0
    for name in (*(f"{table}.csv" for table in REPEATABLE), "scenario.toml"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "again" / name).read_bytes()


def test_check_fails_a_forked_run(capsys):
    assert main(["run", "allc-fork", "--actors", "0", "--check"]) == 3
    assert "double spends were confirmed on both sides" in capsys.readouterr().out


def test_a_run_is_never_overwritten(tmp_path, capsys):
    assert main(["run", *SMALL, "--out", "taken"]) == 0
    before = {path: path.read_bytes() for path in (tmp_path / "taken").iterdir()}
    assert main(["run", *SMALL, "--set", "seed=2", "--out", "taken"]) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in (tmp_path / "taken").iterdir()} == before


def test_a_name_stays_text(tmp_path):
    assert main(["run", *SMALL, "--set", "name==1+1/../.."]) == 0
    (folder,) = (tmp_path / "results").iterdir()
    assert pl.read_csv(folder / "summary.csv")["name"][0] == "'=1+1/../.."


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["run", "defualt"], "did you mean default?"),
        (["run", "--set", "seed"], "expected KEY=VALUE"),
        (["run", "--set", "network.peers=many"], "default.toml: network.peers (overridden)"),
        (["run", "--actors", "some"], "or peers"),
        (["run", "--actors", "0", "--address", "127.0.0.1:1"], "no effect"),
        (["run", "--set", "network.peers=100000", "--set", "workload.transactions=9000000"], "need about"),
        (["run", "--set", "workload.rate=1e-9"], "Allowed: 1,000,000"),
        (["run", "--set", "voting.max_rounds=2000000"], "voting.max_rounds"),
        *(
            (
                [
                    "run",
                    name,
                    "--set",
                    "workload.transactions=100000",
                    "--set",
                    f"attacks.0.{name}.power=1000",
                ],
                "it would add",
            )
            for name in ("flood", "blowball")
        ),
        (["run", "--speed", "9"], "--speed"),
        (["scenarios", "nothing"], "no such bundled scenario"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(tmp_path, capsys, arguments, says):
    assert main(arguments) == 2
    assert says in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_printed_scenario_runs(tmp_path, capsys):
    assert main(["scenarios"]) == 0
    assert "wall-clock" in capsys.readouterr().out
    main(["scenarios", "fpc"])
    (tmp_path / "mine.toml").write_text(capsys.readouterr().out)
    assert main(["run", "mine.toml", "--actors", "0", "--check"]) == 0


@pytest.mark.parametrize(
    ("arguments", "status"), [(["--set", "network.pears=3"], 2), (["fpc", "--actors", "0"], 0)]
)
def test_run_attack_does_not_import_ray_when_it_needs_none(tmp_path, request, arguments, status):
    script = request.config.rootpath / "run_attack.py"
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", script, *arguments], capture_output=True, text=True
    )
    assert ended.returncode == status
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "numpy" in imported
    assert "ray" not in imported


def test_an_attack_that_comes_too_late_is_pointed_out(tmp_path, capsys):
    assert main(["run", "allc-fork", "--actors", "0", "--set", "attacks.0.start=90", "--out", "late"]) == 0
    assert "ended before 200 of the attackers had begun" in capsys.readouterr().out
    assert pl.read_csv(tmp_path / "late/summary.csv")["attackers"][0] == 0
