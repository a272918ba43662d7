"""The life of one private Tangle of real Hornet nodes. The tests run in order, and the last wipes it."""

import json
import re
import shutil
import socket
import stat
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import polars as pl
import pytest
import tomli_w
import trustme

from orchestrator.submission.endpoints import Endpoint
from tests import hosts
from tests.hornet.network import network
from tests.hornet.programs import ROLE
from tests.hornet.rest import Api, RestChecks
from tests.hosts import eventually, run

pytestmark = pytest.mark.hornet

MAIN_PID = "systemctl show --value --property=MainPID"


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hornet")
    with network(folder) as made:
        made.first_run = made.play("hornet", "-vvv", "--diff")
        yield made
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def file(net):
    submitted = net.submit(net.node(net.lab.hosts[1]))
    net.advances()
    return submitted


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def answers(api):
    try:
        return api.request("info")[0] == 200
    except OSError:
        return False


def cut_the_power(net):
    last = net.advances()
    for host in net.lab.hosts:
        host.power_off()
    hosts.boot(net.lab.hosts)
    net.advances(beyond=last + 2)


def test_one_run_gives_three_healthy_nodes(net):
    infos = [net.api(host).get("info") for host in net.lab.hosts]
    assert [(info["name"], info["status"]["isHealthy"]) for info in infos] == [("HORNET", True)] * 3
    net.advances()
    assert net.play("hornet-status").count("msg: healthy; milestone") == 3


def test_a_file_comes_back_from_another_node(net, file):
    assert net.serves(net.node(net.lab.hosts[2]), file)


@pytest.mark.usefixtures("sdk")
def test_iota_sdk_gets_in_through_a_tunnel(net, file):
    host = net.lab.hosts[2]
    tunnel = Endpoint("http://127.0.0.1:14265", net.api(host).endpoint.token)
    listing = net.folder / "tunnel.toml"
    listing.write_text(tomli_w.dumps({"nodes": [{"url": tunnel.url, "token": tunnel.token}]}))
    with running(*host.ssh, "-N", "-L", "14265:127.0.0.1:14265"):
        eventually(lambda: answers(Api(tunnel)))
        theirs = net.submit(listing, "--client", "sdk", size=12_000)
        assert net.serves(listing, file, "--client", "sdk")
    net.advances()
    assert net.serves(net.node(net.lab.hosts[0]), theirs)


def test_trials_take_the_endpoints_file(net, tmp_path):
    plan = ["--policies", "max,planned", "--sizes", "2000,12000", "--repeats", 1]
    net.tanglebed("trials", "compare", "--node", net.endpoints, *plan, "--out", tmp_path / "out")
    table = pl.read_csv(tmp_path / "out/trials.csv")
    assert table["score"].to_list() == [55] * 4
    assert table["included"].to_list() == table["blocks"].to_list()


class TestHornet(RestChecks):
    @pytest.fixture
    def api(self, net):
        return net.api(net.lab.hosts[1])


def test_a_post_needs_that_nodes_token(net):
    api, other = map(net.api, net.lab.hosts[:2])
    block = api.mined(b"uninvited")
    for token, refusal in [(None, 400), (other.endpoint.token, 401)]:
        for route in ("blocks", "blocks?then=/health"):
            status, reply = Api(replace(api.endpoint, token=token)).request(route, bytes(block))
            assert (status, b"jwt" in reply) == (refusal, True)
    assert api.request(f"blocks/0x{block.id.hex()}")[0] == 404
    assert api.request("blocks", bytes(block))[0] == 201


def test_only_the_clients_routes_leave_the_host(net):
    host = net.lab.hosts[0]
    assert net.api(host).request("peers")[0] == 403
    assert net.api(host).request("control/database/prune", b"{}", "application/json")[0] == 403
    # The last is gossip, which is for peers alone.
    for port, failure in [(14265, ConnectionError), (9029, ConnectionError), (15600, TimeoutError)]:
        with pytest.raises(failure):
            socket.create_connection((host.address, port), timeout=2)


def test_the_services_are_unprivileged_and_name_no_public_host(net):
    host = net.lab.hosts[0]
    for service in ("hornet", "hornet-coordinator", "hornet-journal", "hornet-https"):
        status = " ".join(host.sudo(f"cat /proc/$({MAIN_PID} {service})/status").split())
        assert "Uid: 0 " not in status
        assert "NoNewPrivs: 1" in status
    in_force = host.sudo("journalctl --unit=hornet --output=cat").lower()
    assert '"checkforupdates": false' in in_force
    assert set(re.findall(r"(?:https?://|/dns/)([\w.-]+)", in_force)) <= {"localhost", "127.0.0.1"}


def test_a_setting_is_for_its_service_alone(net):
    listing = net.lab.hosts[0].sudo(
        "cd /etc/hornet; stat -c '%n %U:%G %a' config.json nginx.conf; find . -type d"
    )
    assert listing.splitlines() == ["config.json root:hornet 640", "nginx.conf root:hornet-https 640", "."]


