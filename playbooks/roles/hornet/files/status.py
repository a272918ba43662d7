"""status.py [SECONDS]: one line on this host's node. Fails unless it is healthy and has all its peers.

With SECONDS, it waits that long for this, and for a new milestone.
"""

import sys
import time

import node


def _look() -> tuple[bool, int, str]:
    """Whether all is well, the confirmed milestone, and the same in words."""
    try:
        status, peers = node.status(), node.peers()
    except node.NodeError as error:
        return False, 0, str(error)
    silent = [name for name, index in peers.items() if index is None]
    words = [
        "healthy" if status.healthy else "not healthy",
        f"milestone {status.confirmed} of {status.latest}",
        f"pruned up to {status.pruned}",
        f"no contact with {', '.join(silent)}" if silent else f"in contact with {', '.join(peers)}",
    ]
    return status.healthy and not silent, status.confirmed, "; ".join(words)


def _wait(seconds: float) -> None:
    deadline, first = time.monotonic() + seconds, 0
    while True:
        well, confirmed, words = _look()
        first = first or (confirmed if well else 0)
        if well and confirmed > first:
            return
        if time.monotonic() > deadline:
            problem = "no new milestone came from the coordinator" if well else "the node is not ready"
            sys.exit(f"After {seconds:g} s, {problem}: {words}. On the hosts, see: journalctl -u 'hornet*'")
        time.sleep(node.POLL)


def main() -> None:
    if sys.argv[1:]:
        _wait(float(sys.argv[1]))
    well, _, words = _look()
    print(words)
    sys.exit(not well)


if __name__ == "__main__":
    main()
