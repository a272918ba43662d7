"""A host's place in the cluster.

member.py run ADDRESS OPTION...    starts Ray, and ends once the head no longer counts this node
member.py wait ADDRESS SECONDS     ends once the head counts a node at this address

systemd then starts it anew. `ray start --block` alone would wait a minute after the head has restarted,
and for ever after its raylet has left in good order.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

from ray._raylet import GcsClient  # type: ignore[attr-defined]
from ray.exceptions import RayError, RpcError

PAUSE, START_SECONDS = 2, 300


def is_counted(head: GcsClient, address: str) -> bool:
    """A node from before a restart may still be listed, but nothing listens on its socket."""
    sockets = Path("/proc/net/unix").read_text().split()
    return any(
        node.state == node.ALIVE
        and node.node_manager_address == address
        and node.raylet_socket_name in sockets
        for node in head.get_all_node_info(timeout=5).values()
    )


def join(address: str, seconds: float) -> GcsClient:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(RayError, ConnectionError):
            if is_counted(head := GcsClient(os.environ["RAY_ADDRESS"]), address):
                return head
        time.sleep(0.5)
    sys.exit(f"{address} did not join {os.environ['RAY_ADDRESS']}. See there: journalctl -u tanglebed-ray")


def watch(address: str) -> None:
    """Ends this process when the head has restarted or has given this node up."""
    try:
        head, counted = join(address, START_SECONDS), True
        while counted:
            time.sleep(PAUSE)
            with suppress(RpcError):  # The head may only be out of reach for a moment.
                counted = is_counted(head, address)
    finally:
        print("The head does not count this node:", sys.exception() or "it is listed as dead", flush=True)
        os._exit(1)


def run(address: str, options: list[str]) -> None:
    from ray.scripts.scripts import start

    threading.Thread(target=watch, args=[address], daemon=True).start()
    # Even when told its address, Ray would look up its route to a public DNS server. The setting that
    # stops that in all other processes would also refuse to start a worker.
    with (
        mock.patch("ray._private.services.get_node_ip_address", return_value=address),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", True),
    ):
        start([f"--node-ip-address={address}", "--block", *options])


if __name__ == "__main__":
    command, address, *rest = sys.argv[1:]
    run(address, rest) if command == "run" else join(address, float(rest[0]))
