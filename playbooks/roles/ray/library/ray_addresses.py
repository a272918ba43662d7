"""An Ansible module for the control machine: whom a host's firewall is to allow, as IPv4 networks."""

import socket
import tomllib
from collections.abc import Iterable
from ipaddress import IPv4Network
from pathlib import Path
from urllib.parse import urlsplit

from ansible.module_utils.basic import AnsibleModule


def networks(entry: str) -> set[IPv4Network]:
    """Of an address, a network or a name. There are none if it is nothing of the kind."""
    try:
        if entry.replace(".", "").replace("/", "").isdecimal():
            return {IPv4Network(entry)}
        return {IPv4Network(address) for address in socket.gethostbyname_ex(entry)[2]}
    except (OSError, ValueError):
        return set()


def listed(entries: Iterable[str]) -> list[str]:
    return [str(network) for network in sorted(set().union(*map(networks, entries)))]


def control_machine(host: str, ssh_client: str) -> str:
    """Its address as the host sees it. Where SSH did not come by IPv4, that of the route to the host."""
    if ssh_client and ":" not in ssh_client:
        return ssh_client
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((host, 6379))  # sends nothing
        return probe.getsockname()[0]


def node_hosts(endpoints: Path) -> list[str]:
    nodes = tomllib.loads(endpoints.read_text(encoding="utf-8-sig"))["nodes"] if endpoints.exists() else []
    return [name for node in nodes if (name := urlsplit(node["url"]).hostname)]


def main() -> None:
    texts = {name: {"required": True} for name in ("host", "ssh_client", "endpoints")}
    lists = {name: {"type": "list", "elements": "str"} for name in ("callers", "reachable", "hornet")}
    module = AnsibleModule(texts | lists)
    given = module.params
    for name in ("callers", "reachable"):
        for entry in given[name]:
            if not networks(entry):
                allowed = "an IPv4 address, a network such as 192.168.1.0/24, or a name that resolves"
                module.fail_json(f'ray_{name} has "{entry}". Allowed: {allowed}')
    module.exit_json(
        callers=listed([control_machine(given["host"], given["ssh_client"]), *given["callers"]]),
        reachable=listed([*given["hornet"], *node_hosts(Path(given["endpoints"])), *given["reachable"]]),
    )


if __name__ == "__main__":
    main()
