"""All nine selectors under every attack on the DAG.

Each baseline first gets its best setting for each attack, by that attack's measure, on a different
network and different seeds. pomdp keeps its defaults throughout.
"""

from typing import Any

import polars as pl

from benchmarks.study import publish, show, sweep
from nodes.tips import SELECTORS

# Lower is better. Ties go to the fewer orphans.
MEASURES = {
    "no attack": "wait_p99_s",
    "lazy": "lazy_rate",
    "flood": "wait_p99_s",
    "blowball": "attacker_approval_rate",
    "selfish": "attacker_approval_rate",
    "sybil": "attacker_approval_rate",
    "parasite-chain": "reversals",
    "splitting": "conflict_p50_s",
}
ALPHAS = [0.001, 0.01, 0.03, 0.1, 0.3, 1.0]
KNOBS = dict.fromkeys(("weighted", "hybrid-1", "hybrid-2", "g-iota"), ("alpha", ALPHAS)) | {
    "e-iota": ("low_alpha", ALPHAS),
    "restricted": ("max_age", [1.0, 2.0, 4.0, 8.0]),
}
TUNING = {
    "seed": 1001,
    "network.peers": 10,
    "network.degree": 4,
    "network.latency": 0.2,
    "workload.rate": 12.0,
    "workload.transactions": 1200,
}
FIGURES = (
    "tips_mean",
    "orphan_rate",
    "embedded_rate",
    "lazy_rate",
    "wait_p99_s",
    "attacker_approval_rate",
    "agreement",
    "reversals",
    "conflict_p50_s",
)


def scenario_of(attack: str) -> tuple[str, dict[str, Any]]:
    return ("lazy", {"attacks.0.share": 0.0}) if attack == "no attack" else (attack, {})


def tuned(selector: str, attack: str) -> dict[str, Any]:
    if selector not in KNOBS:
        return {}
    (scenario, keys), (knob, values) = scenario_of(attack), KNOBS[selector]
    key = f"tips.{selector}.{knob}"
    tried = sweep(scenario, {key: values}, keys | TUNING | {"tips.selector": selector}, 3, 0).aggregate
    return {key: tried.sort(MEASURES[attack], "orphan_rate")[key][0]}


def measure(label: str, attack: str, settings: dict[str, Any]) -> dict[str, Any]:
    scenario, keys = scenario_of(attack)
    results = sweep(scenario, {}, keys | settings | {"tips.selector": label.split()[0]}, 10, 0)
    figures = results.aggregate.select(pl.col(f"^({'|'.join(FIGURES)}).*$")).row(0, named=True)
    setting = " ".join(f"{key.rpartition('.')[2]} {value:g}" for key, value in settings.items())
    return {"attack": attack, "selector": label, "setting": setting} | figures


def cell(row: dict[str, Any]) -> str:
    name = MEASURES[row["attack"]]
    digits = {"rate": 3, "s": 1, "reversals": 0}[name.rpartition("_")[2]]
    reach = row[f"{name}_high"] - row[name]
    return f"{row[name]:.{digits}f} ± {reach:.{digits}f} ({100 * row['orphan_rate']:.0f}%)"


if __name__ == "__main__":
    rows = []
    for attack in MEASURES:
        rows += [measure(selector, attack, tuned(selector, attack)) for selector in SELECTORS]
        rows.append(measure("pomdp without planning", attack, {"tips.pomdp.simulations": 0}))
    table = pl.DataFrame(rows, infer_schema_length=None)
    publish("selectors", table)
    show(table.with_columns(cell=pl.Series(map(cell, rows))).pivot("attack", index="selector", values="cell"))
