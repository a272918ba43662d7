"""The ABS-TD3 paper's figures of results, drawn from their descriptions in its text."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from orchestrator.papers.abs_td3.claims import ONLINE_WINDOW, medians
from orchestrator.papers.abs_td3.experiments import AGENTS, POLICIES
from orchestrator.papers.charts import axis, bands, curves, dots, panels
from orchestrator.papers.claims import Tables
from orchestrator.papers.estimates import SAVING, mean, only, paired, span
from orchestrator.papers.paper import Figure
from orchestrator.papers.units import CHANGE, NUMBER, SECONDS, SHARE, Unit
from orchestrator.submission.trials.settings import OFFLINE_SIZES

_POINTS = 200  # of a learning curve
_STEADY = "Latency counts each search for a nonce at its expected length."
_SIZES = [f"{size // 1000} kB" for size in OFFLINE_SIZES]


def draw(tables: Tables) -> Iterator[Figure]:
    collected = tables["collected"].with_columns(message=pl.format("{} kB", pl.col("size") // 1000))
    for figure in (*_collected(collected), *_learning(tables), _medians(tables)):
        yield figure._replace(caption=f"{figure.caption} Means and ranges over seeds or repeats.")
    yield _savings(tables)


def _collected(trials: pl.DataFrame) -> Iterator[Figure]:
    x, size = axis("blocks", "Blocks", [1, 2, 5, 10, 20, 50, 100], log=True), pl.col("size")

    def by_blocks(value: pl.Expr, title: str, unit: Unit, log: bool = False) -> alt.LayerChart:
        return curves(span(trials, value, "blocks", "message"), x, title, "message", _SIZES, unit, log)

    yield Figure(
        "fig-02-03-blocks",
        f"Figs. 2 and 3. Each message size in each number of equal blocks. {_STEADY}",
        panels(
            by_blocks(pl.col("steady_s"), "Latency (s)", SECONDS, log=True),
            by_blocks(pl.col("cpu_utilisation"), "CPU utilisation, of all cores", SHARE),
        ),
    )
    yield Figure(
        "fig-04-per-byte",
        "Fig. 4. The same per byte of the message, which is what the reward is made of.",
        panels(
            by_blocks(1e6 * pl.col("steady_s") / size, "Latency per byte (µs)", SECONDS),
            by_blocks(
                1e6 * pl.col("cpu_utilisation") / size, "Utilisation per byte (millionths)", NUMBER, log=True
            ),
        ),
    )


def _learning(tables: Tables) -> Iterator[Figure]:
    training = only(tables["training"], "policy", *AGENTS)
    episodes = training["episode"].n_unique()
    stride = max(episodes // _POINTS, 1)

    def curve(table: pl.DataFrame, value: pl.Expr, x: alt.X, title: str) -> alt.LayerChart:
        return bands(span(table, value, "step", "policy"), x, title, "policy", AGENTS)

    def smoothed(window: int) -> pl.Expr:
        return pl.col("reward").rolling_mean(window).over("policy", "seed")

    x = axis("step", "Episode")
    rewards = training.with_columns(smoothed(max(episodes // 10, 1)), step="episode")
    yield Figure(
        "fig-11-offline-reward",
        "Fig. 11. The offline reward, as a moving average over a tenth of the episodes.",
        curve(rewards.filter(pl.col("step") % stride == 0), pl.col("reward"), x, "Reward"),
    )
    losses = training.with_columns(step=-(-pl.col("episode") // stride) * stride)
    yield Figure(
        "fig-12-losses",
        f"Fig. 12. Losses in offline training, as means of {stride} episodes.",
        panels(
            curve(losses, pl.col("actor_loss"), x, "Actor's loss"),
            curve(losses, pl.col("critic_loss"), x, "Critics' loss"),
        ),
    )
    yield Figure(
        "fig-13-online-reward",
        f"Fig. 13. The online reward, as a moving average over {ONLINE_WINDOW} submissions.",
        curve(
            tables["online"].rename({"trial": "step"}),
            smoothed(ONLINE_WINDOW),
            axis("step", "Submission"),
            "Reward",
        ),
    )


def _medians(tables: Tables) -> Figure:
    x = axis("kB", "Message (kB)", [size / 1000 for size in OFFLINE_SIZES])
    measures = {
        "latency_s": ("Latency (s)", SECONDS),
        "cpu_utilisation": ("CPU utilisation, of all cores", SHARE),
    }
    charts = (
        curves(span(by_size, metric, "kB", "policy"), x, title, "policy", POLICIES, unit)
        for metric, (title, unit) in measures.items()
        for by_size in [medians(tables, metric).with_columns(kB=pl.col("size") / 1000)]
    )
    return Figure(
        "comparison", "The comparison of section 4: medians as measured, luck included.", panels(*charts)
    )


def _savings(tables: Tables) -> Figure:
    names = {"steady_s": "Latency", "cpu_utilisation": "CPU utilisation", "work": "Expected hashes"}
    charts = (
        dots(mean(_in_order(pairs), SAVING, "policy"), "policy", f"{name} saved by abs-td3", CHANGE)
        for metric, name in names.items()
        for pairs in [paired(medians(tables, metric), metric, "policy", "abs-td3", ["size"])]
    )
    return Figure(
        "savings",
        f"What ABS-TD3 saves in the median against each policy, over the eight sizes, with 95% "
        f"intervals. {_STEADY} guided-td3 and planned are this project's.",
        panels(*charts),
    )


def _in_order(table: pl.DataFrame) -> pl.DataFrame:
    return table.sort(pl.col("policy").cast(pl.Enum(POLICIES)))
