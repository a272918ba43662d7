"""snapshot.py SECONDS: the path of a snapshot from which a new node can catch up with this one."""

import sys
import time
from pathlib import Path

import node

_DEPTH = 25  # milestones. Hornet makes no snapshot of the last 20.


def _choose() -> Path:
    """The first snapshot while this node has every block, since the new node then gets them all."""
    first, status = Path(node.settings()["snapshots"]["fullPath"]), node.status()
    if not status.pruned:
        return first
    made = node.ask("control/snapshots/create", {"index": max(status.confirmed - _DEPTH, 1)})
    return Path(made["filePath"]).replace(first.with_name("joining.bin"))


def main() -> None:
    deadline = time.monotonic() + float(sys.argv[1])
    while True:
        try:
            print(_choose())
            return
        except node.NodeError as error:
            if time.monotonic() > deadline:
                sys.exit(f"No snapshot for the new nodes: {error}. On this host, see: journalctl -u hornet")
            time.sleep(node.POLL)


if __name__ == "__main__":
    main()
