"""The DAG: its blocks packed for the page's explorer, and a still of the first view for a paper."""

import base64
import gzip
import json

import polars as pl

from orchestrator.results.report.page import Figure
from orchestrator.results.report.run.agreement import breaches
from orchestrator.results.report.run.blocks import LANES, blocks, lanes
from orchestrator.results.report.run.folder import Run
from orchestrator.results.report.run.still import FILLS, still

HELD = 120_000  # blocks that a page holds
VIEWED = 180  # and shows at first
_PACKED = (
    *("tx", "lane", "parents", "issuer", "honest", "kind", "conflict", "issued_s", "first_approved_s"),
    *("fate", "fate_s", "confirmed_peers", "rejected_peers"),
)


def dag(run: Run) -> Figure:
    every = blocks(run)
    focus = _focus(run, every)
    start = _start(focus, HELD, len(every))
    held = every.slice(start, HELD)
    held = held.with_columns(lane=pl.Series(lanes(held)))
    first = _start(focus - start, VIEWED, len(held))
    content = held.select(_PACKED).to_dict(as_series=False) | {
        "view": {"left": first, "span": min(VIEWED, len(held))},
        "end_s": max(run.end_s, *held["fate_s"].drop_nulls(), 0),
        "peers": len(run.honest_peers),
        "whole": len(held) == len(every),
        "lanes": LANES,
        "fills": FILLS,
    }
    packed = gzip.compress(json.dumps(content, separators=(",", ":")).encode(), compresslevel=4, mtime=0)
    caption = (
        "Blocks stand in order of issue, and each approves the parents to its left. One is confirmed or "
        "rejected once every honest peer has said so, and disputed if some said each. Attackers' blocks "
        "include those from before the attack."
    )
    if run.summary.get("reversals"):
        caption += " Confirmations that were later undone are not shown."
    if len(held) < len(every):
        caption += (
            f" This page holds transactions {held['tx'][0]:,} to {held['tx'][-1]:,} of {len(every) - 1:,}."
        )
    chart = still(held.slice(first, VIEWED))
    return Figure("dag", "Who approves whom", caption, chart, True, base64.b64encode(packed).decode())


def _focus(run: Run, every: pl.DataFrame) -> int:
    """The place of the first breach of safety, else of the first block of an attack, else of genesis."""
    began = min((attack.start for attack in run.attacks), default=float("inf"))
    hostile = every.filter(~pl.col("honest"), pl.col("issued_s") >= began)
    return int(every["tx"].search_sorted(pl.concat([breaches(run)["tx"], hostile["tx"], pl.Series([0])])[0]))


def _start(focus: int, length: int, total: int) -> int:
    """Of a window that has the focus a quarter of the way in, or else has room for genesis too."""
    return 0 if focus < length * 3 // 4 else max(min(focus - length // 4, total - length), 0)
