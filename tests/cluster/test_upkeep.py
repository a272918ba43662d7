"""The cluster over time. The tests run in order, after all others, and the last wipes it."""

import stat

import pytest

from tests.cluster.rack import STRANGER, as_ray
from tests.cluster.test_traffic import connects
from tests.helpers import COMMAND
from tests.hosts import eventually

pytestmark = pytest.mark.cluster

SMALL = ["--set", "network.peers=10", "--set", "workload.transactions=20", "--set", "tips.selector=uniform"]
SMALL += ["--set", "attacks.0.start=0", "--set", "voting.max_rounds=5"]


def node_ids(rack):
    return {node["node_id"] for node in rack.nodes()}


def kernels(host):
    return host.sudo("find /var/cache/tanglebed/kernels -type f -printf '%p %T@\\n' | sort")


def test_a_second_run_changes_nothing(rack):
    before = node_ids(rack)
    assert "Set up 3 hosts, with 0 changes" in rack.provision().stdout
    assert node_ids(rack) == before


def test_the_hosts_have_this_machines_versions_and_no_torch(rack):
    here = set(rack.run(COMMAND[0], "-m", "pip", "list", "--format=freeze").stdout.split())
    there = set(as_ray(rack.workers[0], "pip list --format=freeze --disable-pip-version-check").split())
    assert there <= here
    names = {line.partition("==")[0] for line in there}
    assert {"tanglebed", "numba", "ray"} <= names
    assert not names & {"torch", "ansible-core", "pytest"}


def test_bad_settings_are_refused_before_anything_changes(rack):
    rack.write_inventory(ray_cores="many", ray_kernels="some", ray_environment={"RAY_AUTH_MODE": "disabled"})
    done = rack.provision()
    rack.write_inventory()
    assert done.returncode == 2
    for complaint in ("ray_cores is many", "ray_kernels is some", "cannot change RAY_AUTH_MODE"):
        assert complaint in done.stderr


def test_the_firewall_outlasts_debians_own(rack):
    for action in ("start", "reload", "stop"):
        assert "inet tanglebed" in rack.head.sudo(f"systemctl {action} nftables; nft list tables")


def test_a_power_cut_at_the_head_ends_a_run_and_the_cluster_comes_back(rack, tmp_path):
    before = node_ids(rack)
    long = ["run", *SMALL, "--set", "workload.transactions=20000", "--set", "clock=wall", "--actors", 3]
    with rack.running(*long, "--out", tmp_path / "cut", RAY_CLIENT_RECONNECT_GRACE_PERIOD="2") as process:
        eventually(lambda: process.poll() or "ray::HostActor" in rack.workers[0].sudo("ps -e -o cmd="))
        rack.head.sudo("nft delete table inet tanglebed")  # as a real power cut would
        rack.head.power_off()
        assert "lost the connection to the cluster's head" in process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert not list(rack.lab.folder.glob("ray/session_*")), "Ray started on the caller's machine"
    rack.workers[0].power_off()
    rack.whole()
    assert not node_ids(rack) & before
    assert not connects(STRANGER, rack.head.address, 6379)


def test_changed_code_is_refused_until_it_is_installed(rack, tmp_path):
    for copy in (rack.checkout, rack.folder / "installed"):
        with (copy / "orchestrator/errors.py").open("a") as file:
            file.write("EDITED = True\n")
    done = rack.tanglebed("run", *SMALL, "--out", tmp_path, PYTHONPATH=rack.checkout)
    assert done.returncode == 2
    assert "on pi-1, pi-2, pi-3, tanglebed's code differs" in done.stderr
    submit = ["ray", "submit", "--start", rack.cluster, rack.checkout / "run_attack.py", "--", "--help"]
    done = rack.run(*submit)
    assert done.returncode != 0
    assert "code differs from the cluster's" in done.stdout

    compiled = kernels(rack.head)
    said = rack.play("ray", "-vvv", "--diff")
    assert kernels(rack.head) == compiled != ""
    for host in rack.hosts:
        assert as_ray(host, "python -c 'from orchestrator.errors import EDITED; print(EDITED)'") == "True"
    assert rack.run(*submit).returncode == 0
    for secret in (rack.keys / "token", rack.keys / "key"):
        assert stat.S_IMODE(secret.stat().st_mode) == 0o600
        assert max(secret.read_text().splitlines(), key=len) not in said


def test_a_wipe_leaves_only_the_results(rack):
    as_ray(rack.head, "mkdir -p results && touch results/kept")
    rack.play("ray-wipe")
    assert sorted(path.name for path in rack.inventory.parent.iterdir()) == [rack.inventory.name]
    assert "kept" in rack.head.sudo("ls /var/lib/tanglebed/results")
    for host in rack.hosts:
        assert "tanglebed" not in host.sudo("find /etc /opt /var/cache -name 'tanglebed*'; nft list tables")
        assert "ray" not in host.sudo("ps -e -o cmd=")
        assert host.sudo("find /var/lib/tanglebed -name '*key*' -o -name '*token*'") == ""
