"""The DAG's blocks: what became of each, and where it is drawn."""

import polars as pl

from orchestrator.results.report.run.folder import Run

LANES = 25
_REST = 8  # blocks after which a lane is free again
_GOLDEN = (5**0.5 - 1) / 2  # Its multiples spread evenly.


def blocks(run: Run) -> pl.DataFrame:
    """Genesis and the transactions that were issued. Each has had its `fate` since `fate_s`."""
    peers, confirmed, rejected = len(run.honest_peers), pl.col("confirmed_peers"), pl.col("rejected_peers")
    fate = (
        pl.when(confirmed == peers)
        .then(pl.lit("confirmed"))
        .when(rejected == peers)
        .then(pl.lit("rejected"))
        .when((confirmed > 0) & (rejected > 0))
        .then(pl.lit("disputed"))
        .otherwise(pl.lit("undecided"))
    )
    table = run.transactions.drop_nulls("parents").with_columns(
        fate=fate, fate_s=pl.when(fate != "undecided").then("last_decided_s")
    )
    approved = table.filter(pl.col("parents").list.contains(0))["issued_s"].min()
    genesis = {"tx": 0, "honest": True, "issued_s": 0.0, "parents": [], "first_approved_s": approved}
    genesis |= {"kind": "genesis", "fate": "genesis", "fate_s": 0.0}
    return pl.concat([pl.DataFrame([genesis], table.schema), table])


def lanes(table: pl.DataFrame) -> list[int]:
    """Each block takes a free lane near its parents, so that edges are short and no blocks touch.

    Attackers' blocks that build on attackers' sink, which sets a parasite chain apart.
    """
    lane_of: dict[int, int] = {}
    hostile, used = set(table.filter(honest=False)["tx"]), [-_REST] * LANES
    by_nearness = [sorted(range(LANES), key=lambda lane: abs(lane - aim)) for aim in range(LANES)]
    for place, (tx, parents) in enumerate(table["tx", "parents"].rows()):
        near = [lane_of[parent] for parent in parents if parent in lane_of] or [LANES // 2]
        scattered = ((place * _GOLDEN + 0.5) % 1 * 1.15 - 0.15) * LANES
        pull = LANES * 1.15 if tx in hostile and hostile.intersection(parents) else scattered
        aim = min(max(round(sum(near) / len(near) * 0.4 + pull * 0.6), 0), LANES - 1)
        lane = next(lane for lane in by_nearness[aim] if place - used[lane] >= _REST)
        lane_of[tx], used[lane] = lane, place
    return list(lane_of.values())
