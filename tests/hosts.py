"""Test hosts: Debian containers with real systemd and SSH, on a bridge that has no route out. Needs root.

`lab()` moves the calling thread into the bridge's network namespace. Whatever it then starts, Ansible
included, reaches the hosts and nothing else.
"""

import fcntl
import hashlib
import json
import os
import platform
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("tanglebed") / "test-hosts"
# The hosts can download nothing, so what a playbook would get from apt is here already.
PACKAGES = "dbus,iproute2,nftables,nginx-light,openssh-server,python3,rsync,sudo,systemd,systemd-sysv"
SUBNET = "10.99.0"
USER = "pi"

# The mounts are private to the host, and go with it. Mounting cgroup2 gives its systemd the unified
# hierarchy, also on a machine that uses the older one.
_BOOT = """
echo $$ > "$cgroup/cgroup.procs"
[ "$(stat -fc %T /sys/fs/cgroup)" = cgroup2fs ] || mount -t cgroup2 none /sys/fs/cgroup
mount -t tmpfs none /run
mount -t overlay none -o "lowerdir=$image,upperdir=$folder/disk,workdir=$folder/work" "$folder/root"
exec nsenter --net="$network" systemd-nspawn --quiet --register=no --keep-unit --boot --console=passive \
    --link-journal=no --resolv-conf=off --timezone=off --system-call-filter=bpf --machine="$name" \
    --capability=CAP_NET_ADMIN --directory="$folder/root"
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout.strip()


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.2)
    return result


def debian_image():
    """A root folder of this machine's Debian release, from this machine's mirror. It is made once."""
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    image = CACHE / f"{release}-{hashlib.sha256(PACKAGES.encode()).hexdigest()[:8]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Release: {release}").split()
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                root = Path(scratch) / "root"
                options = ["--variant=minbase", f"--include={PACKAGES}"]
                run("unshare", "--mount", "debootstrap", *options, release, root, *mirrors[:1])
                root.rename(image)
    return image


class Host:
    def __init__(self, lab, number):
        self.name, self.address = f"pi-{number}", f"{SUBNET}.{10 + number}"
        self._lab, self._folder = lab, lab.folder / self.name
        self._cgroup = _own_cgroup() / f"{lab.folder.name}-{self.name}"
        self._network = self._machine = None

    def plug_in(self):
        """The namespace has no name. It lasts while its descriptor is open, so a crash leaves none behind."""
        with _new_network() as network:
            self._network = os.dup(network)
        path = _path_of(self._network)
        run("ip", "link", "add", self.name, "type", "veth", "peer", "name", "eth0", "netns", path)
        run("ip", "link", "set", self.name, "master", "lan", "up")
        steps = f"address add {self.address}/24 dev eth0\nlink set eth0 up\nlink set lo up\n"
        run("nsenter", f"--net={path}", "ip", "-batch", "-", input=steps)

    def install(self):
        """What Raspberry Pi Imager leaves: a user with a key and sudo."""
        for part in ("disk", "work", "root"):
            (self._folder / part).mkdir(parents=True)
        files = {
            "etc/hostname": self.name,
            "etc/hosts": f"127.0.0.1 localhost {self.name}",
            "etc/machine-id": os.urandom(16).hex(),
            "etc/sysusers.d/user.conf": f"u {USER} 1000 - /home/{USER} /bin/sh",
            "etc/tmpfiles.d/user.conf": f"d /home/{USER} 0700 {USER} {USER}",
            "etc/sudoers.d/user": f"{USER} ALL=(ALL) NOPASSWD: ALL",
            "etc/ssh/sshd_config.d/user.conf": "AuthorizedKeysFile .ssh/authorized_keys /etc/ssh/%u.pub",
            f"etc/ssh/{USER}.pub": self._lab.key.with_suffix(".pub").read_text().strip(),
        }
        for name, text in files.items():
            path = self._folder / "disk" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")

    def power_on(self):
        self._cgroup.mkdir()
        places = {"cgroup": self._cgroup, "image": self._lab.image, "folder": self._folder}
        places |= {"name": self.name, "network": _path_of(self._network)}
        self._machine = subprocess.Popen(
            ["unshare", "--mount", "sh", "-ec", _BOOT],
            env=os.environ | {name: str(place) for name, place in places.items()},
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_for_ssh(self):
        def answers():
            assert self._machine.poll() is None, f"{self.name} did not boot"
            return subprocess.run([*self.ssh, "test ! -e /run/nologin"], capture_output=True).returncode == 0

        eventually(answers)

    def power_off(self):
        """Every process dies at once, with no chance to save anything. The kernel's page cache survives."""
        if self._machine:
            (self._cgroup / "cgroup.kill").write_text("1")
            self._machine.kill()  # in case it had yet to join the group
            self._machine.wait()
            eventually(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text())
            for group, _, _ in self._cgroup.walk(top_down=False):
                group.rmdir()
            self._machine = None

    def remove(self):
        self.power_off()
        if self._network is not None:
            os.close(self._network)

    @property
    def is_on(self):
        return self._machine is not None

    @property
    def ssh(self):
        return ["ssh", "-F", str(self._lab.ssh_config), self.address]

    def sudo(self, script):
        return run(*self.ssh, "sudo sh -e", input=script)


