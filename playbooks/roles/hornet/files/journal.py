"""Keeps on disk every block confirmed since the checkpoint, and gives them back to a node that lost them.

Peers do the same for one node. When all lose power at once, this is the only copy.
"""

import sqlite3
import time
from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import islice

import checkpoint
import node

_BATCH = 100  # milestones to a transaction, when catching up


class Journal:
    def __init__(self) -> None:
        self._database = sqlite3.connect("journal.sqlite", timeout=60)
        self._database.executescript("""
            PRAGMA auto_vacuum = FULL;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS blocks (milestone INTEGER, place INTEGER, raw BLOB,
                                               PRIMARY KEY (milestone, place));
        """)

    def close(self) -> None:
        self._database.close()

    def last(self) -> int:
        return self._database.execute("SELECT max(milestone) FROM blocks").fetchone()[0] or 0

    def forget(self, index: int) -> None:
        """This milestone and all before it."""
        with self._database:
            self._database.execute("DELETE FROM blocks WHERE milestone <= ?", [index])

    def record(self, indexes: range) -> None:
        with self._database:
            for index in islice(indexes, _BATCH):
                rows = ((index, place, raw) for place, raw in enumerate(_confirmed_by(index)))
                self._database.executemany("INSERT INTO blocks VALUES (?, ?, ?)", rows)

    def replay(self, index: int) -> None:
        query = "SELECT raw FROM blocks WHERE milestone = ? ORDER BY place"
        blocks = self._database.execute(query, [index]).fetchall()
        if not blocks:
            raise node.NodeError(f"milestone {index} is not in the journal, so a peer must send it")
        if index == 2:
            _solidify_first_milestone()
        for (raw,) in blocks:
            node.request("blocks", raw)


def _solidify_first_milestone() -> None:
    """Bootstrapping leaves its block unfit to be a parent, until the node weighs a milestone on top of it."""
    first = node.milestone(1)
    draft = {"index": 2, "timestamp": first.timestamp + 1, "previousMilestoneId": first.id}
    node.ask("whiteflag", draft | {"parents": [first.block_id]})


def _confirmed_by(index: int) -> Iterator[bytes]:
    """Parents before their approvers, and last the milestone's own block."""
    milestone = node.milestone(index)
    cone: dict[str, list[str]] = {}
    waiting, seen = list(milestone.parents), set()
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            try:
                metadata = node.ask(f"blocks/{name}/metadata")
            except node.NotFoundError:
                continue  # older than the node's snapshot
            if metadata.get("referencedByMilestoneIndex") == index:
                cone[name] = metadata["parents"]
                waiting += metadata["parents"]
    for name in TopologicalSorter(cone).static_order():
        if name in cone:
            yield node.request(f"blocks/{name}")
    yield milestone.block


def _keep_in_step(journal: Journal, log: node.Log) -> None:
    status, last = node.status(), journal.last()
    if status.confirmed < last:
        journal.replay(status.confirmed + 1)
        log(f"giving the node its blocks up to milestone {last}")
        return
    log("following the node")
    if missing := range(max(last, checkpoint.newest(), status.pruned) + 1, status.confirmed + 1):
        journal.record(missing)
    else:
        time.sleep(node.POLL)


def main() -> None:
    journal, log = Journal(), node.Log()
    journal.forget(checkpoint.newest())
    while True:
        try:
            _keep_in_step(journal, log)
        except node.NodeError as error:
            log(str(error))
            time.sleep(node.POLL)


if __name__ == "__main__":
    main()
