"""What the ABS-TD3 paper claims, in our words. The pages of its comparison are not in the text we had."""

from dataclasses import replace

import polars as pl

from orchestrator.papers.abs_td3.experiments import AGENTS
from orchestrator.papers.claims import Claim, Tables
from orchestrator.papers.estimates import RATIO, SAVING, mean, only, paired
from orchestrator.papers.rules import Positive, Untestable, Within
from orchestrator.papers.units import CHANGE, NUMBER, SHARE

ONLINE_WINDOW = 30  # submissions in the paper's moving average

_NODE = "The node is on loopback and asks for less proof of work than Shimmer. Mining luck is removed."
_NOISE = "Exploration fades as training goes on, which lifts the reward too."
_REWARD = "The reward's weights are reconstructed, and its zero is the mean of our own data."


def medians(tables: Tables, metric: str) -> pl.DataFrame:
    by = ("policy", "size", "seed")
    return tables["compared"].group_by(by, maintain_order=True).agg(pl.col(metric).median())


def _saved(tables: Tables, metric: str, *rivals: str) -> pl.DataFrame:
    """ABS-TD3's saving in the median, for each message size and seed."""
    pairs = paired(medians(tables, metric), metric, "policy", "abs-td3", ["size"])
    return only(pairs, "policy", *rivals).with_columns(saving=SAVING)


def _faster_than(rival: str) -> Claim:
    return Claim(
        f"faster-than-{rival}",
        "Abstract",
        f"ABS-TD3 has a lower median latency than {rival}",
        "by 9 to 12%",
        Within(least=0.09),
        "Saving",
        CHANGE,
        lambda t: mean(_saved(t, "steady_s", rival), "saving"),
        _NODE,
    )


def _better_than(rival: str, text: str) -> Claim:
    return Claim(
        f"better-than-{rival}",
        "§6",
        f"It does better than {text}, on the balance of latency and CPU utilisation",
        "",
        Positive(),
        "Mean of the two savings",
        CHANGE,
        lambda t: mean(
            pl.concat([_saved(t, name, rival) for name in ("steady_s", "cpu_utilisation")]), "saving"
        ),
        _NODE,
    )


def _with_blocks(tables: Tables, metric: pl.Expr) -> pl.DataFrame:
    return mean(
        tables["collected"], pl.corr("blocks", metric, method="spearman").over("size", "seed").alias("r")
    )


def _beyond_best(tables: Tables) -> pl.DataFrame:
    best = tables["collected"].group_by("size").agg(rival=pl.col("work").min())
    own = medians(tables, "work").filter(policy="abs-td3").rename({"work": "own"})
    return mean(own.join(best, "size"), RATIO - 1)


def _during(column: str, start: float, end: float) -> pl.Expr:
    """A seed's mean over a part of its training."""
    progress = pl.col("episode") / pl.col("episode").max()
    return pl.col(column).filter(progress.is_between(start, end, "right")).mean().over("seed")


