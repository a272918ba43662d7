"""resume.py COMMAND...: becomes the coordinator, once it is safe to sign the next milestone.

The coordinator refuses to start unless its state file names the node's latest milestone, and it sets that
file aside while it sends one. So after a crash the file may need writing anew. Two milestones with one index
would split the network for good, so that is done only when every peer has said that it has no later one.
"""

import json
import os
import sys
import time
from pathlib import Path

import node
from journal import Journal

STATE = Path("coordinator.state")
PATIENCE = 30.0  # seconds to wait for a silent peer, when the state file is in order


def _obstacle(
    status: node.Status, known: int, peers: dict[str, int | None], may_skip_peers: bool
) -> str | None:
    """Why the coordinator cannot go on from the node's confirmed milestone. `known` is the journal's last."""
    latest = max(status.latest, known, *(index or 0 for index in peers.values()))
    if status.confirmed < latest:
        return f"waiting for the node to reach milestone {latest}"
    if not may_skip_peers and (silent := [name for name, index in peers.items() if index is None]):
        return f"waiting to hear from {', '.join(silent)}, which may have a later milestone"
    return None if status.confirmed else "waiting for the node to get a milestone"


def _stated_index() -> int | None:
    try:
        return json.loads(STATE.read_text())["latestMilestoneIndex"]
    except (FileNotFoundError, ValueError, KeyError):
        return None


def _restate(index: int) -> None:
    milestone = node.milestone(index)
    state = {
        "latestMilestoneIndex": index,
        "latestMilestoneBlockId": milestone.block_id,
        "latestMilestoneId": milestone.id,
        "latestMilestoneTime": milestone.timestamp * 10**9,
    }
    STATE.write_text(json.dumps(state))
    print(f"wrote the coordinator's state anew, at milestone {index}")


def _prepare(journal: Journal, waited: float) -> str | None:
    status = node.status()
    in_order = _stated_index() == status.confirmed
    reason = _obstacle(status, journal.last(), node.peers(), in_order and waited > PATIENCE)
    if not (reason or in_order):
        _restate(status.confirmed)
    return reason


def main() -> None:
    journal, log, began = Journal(), node.Log(), time.monotonic()
    while True:
        try:
            if not (reason := _prepare(journal, time.monotonic() - began)):
                break
        except node.NodeError as error:
            reason = str(error)
        log(reason)
        time.sleep(node.POLL)
    journal.close()
    os.execv(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
