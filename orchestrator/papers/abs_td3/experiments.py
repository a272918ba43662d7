"""The paper's way from data to evaluation: collect once, then for each seed train, go online and compare."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from orchestrator.engine.gateway_node import NodeSettings, node_scenario
from orchestrator.papers.lab import Lab
from orchestrator.submission.abs_td3.settings import VARIANTS
from orchestrator.submission.endpoints import Endpoint
from orchestrator.submission.measurements import luck
from orchestrator.submission.policies import policy_named
from orchestrator.submission.terms import Terms
from orchestrator.submission.trials.crew import hosted_node
from orchestrator.submission.trials.runner import run_trials
from orchestrator.submission.trials.settings import OFFLINE_SIZES, ONLINE_SIZES, Embedded, Series, Site
from orchestrator.submission.trials.studies import Collect, Compare, Study
from orchestrator.submission.worker import worker

AGENTS = ["abs-td3", "fixed-td3"]
BASELINES = ["max", "min", "random"]
OUR_OWN = ["guided-td3", "planned"]  # as shipped; no claim is about them
POLICIES = [*AGENTS, *BASELINES, *OUR_OWN]

_TRAINED = {name: VARIANTS[name] for name in AGENTS} | {"no-retrieval": {"retrieval": False}}
_MEASURED = ("policy", "size", "repeat", "trial", "blocks", "latency_s", "cpu_s", "cpu_utilisation")
_LIFETIME = 300.0  # seconds of a node's life for each unit of its score; ten times what a laptop needs


class Size(NamedTuple):
    seeds: int  # each trains its own agents
    score: int  # of the node's proof of work
    collections: int  # of each split of each message size, for the offline data
    episodes: int
    online_rounds: int
    repeats: int  # of each message size, for each policy and seed


def perform(lab: Lab, size: Size) -> Iterator[tuple[str, pl.DataFrame]]:
    embedded = Embedded(node_scenario(), NodeSettings(pow_score=size.score, lifetime=_LIFETIME * size.score))
    series = Series(sizes=OFFLINE_SIZES, repeats=size.collections, wait=0)
    collected = asyncio.run(_trials(lab, "collect", Collect(), series, Site(embedded)))
    yield "collected", collected.with_columns(seed="repeat")
    tables = defaultdict(list)
    for seed in range(1, size.seeds + 1):
        for name, table in [*_train(lab, size, seed), *asyncio.run(_submit(lab, size, seed, embedded))]:
            tables[name].append(table.with_columns(seed=seed))
    yield from ((name, pl.concat(parts, how="vertical_relaxed")) for name, parts in tables.items())


def _train(lab: Lab, size: Size, seed: int) -> Iterator[tuple[str, pl.DataFrame]]:
    from orchestrator.submission.trials.training import train  # It needs PyTorch.

    for name, changes in _TRAINED.items():
        folder = lab.begin(f"seed-{seed}/train-{name}")
        train(
            lab.folder / "collect/trials.csv",
            folder,
            changes | {"episodes": size.episodes},
            seed,
            lab.progress,
        )
        episodes = pl.read_csv(folder / "training.csv", infer_schema_length=None)
        yield "training", episodes.drop("format").with_columns(policy=pl.lit(name))
        yield "pretrained", _work(folder / "policy.npz", size.score).with_columns(policy=pl.lit(name))


async def _submit(lab: Lab, size: Size, seed: int, embedded: Embedded) -> list[tuple[str, pl.DataFrame]]:
    from orchestrator.submission.trials.online import LEARNER, Online  # It needs PyTorch.

    class Alone(Online):
        def ways(self, size: int) -> list[str]:
            return [LEARNER]

    tables, folder = [], lab.folder / f"seed-{seed}"
    async with worker(hosted_node, embedded) as call:
        site = Site([Endpoint(await call("url"))])
        series = Series(sizes=ONLINE_SIZES, repeats=size.online_rounds, seed=seed, wait=0)
        for name in AGENTS:
            study = Alone([str(folder / f"train-{name}/policy.npz")], {}, seed)
            trials = await _trials(lab, f"seed-{seed}/online-{name}", study, series, site)
            tables.append(("online", trials.with_columns(policy=pl.lit(name))))
        compare = Compare(POLICIES)
        compare.policies |= {name: policy_named(str(folder / f"online-{name}/policy.npz")) for name in AGENTS}
        series = Series(sizes=OFFLINE_SIZES, repeats=size.repeats, seed=seed, wait=0)
        return [*tables, ("compared", await _trials(lab, f"seed-{seed}/compare", compare, series, site))]


async def _trials(lab: Lab, name: str, study: Study, series: Series, site: Site) -> pl.DataFrame:
    """`steady_s` is the latency with each search for a nonce at its expected length."""
    trials = await run_trials(study, series, site, lab.begin(name), lab.progress)
    steady = pl.col("latency_s") - pl.Series([luck(row) for row in trials.iter_rows(named=True)])
    return trials.select(*_MEASURED, "reward", work="nominal_hashes", steady_s=steady)


def _work(file: Path, score: int) -> pl.DataFrame:
    """A trained policy's expected hashes, which need no submission."""
    policy, terms, rng = policy_named(str(file)), Terms(score), np.random.default_rng()
    work = [terms.expected_hashes(policy.split(size, terms, rng)) for size in OFFLINE_SIZES]
    return pl.DataFrame({"size": OFFLINE_SIZES, "work": work})