def _own(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(policy="abs-td3")


_EARLY_GAIN = _during("reward", 0.5, 0.6) - _during("reward", 0, 0.1)
_LATE_GAIN = _during("reward", 0.9, 1) - _during("reward", 0.5, 0.6)


def _slopes(tables: Tables) -> pl.DataFrame:
    early, late = _EARLY_GAIN / 0.5, _LATE_GAIN / 0.4
    slopes = {"the later": late, "the earlier less the later": early - late}
    training = _own(tables["training"])
    return pl.concat(
        mean(training.with_columns(of=pl.lit(name)), slope, "of") for name, slope in slopes.items()
    )


_CLAIMS = [
    Claim(
        "small-blocks-slower",
        "§1, §3.3",
        "More and smaller blocks take longer, on average",
        "",
        Positive(),
        "Rank correlation",
        NUMBER,
        lambda t: _with_blocks(t, pl.col("steady_s")),
        _NODE,
    ),
    Claim(
        "small-blocks-lighter",
        "§1, §3.3",
        "More and smaller blocks lower CPU utilisation, on average",
        "",
        Positive(),
        "Rank correlation with idleness",
        NUMBER,
        lambda t: _with_blocks(t, -pl.col("cpu_utilisation")),
        _NODE,
    ),
    _faster_than("max"),
    _faster_than("random"),
    Claim(
        "lower-utilisation",
        "Abstract",
        "It has a lower median CPU utilisation than max and random",
        "by 12 to 17%",
        Untestable("it depends on the wait for the authors' node"),
        "Saving",
        CHANGE,
        lambda t: mean(_saved(t, "cpu_utilisation", "max", "random"), "saving", "policy"),
        "On loopback the submitter hardly waits, so it is nearly always busy under any policy.",
    ),
    Claim(
        "less-energy",
        "Abstract, §6",
        "It takes less computing, and so less energy, than max and random",
        "",
        Positive(),
        "Expected hashes saved",
        CHANGE,
        lambda t: mean(_saved(t, "work", "max", "random"), "saving", "policy"),
        "Hashes stand in for energy, which neither the paper nor we measured.",
    ),
    _better_than("max", "max"),
    _better_than("min", "min"),
    _better_than("random", "random"),
    _better_than(AGENTS[1], "fixed reward weights"),
    Claim(
        "optimal-size",
        "Abstract, §1",
        "It picks the best block size",
        "",
        Untestable("best means the authors' balance of latency and utilisation"),
        "Expected hashes beyond the best split in its data",
        CHANGE,
        _beyond_best,
        "Its reward is latency and utilisation, not hashes. What the critics take in is reconstructed.",
    ),
    Claim(
        "retrieval-helps",
        "Abstract, §5",
        "Retrieval improves its decisions",
        "",
        Positive(),
        "Expected hashes saved after training",
        CHANGE,
        lambda t: mean(
            paired(t["pretrained"], "work", "policy", "abs-td3", ["size"]).filter(policy="no-retrieval"),
            SAVING,
        ),
        "The paper runs no agent without it. Retrieval's temperature is reconstructed.",
    ),
    Claim(
        "reward-rises",
        "§4.2, Fig. 11",
        "The offline reward rises over the first 6,000 of 10,000 episodes",
        "",
        Positive(),
        "Rise",
        NUMBER,
        lambda t: mean(_own(t["training"]), _EARLY_GAIN),
        _NOISE,
    ),
    Claim(
        "reward-creeps-on",
        "§4.2, Fig. 11",
        "It goes on rising after that, more slowly",
        "",
        Positive(),
        "Slope",
        NUMBER,
        _slopes,
        _NOISE,
    ),
    Claim(
        "critics-converge",
        "§4.2, Fig. 12",
        "The critics' loss drops within about 1,000 episodes",
        "",
        Positive(),
        "Drop from the first hundred to the second thousand",
        CHANGE,
        lambda t: mean(
            _own(t["training"]), 1 - _during("critic_loss", 0.1, 0.2) / _during("critic_loss", 0, 0.01)
        ),
    ),
    Claim(
        "rewards-positive",
        "§4.3, Fig. 13",
        "Most online rewards are positive",
        "over half",
        Within(least=0.5),
        "Positive",
        SHARE,
        lambda t: mean(_own(t["online"]), pl.col("reward") > 0),
        _REWARD,
    ),
    Claim(
        "average-stays-positive",
        "§4.3, Fig. 13",
        "Their moving average over 30 submissions stays above zero",
        "",
        Within(least=0),
        "Its lowest point",
        NUMBER,
        lambda t: mean(_own(t["online"]), pl.col("reward").rolling_mean(ONLINE_WINDOW).min().over("seed")),
        _REWARD,
    ),
    Claim(
        "reward-range",
        "§4.3",
        "Online rewards lie in this range",
        "\N{MINUS SIGN}4.07 to 1.49",
        Untestable("its scale comes from the authors' data"),
        "Highest less lowest",
        NUMBER,
        lambda t: mean(_own(t["online"]), (pl.col("reward").max() - pl.col("reward").min()).over("seed")),
    ),
    Claim(
        "steadier",
        "§4.2, end of §4",
        "The actor's loss is stable, and latency and CPU vary less than under the baselines",
        "",
        Untestable("the text that we had gives no measure"),
    ),
    Claim(
        "adapts",
        "Abstract, §5",
        "Prioritised replay and the novelty bonus adapt more stably than standard RL",
        "",
        Untestable("the text names no such rival and no change to adapt to"),
    ),
]
# Even a count of hashes rests on measured time, since the agents are trained on it.
CLAIMS = [replace(claim, timed=claim.estimate is not None) for claim in _CLAIMS]
