"""A private Tangle on test hosts, driven as a user would drive it."""

import asyncio
import json
import os
import platform
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from orchestrator.submission.endpoints import endpoints
from orchestrator.submission.sdk import sdk_python
from tests import hosts
from tests.helpers import tanglebed
from tests.hornet.programs import build
from tests.hornet.rest import Api
from tests.hosts import eventually, run

ROOT = Path(__file__).parents[2]


@contextmanager
def network(folder):
    """Three bare hosts. All that needs a download is done first, since the lab has no route out."""
    with ThreadPoolExecutor() as pool:
        image = pool.submit(hosts.debian_image)
        run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "installed", ROOT)
        if platform.machine() == "x86_64":
            asyncio.run(sdk_python())
        build(stand_in := folder / "stand-in")
    coordinator = Path(os.environ.get("TANGLEBED_TEST_COORDINATOR") or stand_in)
    with hosts.lab(image.result()) as lab:
        yield Network(lab, folder, coordinator.absolute())


class Network:
    def __init__(self, lab, folder, coordinator):
        self.lab, self.folder = lab, folder
        self.inventory = folder / "inventory/hosts.json"
        self.endpoints = self.inventory.with_name("endpoints.toml")
        self.keys = self.inventory.with_name(".hornet-network")
        self.variables = {
            "hornet_cache_dir": folder / "cache",
            "hornet_coordinator_binary": coordinator,
            "hornet_milestone_seconds": 1,
            "hornet_min_free_mb": 500,
            "hornet_wait_seconds": 120,
        }
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        self.environment = os.environ | lab.environment | {"PATH": path, "GOPROXY": "off"}
        self.add_hosts(3)

    def add_hosts(self, count):
        added = self.lab.add_hosts(count)
        self.write_inventory()
        return added

    def write_inventory(self, **variables):
        self.variables |= variables
        self.lab.write_inventory(self.inventory, {"hornet": self.lab.hosts}, **self.variables)

    def play(self, playbook="hornet", *options, succeeds=True):
        """What it printed, with each run of white space as one space."""
        command = ["ansible-playbook", Path("playbooks") / f"{playbook}.yml", *options]
        status, said = self._run(command, ROOT, ANSIBLE_INVENTORY=self.inventory)
        assert (status == 0) == succeeds, said[-6000:]
        return said

    def provision(self, inventory):
        """From an installed copy of the package, away from the checkout."""
        command = [sys.executable, "-m", "orchestrator.cli", "provision", "hornet", "-i", inventory]
        return self._run(command, self.folder, PYTHONPATH=self.folder / "installed")

    def _run(self, command, folder, **environment):
        done = subprocess.run(
            command,
            cwd=folder,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        return done.returncode, " ".join((done.stderr + done.stdout).split())

    def node(self, host):
        return f"{self.endpoints}#{host.name}"

    def api(self, host):
        return Api(endpoints(self.node(host))[0])

    def milestone(self, host):
        """The confirmed one, or 0 while the node is down or unhealthy."""
        try:
            code, body = self.api(host).request("info")
        except OSError:
            return 0
        status = json.loads(body)["status"] if code == 200 else {}
        return status["confirmedMilestone"]["index"] if status.get("isHealthy") else 0

    def advances(self, beyond=0):
        """Waits until every node is healthy and two milestones further, and they agree on that one."""
        goal = max(beyond, eventually(lambda: max(map(self.milestone, self.lab.hosts)))) + 2
        eventually(lambda: min(map(self.milestone, self.lab.hosts)) >= goal)
        assert len({self.api(host).request(f"milestones/by-index/{goal}") for host in self.lab.hosts}) == 1
        return goal

    def tanglebed(self, *arguments):
        done = tanglebed(*arguments, cwd=self.folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def submit(self, node, *options, size=100_000):
        file = self.folder / os.urandom(4).hex()
        file.write_bytes(os.urandom(size))
        assert "All included" in self.tanglebed("submit", file, "--node", node, "--wait", 100, *options)
        return file

    def serves(self, node, file, *options):
        copy = self.folder / os.urandom(4).hex()
        self.tanglebed("retrieve", f"{file}.manifest.jsonl", "--node", node, "--out", copy, *options)
        return copy.read_bytes() == file.read_bytes()
