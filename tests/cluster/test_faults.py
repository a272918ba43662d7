"""Runs over three hosts, of which one dies or two lose each other."""

import json
import time
from contextlib import contextmanager

import polars as pl
import pytest
import tomli_w

import orchestrator
from tests.helpers import REPEATABLE
from tests.hosts import eventually

pytestmark = pytest.mark.cluster

# It takes kernels that the rack has compiled.
ATTACK = {
    "network": {"peers": 50, "degree": 16, "jitter": 0.02, "loss": 0.02},
    "workload": {"transactions": 300, "rate": 20.0, "invalid": 5},
    "voting": {"round_time": 0.5},
    "tips": {"selector": "uniform"},
    "attacks": [{"strategy": "berserk-split", "share": 0.1}],
}
ENDLESS = ("--set", "workload.transactions=40000", "--set", "workload.rate=4")
WALL = ("--set", "clock=wall")


@pytest.fixture
def scenario(rack):
    path = rack.folder / "faults.toml"
    path.write_text(tomli_w.dumps(ATTACK))
    yield path
    rack.whole()


def table(rack, folder, name):
    return pl.read_csv(rack.folder / folder / f"{name}.csv")


def wait_for_mail(rack, process):
    """Until the workers' actors have lines to each other, which they open as the run begins."""

    def connected():
        assert process.poll() is None, process.communicate()
        lines = rack.workers[0].sudo(f"ss --tcp --processes --numeric dst {rack.workers[1].address}")
        return "HostActor" in lines

    eventually(connected, 300)


@contextmanager
def cut(first, second):
    first.sudo(
        f"""nft 'add table inet cut
        add chain inet cut in {{ type filter hook input priority 0; }}
        add chain inet cut out {{ type filter hook output priority 0; }}
        add rule inet cut in ip saddr {second.address} drop
        add rule inet cut out ip daddr {second.address} drop'"""
    )
    try:
        yield
    finally:
        first.sudo("nft delete table inet cut")


@pytest.mark.parametrize("bundled", [None, "partition"])
def test_three_hosts_write_the_same_bytes_as_one(rack, scenario, tmp_path, bundled):
    keys = {"tips.selector": "uniform"} if bundled else {}
    options = [f"--set={key}={value}" for key, value in keys.items()]
    done = rack.tanglebed("run", bundled or scenario, *options, "--out", tmp_path / "three", "--check")
    assert done.returncode == 0, done.stderr
    orchestrator.run(bundled or scenario, keys, actors=0, out=tmp_path / "one")
    for name in (*REPEATABLE, "faults"):
        assert (tmp_path / f"three/{name}.csv").read_bytes() == (tmp_path / f"one/{name}.csv").read_bytes()

    hosts = (
        table(rack, tmp_path / "three", "resources").group_by("host").agg(pl.col("peers").sum()).sort("host")
    )
    assert (hosts["peers"] / hosts["peers"].sum()).to_list() == [0.4, 0.4, 0.2]  # as their cores
    if bundled:  # Its halves saw opposite sides of double spends.
        assert table(rack, tmp_path / "three", "peers")["ledger_digest"].n_unique() == 1


def test_both_clocks_agree(rack, scenario):
    done = rack.tanglebed("run", scenario, *WALL, "--actors", 5, "--out", "wall")
    assert done.returncode == 0, done.stderr
    wall, virtual = table(rack, "wall", "summary"), orchestrator.run(scenario, actors=0).summary
    assert wall["verdict"][0] == virtual["verdict"][0] == "pass"
    for metric in ("confirm_p50_s", "confirm_p99_s"):
        print(metric, wall[metric][0], virtual[metric][0])
        assert wall[metric][0] == pytest.approx(virtual[metric][0], rel=0.05)
    assert table(rack, "wall", "faults").is_empty()


def test_a_wall_clock_run_outlives_a_partition_and_a_dead_host(rack, scenario):
    longer = ("--set", "workload.transactions=600")
    with rack.running("run", scenario, *WALL, *longer, "--actors", 5, "--out", "rough") as process:
        wait_for_mail(rack, process)
        began = time.monotonic()
        time.sleep(3)
        with cut(*rack.workers):
            cut_at = time.monotonic() - began
            time.sleep(6)
        healed_at = time.monotonic() - began
        time.sleep(5)
        rack.workers[1].power_off()
        died_at = time.monotonic() - began
        said, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors

    partition, crash = table(rack, "rough", "faults").iter_rows(named=True)
    assert (partition["kind"], partition["hosts"]) == ("partition", "pi-2 pi-3")
    assert (crash["kind"], crash["hosts"], crash["peers"]) == ("crash", "pi-3", 10)
    # The test knows the run's start only as well as it can poll over SSH.
    found = partition["start_s"], partition["end_s"], crash["start_s"]
    print(found, (cut_at, healed_at, died_at))
    assert found == pytest.approx((cut_at, healed_at, died_at), abs=2)
    assert "No mail passed between actors on pi-2 and pi-3" in said
    assert "The run lost 10 peers on pi-3" in said
    assert table(rack, "rough", "peers")["alive"].sum() == 40
    assert table(rack, "rough", "summary").select("verdict", "confirmed_rate").row(0) == ("pass", 1), said
    assert table(rack, "rough", "transactions")["issued_s"].max() > died_at + 5


def test_a_dead_host_stops_a_virtual_run_and_costs_a_sweep_nothing(rack, scenario):
    journal, seeds = rack.folder / "swept/journal.jsonl", 80
    with rack.running("run", scenario, *ENDLESS, "--out", "stopped") as run:
        wait_for_mail(rack, run)
        with rack.running("sweep", scenario, "--seeds", seeds, "--out", "swept") as sweep:
            eventually(lambda: journal.exists() and '"pi-2"' in journal.read_text(), 300)
            rack.workers[0].power_off()
            assert journal.read_text().count("\n") < seeds
            errors = run.communicate(timeout=120)[1]
            assert sweep.wait(timeout=300) == 0, sweep.communicate()
    assert run.returncode == 1
    assert "an actor on pi-2 died" in errors
    assert "Traceback" not in errors
    assert json.loads((rack.folder / "stopped/run.json").read_text())["status"] == "failed"
    orchestrator.sweep(scenario, seeds=seeds, actors=0, out=rack.folder / "swept here")
    assert table(rack, "swept", "runs").equals(table(rack, "swept here", "runs"))


def test_a_virtual_run_stops_when_two_hosts_lose_each_other_for_good(rack, scenario):
    with rack.running("run", scenario, *ENDLESS, "--out", "cut") as process:
        wait_for_mail(rack, process)
        assert {int(nice) for nice in rack.workers[0].sudo("ps -u tanglebed -o ni=").split()} == {0}
        with cut(*rack.workers):
            errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert "no mail from pi-" in errors