class Lab:
    def __init__(self, image, folder, cleanup):
        self.image, self.folder, self._cleanup = image, folder, cleanup
        self.key, self.ssh_config = folder / "key", folder / "ssh_config"
        self.hosts = []
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key)
        self.ssh_config.write_text(
            f"User {USER}\nIdentityFile {self.key}\nIdentitiesOnly yes\nBatchMode yes\nConnectTimeout 10\n"
            f"UserKnownHostsFile {folder}/known_hosts\nStrictHostKeyChecking accept-new\nLogLevel ERROR\n"
        )

    def add_hosts(self, count):
        added = [Host(self, len(self.hosts) + 1 + index) for index in range(count)]
        self.hosts += added
        for host in added:
            self._cleanup.callback(host.remove)
            host.plug_in()
            host.install()
        boot(added)
        return added

    def write_inventory(self, path, groups, **variables):
        """`groups` maps each group's name to its hosts."""
        variables["ansible_ssh_common_args"] = f"-F {self.ssh_config}"
        listing = {
            group: {"hosts": {host.name: {"ansible_host": host.address} for host in hosts}}
            for group, hosts in groups.items()
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"all": {"vars": variables, "children": listing}}, default=str))
        return path

    @property
    def environment(self):
        """For Ansible: its files stay in the lab, and its connections end soon after it does."""
        return {
            "ANSIBLE_HOME": str(self.folder / "ansible"),
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(self.folder / "sockets"),
        }

    def close_connections(self):
        for socket in self.folder.glob("sockets/*"):
            subprocess.run(["ssh", "-S", socket, "-O", "exit", "any"], capture_output=True)


def boot(hosts):
    for host in hosts:
        host.power_on()
    for host in hosts:
        host.wait_for_ssh()


@contextmanager
def lab(image):
    with ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix="lab-"))  # short, for the sake of SSH's sockets
        cleanup.callback(shutil.rmtree, folder)
        cleanup.enter_context(_new_network())
        run("ip", "link", "set", "lo", "up")
        run("ip", "link", "add", "lan", "up", "type", "bridge")
        run("ip", "address", "add", f"{SUBNET}.1/24", "dev", "lan")
        made = Lab(image, folder, cleanup)
        cleanup.callback(made.close_connections)
        yield made


@contextmanager
def _new_network():
    """Puts this thread in an empty network namespace for a while, and yields that one's descriptor."""
    current = Path("/proc/thread-self/ns/net")
    with current.open() as before:
        os.unshare(os.CLONE_NEWNET)  # needs root
        try:
            with current.open() as inside:
                yield inside.fileno()
        finally:
            os.setns(before, os.CLONE_NEWNET)


def _path_of(descriptor):
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def _own_cgroup():
    mount = run("findmnt", "--noheadings", "--first-only", "--types", "cgroup2", "--output", "TARGET")
    return Path(mount + Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip())
