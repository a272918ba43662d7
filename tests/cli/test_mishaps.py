"""A full disk, an unwritable folder, two commands in one folder, and a kill between any two writes."""

import contextlib
import itertools
import json
import os
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import orchestrator
from orchestrator import InputError, RunError
from orchestrator.results.tables import TABLES
from tests.helpers import COMMAND

SMALL = {
    "network": {"peers": 10},
    "workload": {"transactions": 400, "rate": 200.0},
    "tips": {"selector": "uniform"},
}


def run(out, **options):
    return orchestrator.run(SMALL, actors=0, out=out, **options)


def sweep(out, **options):
    return orchestrator.sweep(SMALL, seeds=8, actors=0, out=out, **options)


@pytest.fixture(autouse=True, scope="module")
def compiled():
    """Numba must not meet the mishaps while it saves kernels."""
    return sweep(None)


@contextlib.contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_run_whose_results_would_not_fit_never_starts(tmp_path):
    with files_of_at_most(20_000), pytest.raises(InputError, match=r"cannot write to .*too large"):
        run(tmp_path, progress=lambda *_: pytest.fail("it ran"))
    assert run(tmp_path).verdict == "pass"


@pytest.mark.cluster
def test_a_disk_that_fills_up_during_a_run_takes_its_results(tmp_path):
    script = """
    mount -t tmpfs -o size=2m none "$0" && cd "$0"
    "$@" --out run & until [ -e run/scenario.toml ]; do sleep 0.05; done
    ! cat /dev/zero > filler && [ ! -e run/summary.csv ] && wait $! && wc -l run/transactions.csv
    """
    command = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        script,
        tmp_path,
        *COMMAND,
        "run",
        "wall-clock",
        "--actors",
        "0",
    ]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "No space left" in ended.stderr
    assert "64 run/transactions.csv" in ended.stdout


def test_a_sweep_stopped_by_a_full_disk_resumes(tmp_path, compiled):
    with (
        files_of_at_most(3000),
        pytest.raises(RunError, match=r"too large. Mend that, and run the command again"),
    ):
        sweep(tmp_path)
    counts = []
    assert sweep(tmp_path, progress=lambda done, _: counts.append(done)).runs.equals(compiled.runs)
    assert counts[0] > 0


@pytest.mark.parametrize("command", [run, sweep])
def test_a_folder_that_cannot_be_made_is_named(tmp_path, command):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write to .*file/results: Not a directory"):
        command(tmp_path / "file/results")


@pytest.mark.parametrize(("command", "says"), [(run, "is in use"), (sweep, "another sweep is writing")])
def test_the_second_command_in_a_folder_is_turned_away(tmp_path, command, says):
    begun, refused = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(command, tmp_path, progress=lambda *_: (begun.set(), refused.wait(60)))
        assert begun.wait(60)
        with pytest.raises(InputError, match=says):
            command(tmp_path)
        refused.set()
        assert first.result().folder == tmp_path


def moments(command, folder, monkeypatch):
    """What a kill would leave: the files before and after each time that one is synced or renamed."""
    seen = []

    def watched(call):
        def note():
            seen.append({path.name: path.read_bytes() for path in folder.iterdir()})

        return lambda *arguments: (note(), call(*arguments), note())[1]

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", watched(os.fsync))
        patch.setattr(os, "replace", watched(os.replace))
        command(folder)
    return [files for files, _ in itertools.groupby(seen)]


def test_a_killed_run_has_whole_tables_and_a_summary_only_with_all_the_others(tmp_path, monkeypatch):
    *earlier, last = moments(run, tmp_path, monkeypatch)
    assert len(earlier) > 2 * len(TABLES)
    for files in earlier:
        tables = {name for name in files if name.endswith(".csv")}
        assert all(files[name] == last[name] for name in tables)
        assert "summary.csv" not in tables or len(tables) == len(TABLES)
        assert not files["run.json"] or json.loads(files["run.json"])["status"] == "running"


def test_a_sweep_resumes_from_every_moment(tmp_path, monkeypatch, compiled):
    for number, files in enumerate(moments(sweep, tmp_path / "whole", monkeypatch)):
        (folder := tmp_path / str(number)).mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        counts = []
        sweep(folder, progress=lambda done, _, counts=counts: counts.append(done))
        assert counts[0] == files["journal.jsonl"].count(b"\n")
        assert (folder / "runs.csv").read_bytes() == (tmp_path / "whole/runs.csv").read_bytes()
