"""The whole trip, in each way: a scenario and a plug-in go up, and the results come home."""

import asyncio
import json
import shutil
import subprocess
import sys
from contextlib import closing, suppress

import polars as pl
import pytest

import orchestrator
from orchestrator.engine.gateway_node import NodeSettings, embedded_node, node_scenario
from tests.cluster.rack import CORES, NODE, as_ray
from tests.helpers import COMMAND, REPEATABLE

pytestmark = pytest.mark.cluster

SCENARIO = """
name = "trip"
network = { peers = 15, degree = 4, latency = 0.2 }
workload = { transactions = 60, double_spends = 2, split = 0.8 }
voting = { max_rounds = 25 }
tips = { selector = "newest.py:Newest" }
attacks = [{ strategy = "berserk-split", share = 0.2 }]
"""
PLUGIN = """
from nodes.tips.selector import Selector

class Newest(Selector):
    def choose(self, view, rng, count):
        return view.tips[-count:]
"""


@pytest.fixture(scope="module")
def study(rack):
    folder = rack.folder / "study"
    folder.mkdir(exist_ok=True)
    (folder / "trip.toml").write_text(SCENARIO)
    (folder / "newest.py").write_text(PLUGIN)
    shutil.copy(rack.checkout / "run_attack.py", folder)
    return folder


@pytest.fixture(scope="module")
def check(study, tmp_path_factory):
    """That a results folder is that of the study, run on all three hosts."""
    expected = orchestrator.run(study / "trip.toml", actors=0, out=tmp_path_factory.mktemp("here")).folder

    def check(folder):
        assert json.loads((folder / "run.json").read_text())["status"] == "finished"
        selecting = pl.read_csv(folder / "resources.csv").filter(pl.col("selections") > 0)
        assert set(selecting["host"]) == set(CORES)
        assert "berserk-split" in pl.read_csv(folder / "peers.csv")["role"]
        assert (folder / "newest.py").read_text() == PLUGIN
        for table in REPEATABLE:
            assert (folder / f"{table}.csv").read_bytes() == (expected / f"{table}.csv").read_bytes()

    return check


