"""What --address names: a cluster file as the playbook writes it, or one of Ray's own addresses."""

import socket
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from orchestrator.errors import InputError, RunError

FORMAT = 1
CLIENT_PORT = 10001
_SECONDS = 5
_ALLOWED = "Allowed: a cluster.yaml from `tanglebed provision ray`, ray://HOST:PORT, HOST:PORT, auto or local"


@dataclass(frozen=True)
class Head:
    address: str  # as ray.init takes it
    token: str | None = field(default=None, repr=False)  # without one, Ray looks where it always does

    @property
    def is_remote(self) -> bool:
        """Whether the way in is Ray Client, for a machine that is no node of the cluster."""
        return self.address.startswith("ray://")


def find_head(address: str) -> Head:
    """It also knocks, because Ray would try a silent address for minutes."""
    if address == "auto":
        return Head(address)
    head = _read(Path(address).expanduser()) if address.endswith((".yaml", ".yml")) else Head(address)
    try:
        socket.create_connection(_host_and_port(head), _SECONDS).close()
    except OSError as error:
        raise RunError(
            f"cannot reach the cluster's head at {head.address}: {error.strerror or error}. Is it running, "
            "and is this machine the one that provisioned it, or in ray_callers?"
        ) from None
    return head


def _read(path: Path) -> Head:
    try:
        cluster = yaml.safe_load(path.read_bytes())
        if (found := cluster["metadata"]["format"]) != FORMAT:
            raise InputError(f"{path} has format {found}, and this tanglebed reads {FORMAT}")
        token_file = path.parent / cluster["metadata"]["token"]
        host, token = cluster["provider"]["head_ip"], token_file.read_bytes().strip()
    except OSError as error:
        raise InputError(f"--address: cannot read {error.filename}: {error.strerror}") from None
    except yaml.YAMLError, KeyError, TypeError:
        raise InputError(f"--address: {path} is not a cluster file. {_ALLOWED}") from None
    if not token.isalnum():
        raise InputError(f"--address: {token_file} holds no token")
    return Head(f"ray://{host}:{CLIENT_PORT}", token.decode())


def _host_and_port(head: Head) -> tuple[str, int]:
    try:
        parts = urlsplit(head.address if head.is_remote else f"//{head.address}")
        if parts.hostname and parts.hostname.encode("idna") and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"--address: {head.address} is not allowed. {_ALLOWED}")