def test_secrets_stay_out_of_the_output_and_out_of_git(net):
    files = [
        *net.keys.rglob("*.key"),
        *net.keys.rglob("token"),
        net.keys / "salt",
        net.keys / "coordinator.env",
    ]
    secrets = [max(re.findall(r"[\w+/-]{40,}", path.read_text()), key=len) for path in files]
    assert len(secrets) == 13
    assert [secret for secret in secrets if secret in net.first_run] == []
    assert {stat.S_IMODE(path.stat().st_mode) for path in [*files, net.endpoints]} == {0o600}
    private = ["inventory/endpoints.toml", "inventory/.hornet-network/salt"]
    assert run("git", "check-ignore", *private, cwd=ROLE.parents[2]).split() == private


@pytest.mark.parametrize(("number", "service"), [(2, "hornet"), (0, "hornet-coordinator"), (0, "hornet")])
def test_the_network_recovers_from_sigkill(net, file, number, service):
    host, last = net.lab.hosts[number], net.advances()
    killed = host.sudo(f"pid=$({MAIN_PID} {service}); [ $pid != 0 ]; kill -KILL $pid; echo $pid")
    eventually(lambda: host.sudo(f"{MAIN_PID} {service}") not in ("0", killed))
    net.advances(beyond=last + 2)
    assert net.serves(net.node(host), file)


def test_a_coordinator_killed_in_mid_milestone_waits_for_every_peer(net):
    first, _, away = net.lab.hosts
    away.sudo("systemctl stop hornet")
    eventually(lambda: "no contact" in first.sudo("python3 -B /usr/local/lib/hornet/status.py || true"))
    first.sudo(
        f"pid=$({MAIN_PID} hornet-coordinator); [ $pid != 0 ]; kill -STOP $pid; "
        "rm -f /var/lib/hornet/coordinator.state; kill -KILL $pid"
    )
    log = "journalctl --unit=hornet-coordinator --output=cat"
    eventually(lambda: f"waiting to hear from {away.name}" in first.sudo(f"{log} --lines=1"))
    stalled = net.milestone(first)
    away.sudo("systemctl start hornet")
    net.advances(beyond=stalled)
    assert f"anew, at milestone {stalled}" in first.sudo(log)


def test_a_link_without_gossip_is_remade(net):
    first, second, _ = net.lab.hosts
    peer = json.loads(second.sudo("cat /etc/hornet/peering.json"))["peers"][0]["multiAddress"].split("/")[-1]
    drop = f"node.request('peers/{peer}', method='DELETE')"
    second.sudo(f'cd /usr/local/lib/hornet; python3 -B -c "import node; {drop}"')
    assert f"in contact with {first.name}" in second.sudo("python3 -B /usr/local/lib/hornet/status.py 60")


def test_the_ledger_survives_a_power_cut_on_all_hosts(net, file):
    cut_the_power(net)
    assert net.serves(net.node(net.lab.hosts[2]), file)


def test_a_second_run_changes_nothing(net):
    before = [host.sudo(f"{MAIN_PID} hornet") for host in net.lab.hosts]
    status, said = net.provision(net.inventory)
    assert status == 0, said
    assert "Set up 3 hosts, with 0 changes." in said
    assert "Write the endpoints file" in said
    assert [host.sudo(f"{MAIN_PID} hornet") for host in net.lab.hosts] == before


def test_one_host_gets_a_plain_message(net, tmp_path):
    status, said = net.provision(
        net.lab.write_inventory(tmp_path / "one.json", {"hornet": net.lab.hosts[:1]})
    )
    assert status == 2
    assert "needs at least two hosts" in said


def test_hosts_of_another_network_are_left_alone(net, tmp_path):
    inventory = net.lab.write_inventory(tmp_path / "other.json", {"hornet": net.lab.hosts}, **net.variables)
    status, said = net.provision(inventory)
    assert status == 2
    assert "belongs to a network whose keys are not in" in said
    assert list(tmp_path.iterdir()) == [inventory]


def test_what_would_not_work_is_refused_before_anything_changes(net):
    (new,) = net.add_hosts(1)
    new.sudo("""
        mkdir /opt/odd; cd /opt/odd
        echo 'import time; real = time.time; time.time = lambda: real() - 3600' > sitecustomize.py
        printf '#!/bin/sh\\nPYTHONPATH=/opt/odd exec setarch linux32 python3 "$@"' > python; chmod +x python
    """)
    settings = {
        "pi-2": {"hornet_data_dir": "/srv/elsewhere", "hornet_milestone_seconds": 0.5},
        "pi-3": {"hornet_pow_score": 56, "hornet_binary": "missing", "hornet_min_memory_mb": 10**9},
        "pi-4": {
            "ansible_python_interpreter": "/opt/odd/python",
            "hornet_data_dir": "/opt/odd",
            "hornet_min_free_mb": 10**12,
        },
    }
    folder = net.inventory.with_name("host_vars")
    folder.mkdir()
    for name, variables in settings.items():
        (folder / f"{name}.json").write_text(json.dumps(variables))
    try:
        said = net.play(succeeds=False)
    finally:
        shutil.rmtree(folder)
    for fault in [
        "needs a 64-bit system",
        "MB of memory, and a node needs",
        "MB free, and a node needs",
        "The host's clock is 3",
        "its data is not in /srv/elsewhere",
        "hornet_milestone_seconds is 0.5. Allowed:",
        "made with hornet_pow_score = 55",
        "hornet_binary is missing",
        "/opt/odd holds files",
    ]:
        assert fault in said
    assert set(re.findall(r"changed=(\d+)", said)) == {"0"}