def succeeded(done):
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def refusal(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def test_the_inventory_sets_what_each_host_offers(rack):
    offers = {node["node_name"]: node["resources_total"] for node in rack.nodes()}
    assert {name: offer["CPU"] for name, offer in offers.items()} == CORES
    assert {offer["memory"] for offer in offers.values()} == {3000 * 2**20}


def test_address(rack, check):
    succeeded(rack.tanglebed("run", "study/trip.toml", "--out", "by-address"))
    check(rack.folder / "by-address")


def test_ray_submit(rack, check, tmp_path):
    """The caller has a token from another cluster, which the launcher must not put in the head's."""

    def ray(*arguments):
        return succeeded(rack.run("ray", *arguments, RAY_AUTH_TOKEN="0" * 64))

    ray("up", "--yes", rack.cluster)
    ray("rsync-up", rack.cluster, "study/", "study/")
    script = rack.checkout / "run_attack.py"
    ray("submit", "--start", rack.cluster, script, "--", "study/trip.toml", "--out", "results/submitted")
    ray("rsync-down", rack.cluster, "results/", tmp_path)
    check(tmp_path / "submitted")
    assert as_ray(rack.head, "cat .ray/auth_token") == (rack.keys / "token").read_text()


def submit_job(rack, **environment):
    where = ["--address", f"http://{rack.head.address}:8265", "--working-dir", "study"]
    job = ["python", "run_attack.py", "trip.toml", "--out", "results/job"]
    return rack.run("ray", "job", "submit", *where, "--", *job, **environment)


def test_ray_job_submit(rack, check, tmp_path):
    assert "Results: /var/lib/tanglebed/results/job" in succeeded(
        submit_job(rack, RAY_AUTH_TOKEN_PATH=rack.keys / "token")
    )
    succeeded(rack.run("ray", "up", "--yes", rack.cluster))
    succeeded(rack.run("ray", "rsync-down", rack.cluster, "results/", tmp_path))
    check(tmp_path / "job")


def test_a_sweep_at_a_plain_address(rack, study, tmp_path):
    grid = ["study/trip.toml", "--vary", "attacks.0.share=0,0.2", "--seeds", 8, "--out", "plain"]
    address = ["--address", f"ray://{rack.head.address}:10001"]
    succeeded(rack.run(*COMMAND, "sweep", *grid, *address, RAY_AUTH_TOKEN_PATH=rack.keys / "token"))
    assert set(pl.read_csv(rack.folder / "plain/timings.csv")["host"]) == set(CORES)
    orchestrator.sweep(study / "trip.toml", {"attacks.0.share": [0, 0.2]}, seeds=8, actors=0, out=tmp_path)
    assert (rack.folder / "plain/runs.csv").read_bytes() == (tmp_path / "runs.csv").read_bytes()


def test_trials_reach_a_node_from_the_submitters(rack):
    """The embedded node stands at the address that the inventory gives a Hornet node."""

    async def pour(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def trials():
        async with embedded_node(node_scenario(None, {}), NodeSettings(port=0, pow_score=5)) as node:

            async def forward(reader, writer):
                back, onward = await asyncio.open_connection("127.0.0.1", node.url.rpartition(":")[2])
                await asyncio.gather(pour(reader, onward), pour(back, writer))

            with closing(await asyncio.start_server(forward, NODE, 14265)):
                plan = ["--policies", "max", "--sizes", "2000,3000", "--repeats", 2, "--out", "trials"]
                url = f"http://{NODE}:14265"
                return await asyncio.to_thread(rack.tanglebed, "trials", "compare", "--node", url, *plan)

    succeeded(asyncio.run(trials()))
    table = pl.read_csv(rack.folder / "trials/trials.csv")
    assert set(table["host"]) == {host.name for host in rack.groups["submitters"]}
    assert table["included"].to_list() == table["blocks"].to_list() == [1] * 4


class TestRefusals:
    @pytest.fixture
    def trip(self, study, tmp_path):
        return ["run", study / "trip.toml", "--out", tmp_path / "out"]

    def test_a_wrong_token(self, rack, trip, tmp_path):
        (tmp_path / ".ray-cluster").mkdir()
        (tmp_path / ".ray-cluster/token").write_text("0" * 64)
        done = rack.run(*COMMAND, *trip, "--address", shutil.copy(rack.cluster, tmp_path))
        assert "token for ray://" in refusal(done, 1)

    def test_a_job_without_the_token(self, rack):
        url = f"http://{rack.head.address}:8265"
        for settings in ({"RAY_AUTH_MODE": "disabled"}, {"RAY_AUTH_TOKEN": "0" * 64}):
            done = rack.run("ray", "job", "submit", "--address", url, "--", "touch ~/uninvited", **settings)
            assert done.returncode != 0
            assert "token" in done.stdout + done.stderr
        assert "uninvited" not in as_ray(rack.head, "ls")

    def test_a_client_without_the_token(self, rack, trip):
        address = f"ray://{rack.head.address}:10001"
        done = rack.run(*COMMAND, *trip, "--address", address, RAY_AUTH_MODE="disabled")
        assert "is wrong or missing" in refusal(done, 1)

    def test_only_the_clusters_key_logs_in_and_only_to_the_head(self, rack):
        def logs_in(host, *key):
            return (
                subprocess.run([*host.ssh, "-l", "tanglebed", *key, "true"], capture_output=True).returncode
                == 0
            )

        key = ["-i", rack.keys / "key"]
        assert [logs_in(rack.head, *key), logs_in(rack.head), logs_in(rack.workers[0], *key)] == [
            True,
            False,
            False,
        ]

    def test_an_address_that_is_for_the_hosts(self, rack, trip):
        address = f"{rack.head.address}:6379"
        done = rack.run(*COMMAND, *trip, "--address", address, RAY_AUTH_TOKEN_PATH=rack.keys / "token")
        assert f"ray://{rack.head.address}:10001" in refusal(done, 2)

    def test_another_python(self, rack, trip):
        pretend = (
            "import sys, ray; from orchestrator.cli import main;"
            "ray._private.utils.compute_version_info = lambda: (ray.__version__, '3.99.0');"
            "sys.exit(main())"
        )
        done = rack.run(sys.executable, "-c", pretend, *trip, "--address", rack.cluster)
        assert "on Python 3.99.0. Provision it again" in refusal(done, 2)

    def test_a_module_that_one_host_lacks_and_another_has_changed(self, rack, trip, tmp_path):
        (tmp_path / "ours.py").write_text(PLUGIN)
        site = "$(echo /opt/tanglebed/venv/lib/*/site-packages)"
        for host, text in zip(rack.hosts, [PLUGIN, PLUGIN.replace("-count:", ":count")], strict=False):
            host.sudo(f"cat > {site}/ours.py <<END\n{text}END")
        path = f"{rack.environment['PYTHONPATH']}:{tmp_path}"
        said = refusal(rack.tanglebed(*trip, "--set", "tips.selector=ours:Newest", PYTHONPATH=path), 2)
        assert "pi-1" not in said
        assert "on pi-2, the plug-in module ours differs" in said
        assert "on pi-3, the plug-in module ours is missing" in said
