"""A Ray cluster on test hosts, driven as a user would drive it from the control machine."""

import json
import os
import platform
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

from tests import hosts
from tests.cluster.kernels import lend_kernels
from tests.helpers import COMMAND
from tests.hosts import SUBNET, eventually, run

ROOT = Path(__file__).parents[2]
CHECKOUT = (
    "nodes",
    "orchestrator",
    "playbooks",
    "ansible.cfg",
    "pyproject.toml",
    "README.md",
    "run_attack.py",
)
WHEELS = hosts.CACHE / "wheels"
CONTROL = f"{SUBNET}.1"
# Further addresses of the control machine, which play other machines on the LAN.
NODE, RESOLVER, STRANGER = (f"{SUBNET}.{number}" for number in (50, 53, 99))
CORES = {"pi-1": 2, "pi-2": 2, "pi-3": 1}
# Each host would take minutes to compile everything. Whatever else a test runs is compiled when it runs.
KERNELS = [
    {
        "network": {"loss": 0.02},
        "tips": {"selector": "uniform"},
        "attacks": [{"strategy": "berserk-split", "share": 0.2}],
    },
    {"tips": {"selector": "orchestrator.engine.rehearsal:Understudy"}},  # what any plug-in selector calls
]
# Notes where services send packets, ahead of the playbook's firewall. The route is a dead end, but without
# one an attempt to get out would not show.
_WATCH = f"""
ip route replace default via {CONTROL}
echo nameserver {RESOLVER} > /etc/resolv.conf
nft --file - <<END
table inet watch {{
    set v4 {{ type ipv4_addr; flags dynamic; }}
    set v6 {{ type ipv6_addr; flags dynamic; }}
    chain output {{
        type filter hook output priority raw
        meta skuid 1-999 add @v4 {{ ip daddr }}
        meta skuid 1-999 add @v6 {{ ip6 daddr }}
    }}
}}
END
"""
_DIRECT = build_opener(ProxyHandler({}))


@contextmanager
def provisioned(folder):
    """All that needs a download is done first, since the lab has no route out."""
    checkout = copy_checkout(folder / "checkout")
    with ThreadPoolExecutor() as pool:
        installing = pool.submit(
            run,
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--target",
            folder / "installed",
            checkout,
        )
        image = hosts.debian_image()
        kind = [platform.machine(), platform.libc_ver()[1], "/opt/tanglebed/python"]
        run(sys.executable, checkout / "playbooks/roles/ray/files/pack.py", WHEELS, *kind)
        installing.result()
    with hosts.lab(image) as lab:
        rack = Rack(lab, folder)
        lend_kernels(rack.workers)  # The head compiles its own.
        rack.first_run = rack.provision()
        assert rack.first_run.returncode == 0, rack.first_run.stderr
        yield rack


def copy_checkout(target):
    """One that a test may edit."""
    target.mkdir(exist_ok=True)
    run("rsync", "--archive", "--delete", "--exclude=__pycache__", *CHECKOUT, target, cwd=ROOT)
    return target


def as_ray(host, command):
    """In a login of the user that Ray runs as."""
    return host.sudo(f"runuser --login tanglebed --command {shlex.quote(command)}")


class Rack:
    def __init__(self, lab, folder):
        self.lab, self.folder, self.checkout = lab, folder, folder / "checkout"
        self.inventory = folder / "inventory/hosts.json"
        self.cluster = self.inventory.with_name("cluster.yaml")
        self.keys = self.inventory.with_name(".ray-cluster")
        self.hosts = lab.add_hosts(len(CORES))
        self.head, *self.workers = self.hosts
        for address in (NODE, RESOLVER, STRANGER):
            run("ip", "address", "add", f"{address}/24", "dev", "lan")
        for host in self.hosts:
            host.sudo(_WATCH)
        node = SimpleNamespace(name="node", address=NODE)
        self.groups = {"ray": self.hosts, "submitters": self.workers, "hornet": [node]}
        self.variables = {
            "ray_cache_dir": WHEELS,
            "ray_kernels": KERNELS,
            "ray_cores": "{{ test_cores[inventory_hostname] }}",
            "test_cores": CORES,
            "ray_memory_mb": 3000,
        }
        self.write_inventory()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        self.environment = inherited | lab.environment
        self.environment |= {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "PYTHONPATH": str(ROOT),
            "RAY_TMPDIR": str(lab.folder),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "disabled",
            "TMPDIR": str(lab.folder),
        }

    def write_inventory(self, **variables):
        self.lab.write_inventory(self.inventory, self.groups, **self.variables | variables)

    def provision(self):
        """From an installed copy of the package, away from the checkout."""
        return self.run(
            *COMMAND, "provision", "ray", "-i", self.inventory, PYTHONPATH=self.folder / "installed"
        )

    def play(self, playbook="ray", *options, succeeds=True):
        """From the checkout. What it printed, with each run of white space as one space."""
        command = ["ansible-playbook", f"playbooks/{playbook}.yml", "-i", self.inventory, *options]
        done = self.run(*command, cwd=self.checkout)
        said = " ".join((done.stderr + done.stdout).split())
        assert (done.returncode == 0) == succeeds, said[-6000:]
        return said

    def tanglebed(self, *arguments, **environment):
        """On the cluster. Relative paths are in `folder`."""
        return self.run(*COMMAND, *arguments, "--address", self.cluster, **environment)

    @contextmanager
    def running(self, *arguments, **environment):
        """The same as a process, which is killed at the end if it is still there."""
        command = [*COMMAND, *arguments, "--address", self.cluster]
        with self.start(*command, **environment) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *command, cwd=None, seconds=900, **environment):
        with self.start(*command, cwd=cwd, **environment) as process:
            try:
                output = process.communicate(timeout=seconds)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, *output)

    def start(self, *command, cwd=None, **environment):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=cwd or self.folder,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def nodes(self):
        """Those that the head takes for alive, as its dashboard lists them."""
        token = (self.keys / "token").read_text()
        url = f"http://{self.head.address}:8265/api/v0/nodes?detail=1"
        with _DIRECT.open(Request(url, headers={"Authorization": f"Bearer {token}"}), timeout=30) as reply:
            return [node for node in json.load(reply)["data"]["result"]["result"] if node["state"] == "ALIVE"]

    def contacted(self, host):
        """Every address to which the host's services have tried to send anything."""
        listing = json.loads(host.sudo("nft --json list table inet watch"))["nftables"]
        return {address for entry in listing for address in entry.get("set", {}).get("elem", [])}

    def whole(self):
        """Boots the hosts that are off, and waits until each is in the cluster, once."""
        if off := [host for host in self.hosts if not host.is_on]:
            hosts.boot(off)
            for host in self.hosts:
                as_ray(host, f"python /opt/tanglebed/member.py wait {host.address} 200")

        def settled():
            with suppress(OSError):
                return len(self.nodes()) == len(self.hosts)

        eventually(settled)
