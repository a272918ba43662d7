"""Remakes a link to a peer that is open but carries no gossip.

Hornet dials its peers as it starts, and its gossip service misses a connection made before it listens.
Both ends then count as connected, and neither ever tries again.
"""

import random
import time

import node

PAUSE = (3.0, 6.0)  # seconds between looks, drawn so that the two ends of a link do not act together


def _stuck() -> set[str]:
    """Hornet itself goes on dialling a peer that it knows to be disconnected."""
    dialling = {peer.get("alias") for peer in node.ask("peers") or [] if not peer["connected"]}
    return {name for name, index in node.peers().items() if index is None} - dialling


def _remake(name: str) -> None:
    peer = node.listed_peers()[name]
    node.request(f"peers/{peer['multiAddress'].rpartition('/')[2]}", method="DELETE")
    node.ask("peers", peer)
    print(f"remade the link to {name}")


def main() -> None:
    log = node.Log()
    stuck: set[str] = set()
    while True:
        time.sleep(random.uniform(*PAUSE))
        try:
            before, stuck = stuck, _stuck()
            for name in before & stuck:
                stuck.remove(name)
                _remake(name)
        except node.NodeError as error:
            log(str(error))


if __name__ == "__main__":
    main()