def test_a_fourth_host_gets_the_ledger(net, file):
    net.play()
    assert net.serves(net.node(net.lab.hosts[3]), file)


def test_a_power_cut_keeps_what_came_before_and_after_a_checkpoint(net, file):
    first = net.lab.hosts[0]
    before = int(first.sudo("ls /var/lib/hornet/checkpoints"))
    first.sudo("systemctl start hornet-checkpoint.service")
    assert int(first.sudo("ls /var/lib/hornet/checkpoints")) > before > 1
    net.advances()
    later = net.submit(net.node(first))
    cut_the_power(net)
    assert net.serves(net.node(first), file)
    assert net.serves(net.node(net.lab.hosts[3]), later)


def test_the_arm64_build_starts_under_qemu(net, tmp_path):
    build = {
        "ansible.builtin.include_role": {"name": str(ROLE), "tasks_from": "build"},
        "vars": {"hornet_program": "{{ hornet_programs[0] }}"},
    }
    (tmp_path / "build.yml").write_text(
        json.dumps([{"hosts": "pi-1", "gather_facts": False, "tasks": [build]}])
    )
    net.play(tmp_path / "build", "-e", "hornet_arch=arm64")
    (program,) = (net.folder / "cache/arm64").iterdir()

    host = net.lab.hosts[1]
    (tmp_path / "config.json").write_text(host.sudo("cat /etc/hornet/config.json"))
    (tmp_path / "peering.json").write_text('{"peers": []}')
    (tmp_path / "p2pstore").mkdir()
    shutil.copy(net.keys / "nodes" / host.name / "identity.key", tmp_path / "p2pstore")
    api = Api(Endpoint("http://127.0.0.1:14265", net.api(host).endpoint.token))
    snapshot = f"--snapshots.fullPath={net.keys / 'genesis.bin'}"
    with running("qemu-aarch64", program, "--config=config.json", snapshot, cwd=tmp_path) as node:
        eventually(lambda: node.poll() is not None or answers(api))
        assert api.get("info")["protocol"]["networkName"] == "tanglebed"


def test_a_failed_build_names_the_way_out(net):
    said = net.play("hornet", "-e", "hornet_version=v2.999.0", succeeds=False)
    assert "Could not build github.com/iotaledger/hornet/v2@v2.999.0" in said
    assert "set hornet_binary" in said


def test_stop_keeps_the_data_and_the_next_run_may_bring_a_certificate(net, file):
    net.play("hornet-stop")
    assert {
        host.sudo(f"{MAIN_PID} hornet; systemctl is-enabled hornet || true") for host in net.lab.hosts
    } == {"0\ndisabled"}
    authority, folder = trustme.CA(), net.inventory.parent
    issued = authority.issue_cert(*(host.address for host in net.lab.hosts))
    authority.cert_pem.write_to_path(folder / "own-ca.pem")
    issued.cert_chain_pems[0].write_to_path(folder / "own.pem")
    issued.private_key_pem.write_to_path(folder / "own.key")
    net.write_inventory(
        hornet_tls_ca="own-ca.pem",
        hornet_tls_certificate="own.pem",
        hornet_tls_key="own.key",
        hornet_https_port=443,
    )
    net.play()
    assert net.api(net.lab.hosts[0]).endpoint.ca == authority.cert_pem.bytes().decode()
    assert net.serves(net.node(net.lab.hosts[1]), file)


def test_a_wiped_host_rejoins_a_network_that_has_pruned(net):
    first, last = net.lab.hosts[0], net.lab.hosts[-1]
    net.play("hornet-wipe", "--limit", last.name, "-e", "hornet_confirm=wipe")
    eventually(lambda: net.milestone(first) > 110)
    prune = "import node; node.ask('control/database/prune', {'index': 60})"
    first.sudo(f'cd /usr/local/lib/hornet; python3 -B -c "{prune}"')
    net.play()
    assert net.api(last).get("info")["status"]["pruningIndex"] > 60
    net.advances()


def test_wipe_asks_and_then_leaves_nothing(net):
    assert "Nothing was deleted" in net.play("hornet-wipe", succeeds=False)
    net.advances()
    net.play("hornet-wipe", "-e", "hornet_confirm=wipe")
    assert {
        host.sudo("find /etc /usr/local /var/lib -maxdepth 4 -name 'hornet*'") for host in net.lab.hosts
    } == {""}
    assert not net.keys.exists()
    assert not net.endpoints.exists()
