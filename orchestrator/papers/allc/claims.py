"""What the ALLC paper claims, in our words. Its abstract, figures and Table 2 are not in the text we had."""

import polars as pl

from orchestrator.papers.allc.experiments import CONFLICTS, EPISODE
from orchestrator.papers.claims import Claim, Tables
from orchestrator.papers.estimates import LEAD, RATIO, SAVING, mean, only, paired
from orchestrator.papers.rules import Never, Positive, Untestable, Within
from orchestrator.papers.units import CHANGE, NUMBER, POINTS, SECONDS, SHARE, TIMES

_ALL = Within(least=0.999)  # The paper's 1,000 transactions cannot show a smaller shortfall.
_FITTED = "The rule was reconstructed so as to agree with this, so it is no independent check."
_ATTACKS = "The five attacks are reconstructed, as the paper's table of them was not available."
_CONFLICTS = "The paper runs no double spend. How peers change their opinions is reconstructed."
_THEIR_MACHINE = Untestable("it is the run time of the authors' simulator")


def _allc(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(protocol="allc")


def _gain_by_step(table: pl.DataFrame, key: str, value: str, gain: pl.Expr) -> pl.DataFrame:
    """Each value of `key`, as `own`, against the next lower one."""
    steps = table.sort(key).with_columns(own=value, rival=pl.col(value).shift().over("seed"))
    return mean(steps.filter(pl.col(key) > pl.col(key).min()), gain, key)


def _confirmations(tables: Tables) -> pl.DataFrame:
    """The rounds in which something is confirmed."""
    gained = pl.col("confirmed").diff().fill_null(pl.col("confirmed")).over("seed")
    return tables["episodes"].with_columns(gained=gained).filter(pl.col("gained") > 0)


def _backlog_growth(tables: Tables) -> pl.DataFrame:
    issuing = pl.col("round") <= pl.col("round").filter(pl.col("issued").diff() > 0).max()
    ends = tables["episodes"].filter(issuing.over("seed"), pl.col("round") % EPISODE == 0)
    return mean(ends, (pl.col("pending").last() - pl.col("pending").first()).over("seed"))


def _forks(tables: Tables, split: float) -> pl.DataFrame:
    return mean(tables["conflicts"].filter(split=split), pl.col("forks") / CONFLICTS, "strategy")


CLAIMS = [
    Claim(
        "weight-floor",
        "§4.1, Fig. 9",
        "Among honest peers every transaction reaches 80% weight, whatever the prior",
        "all",
        _ALL,
        "Weights of 80% or more",
        SHARE,
        lambda t: mean(t["priors"], "confirmed_rate", "prior"),
        _FITTED,
    ),
    Claim(
        "lower-epsilon",
        "§4.1, Fig. 10",
        "Above 0, a lower epsilon gives epsilon-greedy more health",
        "",
        Positive(),
        "Health lost against the next lower epsilon",
        CHANGE,
        lambda t: _gain_by_step(t["epsilons"].filter(pl.col("epsilon") > 0), "epsilon", "health", SAVING),
    ),
    Claim(
        "best-epsilon",
        "§4.1, Fig. 10",
        "An epsilon of 0.05 gives the most health, more than greedy's 0",
        "",
        Untestable("the text does not say what exploring could find"),
        "Gain in health",
        CHANGE,
        lambda t: mean(paired(t["epsilons"], "health", "epsilon", 0.05), RATIO - 1, "epsilon"),
        "Here each transaction is selected on its own merit, so exploring has nothing to find.",
    ),
    Claim(
        "approval-time",
        "§4.1, Fig. 11",
        "ALLC takes about as long under each prior",
        "13.9 to 14.7 s",
        _THEIR_MACHINE,
        "CPU for a run",
        SECONDS,
        lambda t: mean(t["priors"], "cpu_s", "prior"),
        timed=True,
    ),
    Claim(
        "slower-than-greedy",
        "§4.1, Fig. 11",
        "ALLC is slower than greedy and epsilon-greedy",
        "14 s against 3.3 and 5.5",
        Positive(),
        "Further CPU for the vote",
        CHANGE,
        lambda t: mean(paired(t["bandits"], "voting_cpu_s", "protocol", "allc"), RATIO - 1, "protocol"),
        "A draw from the posterior is one look-up here. All three need the same number of rounds.",
        timed=True,
    ),
    Claim(
        "faster-than-mcmc",
        "§4.1, Fig. 11",
        "ALLC is faster than MCMC",
        "14 s against 17.3",
        Untestable("the text does not say when MCMC confirms"),
        "CPU against 100 walks a round",
        TIMES,
        lambda t: mean(
            paired(only(t["rates"], "protocol", "allc", "none"), "cpu_s", "protocol", "allc"), RATIO
        ),
        "In simulated time MCMC confirms sooner here, as it need not wait for an episode to end.",
        timed=True,
    ),
    Claim(
        "none-left-behind",
        "§4.1, §5",
        "No transaction is left behind, as weight does not depend on the DAG",
        "none",
        _ALL,
        "Confirmed, with lazy peers and a walk that orphans",
        SHARE,
        lambda t: mean(t["starved"], "confirmed_rate"),
        "The vote confirms blocks that stay tips. The paper builds its DAG after the vote.",
    ),
    Claim(
        "malicious-lightest",
        "§4.1",
        "Malicious transactions stay too light to be confirmed",
        "",
        Never(),
        "Invalid ones confirmed under attack",
        SHARE,
        lambda t: mean(t["invalid"], pl.col("invalid_confirmed") / CONFLICTS, "strategy"),
        _ATTACKS,
    ),
    Claim(
        "lazy-lightest",
        "§4.1, §5",
        "Lazy transactions get the least weight, and lazy tips vanish",
        "",
        Untestable("the text does not say how a voter tells a lazy one"),
    ),
    Claim(
        "shorter-as-tip",
        "§4.1",
        "At a higher rate a transaction is a tip for less time",
        "",
        Positive(),
        "Wait saved against the next lower rate",
        CHANGE,
        lambda t: _gain_by_step(_allc(t["rates"]), "rate", "wait_p50_s", SAVING),
        "A weighted walk builds the DAG here.",
    ),
    Claim(
        "agreement",
        "§4.2, Fig. 12",
        "Peers agree after one episode, under five attacks by 20% of them",
        "over 98% in almost all",
        Within(least=0.98),
        "Agreement",
        SHARE,
        lambda t: mean(_allc(t["attacks"]), "agreement", "strategy"),
        _ATTACKS,
    ),
    Claim(
        "honest-approved",
        "§4.2",
        "Under those attacks every honest transaction is approved",
        "all",
        _ALL,
        "Confirmed",
        SHARE,
        lambda t: mean(_allc(t["attacks"]), "confirmed_rate", "strategy"),
        _ATTACKS,
    ),
    Claim(
        "best-agreement",
        "§4.2, Fig. 12",
        "No rival agrees better under attack",
        "",
        Within(least=0),
        "Lead in agreement",
        POINTS,
        lambda t: mean(
            paired(t["attacks"], "agreement", "protocol", "allc", ["strategy"]), LEAD, "protocol", "strategy"
        ),
        "The text names no rival here, so they are the bandits of section 4.1. A tie counts for ALLC.",
    ),
    Claim(
        "time-under-attack",
        "§4.2, Fig. 13",
        "Approval takes about as long under each attack",
        "20 to 21.1 s",
        _THEIR_MACHINE,
        "CPU for a run",
        SECONDS,
        lambda t: mean(_allc(t["attacks"]), "cpu_s", "strategy"),
        timed=True,
    ),
    Claim(
        "health-under-attack",
        "§4.2",
        "Health under attack is in the thousands",
        "5,022 to 8,054",
        Untestable("the text gives health no scale"),
        "Likes for selected transactions, per peer",
        NUMBER,
        lambda t: mean(_allc(t["attacks"]), "health"),
    ),
    Claim(
        "faster-under-attack",
        "§5",
        "ALLC confirms faster under attack",
        "",
        Untestable("the text names no rival and no time"),
        "Time to confirm against greedy",
        TIMES,
        lambda t: mean(
            paired(t["attacks"], "confirm_p50_s", "protocol", "allc").filter(protocol="greedy"), RATIO
        ),
        "The bandits share ALLC's episodes here, so none of them confirms before an episode ends.",
    ),
    Claim(
        "consistent-when-lopsided",
        "§1, §2, §4.2",
        "The ledger stays consistent under attack, with double spends split 80/20",
        "",
        Never(),
        "Both sides confirmed",
        SHARE,
        lambda t: _forks(t, 0.8),
        _CONFLICTS,
    ),
    Claim(
        "consistent-when-even",
        "§1, §2, §4.2",
        "The ledger stays consistent under attack, with double spends split 50/50",
        "",
        Never(),
        "Both sides confirmed",
        SHARE,
        lambda t: _forks(t, 0.5),
        _CONFLICTS,
    ),
    Claim(
        "older-heavier",
        "§4.3, Fig. 14",
        "Older transactions have more cumulative weight",
        "",
        Positive(),
        "Rank correlation with age",
        NUMBER,
        lambda t: mean(
            t["ledger"], -pl.corr("tx", "weight", method="spearman").over("seed", "round"), "round"
        ),
        "That is true of nearly any DAG.",
    ),
    Claim(
        "first-confirmation",
        "§4.3, Fig. 15",
        "The first confirmation comes after two episodes",
        "round 20",
        Within(20, 20),
        "Round",
        NUMBER,
        lambda t: mean(_confirmations(t), pl.col("round").min().over("seed")),
        _FITTED,
    ),
    Claim(
        "fifty-an-episode",
        "§4.3, Fig. 15",
        "At five transactions a round, each episode confirms fifty",
        "50",
        Within(50, 50),
        "Confirmed at once",
        NUMBER,
        lambda t: mean(_confirmations(t), "gained", "round"),
        _FITTED,
    ),
    Claim(
        "keeps-pace",
        "§4.3, Fig. 16",
        "Confirmation keeps pace with issuing",
        "",
        Within(most=0),
        "Growth of the backlog",
        NUMBER,
        _backlog_growth,
    ),
    Claim(
        "light-and-fair",
        "§1, §5",
        "ALLC is fair, and light enough for small devices",
        "",
        Untestable("the text gives no measure and no device"),
    ),
]
