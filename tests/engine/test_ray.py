"""Real actors on a private Ray."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time

import psutil
import pytest

import orchestrator
from orchestrator.engine.cluster import ray_session
from tests.helpers import COMMAND, REPEATABLE

ROUGH = {
    "network": {"peers": 6, "degree": 2, "jitter": 0.05, "loss": 0.1},
    "workload": {"transactions": 30, "rate": 20.0, "invalid": 2, "double_spends": 2},
    "voting": {"max_rounds": 20},
    "attacks": [{"strategy": "berserk-median", "share": 0.3, "start": 1.0}],
}
PLUGIN = """
from nodes.tips.selector import Selector

class Newest(Selector):
    def choose(self, view, rng, count):
        if view.now > 5:
            raise KeyError("too late")
        return view.tips[-count:]
"""


def working_actors(process):
    """Those that have a line open to another."""
    ends = {}
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "HostActor" in "".join(child.cmdline()):
                ends |= {(line.laddr, line.raddr): child for line in child.net_connections() if line.raddr}
    return list({child for (near, far), child in ends.items() if (far, near) in ends})


class TestOnOneCluster:
    @pytest.fixture(autouse=True, scope="class")
    @classmethod
    def cluster(cls):
        with ray_session(None):
            yield

    def test_every_placement_writes_the_same_bytes(self, tmp_path):
        written = {}
        for actors, count in [(0, 1), (1, 1), (3, 3), ("peers", 6)]:
            results = orchestrator.run(ROUGH, out=tmp_path / str(actors), actors=actors)
            assert results.resources["pid"].n_unique() == count
            assert (os.getpid() in results.resources["pid"]) == (actors == 0)
            written[actors] = [(results.folder / f"{table}.csv").read_bytes() for table in REPEATABLE]
        assert written[0] == written[1] == written[3] == written["peers"]

    def test_twelve_actors_confirm_every_valid_transaction_in_real_time(self):
        results = orchestrator.run("wall-clock")
        assert results.resources["pid"].n_unique() == 12
        assert results.peers["role"].to_list().count("berserk-split") == 2
        assert results.metrics["confirmed_rate"] == 1
        assert results.transactions["last_confirmed_s"].max() % 0.5 > 0  # real times, not the schedule's

    def test_a_wall_clock_run_goes_on_without_an_actor_that_is_killed(self):
        def kill_one(rounds, total):
            if rounds >= 4 and not killed:
                killed.append(working_actors(psutil.Process())[0])
                assert killed[0].nice() == os.nice(0)
                killed[0].kill()

        killed, keys = [], {"attacks": [], "network.degree": 8, "voting.round_time": 0.25}
        results = orchestrator.run("wall-clock", keys, actors=3, progress=kill_one)
        assert results.resources.drop_nulls("lost_s")["pid"].to_list() == [killed[0].pid]
        assert results.faults["peers"].to_list() == [4]
        assert (results.peers["alive"].sum(), results.metrics["confirmed_rate"]) == (8, 1)
        assert len(results.transactions) < 63

    def test_a_plugin_reaches_the_actors_and_its_error_comes_back(self, tmp_path):
        (tmp_path / "newest.py").write_text(PLUGIN)
        keys = {"tips.selector": f"{tmp_path}/newest.py:Newest", "workload.transactions": 200}
        with pytest.raises(orchestrator.RunError, match=r"newest\.py:Newest, line 7: KeyError: 'too late'"):
            orchestrator.run(ROUGH, keys, actors=2, out=tmp_path / "run")
        assert json.loads((tmp_path / "run/run.json").read_text())["status"] == "failed"

    def test_a_sweep_equals_one_without_ray_and_outlives_a_run_that_kills_its_worker(self, tmp_path):
        vary = {"voting.protocol": ["allc", "fpc"]}
        here, there = (orchestrator.sweep(ROUGH, vary, seeds=6, actors=actors) for actors in (0, None))
        assert here.runs.equals(there.runs)
        (tmp_path / "fatal.py").write_text(PLUGIN.replace("view.now > 5", "__import__('os')._exit(1)"))
        mixed = orchestrator.sweep(
            ROUGH, {"tips.selector": [f"{tmp_path}/fatal.py:Newest", "uniform"]}, seeds=1
        )
        assert mixed.runs["verdict"].is_null().to_list() == [True, False]
        assert "process died" in mixed.errors[0]


@contextlib.contextmanager
def long_run(folder):
    """A run whose actors are at work, with those actors and everything else that it started."""
    keys = ["--set", "workload.transactions=200000", "--set", "network.peers=10"]
    process = psutil.Popen(
        [*COMMAND, "run", *keys, "--actors", "2", "--out", folder],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        deadline, working = time.monotonic() + 200, []
        while len(working) < 2:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)
            family = process.children(recursive=True)
            working = working_actors(process)
        yield process, working, family
    finally:
        if process.poll() is None:
            process.kill()


def survivors(processes):
    alive = psutil.wait_procs(processes, timeout=5)[1]
    return [process.cmdline() for process in alive if process.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("event", "says", "status"),
    [("ctrl-c", "interrupted", "interrupted"), ("kill", "died: its process", "failed")],
)
def test_a_run_that_is_cut_short_says_so_and_leaves_nothing_behind(tmp_path, event, says, status):
    with long_run(tmp_path) as (process, actors, family):
        if event == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            actors[0].kill()
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert says in errors.splitlines()[-1]
    assert "Traceback" not in errors
    assert survivors(family) == []
    assert json.loads((tmp_path / "run.json").read_text())["status"] == status
    assert not list(tmp_path.glob("*.csv"))


@pytest.mark.cluster
def test_a_private_ray_touches_only_loopback(tmp_path):
    """In a namespace with a LAN address and a default route, which leads to a dead end inside it."""
    network = (
        "ip link set lo up && ip link add lan type veth peer name dead-end && ip link set lan up && "
        'ip addr add 192.0.2.2/24 dev lan && ip route add default via 192.0.2.1 && exec "$@"'
    )
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=bind,connect,sendto,sendmsg,sendmmsg",
        "-o",
        tmp_path / "trace",
    ]
    run = [*COMMAND, "run", "--check", "--out", tmp_path / "run"]
    subprocess.run(["unshare", "--net", "sh", "-c", network, "sh", *trace, *run], check=True, timeout=300)
    addresses = set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', (tmp_path / "trace").read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
