"""What the POMDP paper claims, in our words. Its "Random" is `uniform`."""

import polars as pl

from orchestrator.papers.claims import Claim, Tables
from orchestrator.papers.estimates import LEAD, RATIO, SAVING, mean, only, paired
from orchestrator.papers.pomdp.experiments import LAZY_SHARE
from orchestrator.papers.rules import Positive, Untestable, Within
from orchestrator.papers.units import CHANGE, POINTS, SECONDS, SHARE, TIMES

_CONFIRMED = (
    "Confirmed means approved by 95 of 100 runs of the selector, at the end; the text sets no threshold. "
    "G-IOTA has a third parent."
)
_ORPHAN = "An orphan is a transaction of the first half with no approver at the end. The text sets no age."
_LAZY = (
    "One agent of five is lazy, or a quarter of many. The text does not say where its lazy tips come from."
)
_ATTACK = "The paper runs no attack. The attack, its measure and what the belief observes are reconstructed."
_SHARED_CODE = "The walks share one implementation here, so their costs differ less than the authors' may."
_WALKS = ("unweighted", "weighted", "hybrid-1", "hybrid-2", "g-iota")


def _honest(tables: Tables) -> pl.DataFrame:
    return tables["studies"].filter(lazy_share=0)


def _lazy(tables: Tables) -> pl.DataFrame:
    return tables["studies"].filter(lazy_share=LAZY_SHARE)


def _pomdp(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.filter(selector="pomdp")


def _rivals(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.filter(pl.col("selector") != "pomdp")


def _compared(
    runs: pl.DataFrame, metric: str, gain: pl.Expr, *cases: str, own: str = "pomdp"
) -> pl.DataFrame:
    return mean(paired(runs, metric, "selector", own, cases), gain, "selector", *cases)


def _confirms_most(study: str, where: str, text: str, paper: str = "") -> Claim:
    return Claim(
        f"confirms-most-by-{study}",
        where,
        f"It confirms more than each rival {text}",
        paper,
        Positive(),
        "Lead",
        POINTS,
        lambda t: _compared(_honest(t).filter(study=study), "confirmed_rate", LEAD, "setting"),
        _CONFIRMED,
    )


def _resists(attack: str, text: str, *rivals: str) -> Claim:
    def estimate(tables: Tables) -> pl.DataFrame:
        runs = only(tables["attacks"].filter(strategy=attack), "selector", "pomdp", *rivals)
        return _compared(runs, "attacker_approval_rate", -LEAD)

    measure = "Fewer approvals of attackers"
    return Claim(f"resists-{attack}", "§5.3, §6.1", text, "", Positive(), measure, POINTS, estimate, _ATTACK)


def _hurt_by_alpha(tables: Tables) -> pl.DataFrame:
    runs = only(_honest(tables).filter(study="alpha"), "level", 0.1, 1.0)
    rises = paired(runs, "orphan_rate", "level", 1.0, ["selector"]).with_columns(rise=LEAD)
    return _compared(
        only(rises, "selector", "weighted", "hybrid-1", "hybrid-2"), "rise", -LEAD, own="weighted"
    )


def _each_ahead(runs: pl.DataFrame, leaders: tuple[str, ...], others: tuple[str, ...]) -> pl.DataFrame:
    return pl.concat(
        _compared(only(runs, "selector", own, *others), "confirmed_rate", LEAD, own=own).with_columns(
            selector=f"{own} over " + pl.col("selector")
        )
        for own in leaders
    )


def _growth(tables: Tables) -> pl.DataFrame:
    runs = only(_pomdp(_honest(tables)).filter(study="transactions"), "level", 100.0, 1000.0)
    each = runs.with_columns(each=pl.col("selecting_cpu_s") / pl.col("selections"))
    return mean(paired(each, "each", "level", 1000), RATIO)


CLAIMS = [
    Claim(
        "confirmation-rate",
        "Abstract, Table 3",
        "POMDP confirms about nine in ten transactions",
        "89 to 94%",
        Untestable("the rate is not defined, and the paper's own counts are 14 to 23 of 200"),
        "Confirmed",
        SHARE,
        lambda t: mean(_pomdp(_honest(t)), "confirmed_rate"),
        _CONFIRMED,
    ),
    Claim(
        "rivals-confirmation-rate",
        "Table 3",
        "Its seven rivals confirm about half or less",
        "32 to 60%",
        Untestable("the rate is not defined"),
        "Confirmed",
        SHARE,
        lambda t: mean(_rivals(_honest(t)), "confirmed_rate"),
        _CONFIRMED,
    ),
    Claim(
        "confirms-most",
        "Table 3, §6.1",
        "Over all settings it confirms more than each rival",
        "89 to 94% against 32 to 60%",
        Positive(),
        "Lead",
        POINTS,
        lambda t: _compared(_honest(t), "confirmed_rate", LEAD),
        _CONFIRMED,
    ),
    _confirms_most("transactions", "§5.1.1, Fig. 5", "from 100 to 1,000 transactions"),
    _confirms_most("agents", "§5.1.2, Fig. 6", "with 2 to 20 agents", "14 to 23 against next to none"),
    _confirms_most("rate", "§5.1.3, Fig. 7", "at rates of 0.5 to 20", "14 to 18 against few"),
    _confirms_most("alpha", "§5.1.4, Fig. 8", "at alphas of 0.1 to 1"),
    _confirms_most("latency", "§5.1.5, Fig. 9", "at latencies of 0.1 to 5"),
    Claim(
        "next-best",
        "§6.1",
        "E-IOTA and G-IOTA confirm the most after it",
        "50 to 60%",
        Positive(),
        "Lead",
        POINTS,
        lambda t: _each_ahead(_honest(t), ("e-iota", "g-iota"), ("uniform", *_WALKS[:-1])),
        _CONFIRMED,
    ),
    Claim(
        "ahead-of-walks",
        "§5.1.1",
        "Uniform selection and E-IOTA confirm more than the five other walks",
        "",
        Positive(),
        "Lead",
        POINTS,
        lambda t: _each_ahead(_honest(t).filter(study="transactions"), ("uniform", "e-iota"), _WALKS),
        _CONFIRMED,
    ),
    Claim(
        "active-and-unchanged",
        "§5.1.1, §5.1.5",
        "It keeps more transactions active, and fewer unchanged",
        "61 to 94 against 37 to 45",
        Untestable("pending and unchanged are not defined"),
    ),
    Claim(
        "few-orphans",
        "Abstract, §5.1, §6.1",
        "It leaves few orphans, in every setting",
        "1 to 5%",
        Untestable("the text does not say when a transaction is an orphan"),
        "Orphans",
        SHARE,
        lambda t: mean(_pomdp(_honest(t)), "orphan_rate", "setting"),
        _ORPHAN,
    ),
    Claim(
        "rivals-orphans",
        "Table 3",
        "Each rival leaves many orphans",
        "15 to 35%",
        Untestable("the text does not say when a transaction is an orphan"),
        "Orphans",
        SHARE,
        lambda t: mean(_rivals(_honest(t)), "orphan_rate", "selector"),
        _ORPHAN + " The authors also changed some of the rivals, in ways that they do not state.",
    ),
    Claim(
        "fewest-orphans",
        "§5.4",
        "It leaves fewer orphans than each rival",
        "1 to 5% against 15 to 35%",
        Positive(),
        "Fewer orphans",
        POINTS,
        lambda t: _compared(_honest(t), "orphan_rate", -LEAD),
        _ORPHAN,
    ),
    Claim(
        "walks-orphan-at-speed",
        "§5.1.3",
        "At rate 20 all walks but E-IOTA leave more orphans than it does",
        "many against 7",
        Positive(),
        "More orphans",
        POINTS,
        lambda t: _compared(
            only(_honest(t).filter(study="rate", level=20), "selector", "pomdp", *_WALKS),
            "orphan_rate",
            -LEAD,
        ),
        _ORPHAN,
    ),
    Claim(
        "hybrids-and-alpha",
        "§5.1.4",
        "Alpha affects the two hybrids most",
        "",
        Untestable("it follows from how we reconstructed the hybrids"),
        "Rise in orphans from alpha 0.1 to 1, beyond the weighted walk's",
        POINTS,
        _hurt_by_alpha,
        "Both hybrids are reconstructed from one paragraph.",
    ),
    Claim(
        "no-lazy-tips",
        "Abstract, Table 3",
        "It approves no lazy tip, in any setting",
        "0%",
        Within(most=0.005),  # what rounds to the table's 0%
        "Lazy choices",
        SHARE,
        lambda t: mean(_pomdp(_lazy(t)), "lazy_rate", "setting"),
        _LAZY,
    ),
    Claim(
        "fewest-lazy-tips",
        "Table 3, §5.4",
        "It approves fewer lazy tips than each rival",
        "0% against 12 to 38%",
        Positive(),
        "Fewer lazy choices",
        POINTS,
        lambda t: _compared(_lazy(t), "lazy_rate", -LEAD),
        _LAZY,
    ),
    Claim(
        "unweighted-laziest",
        "§5.1.1, §5.4",
        "The unweighted walk approves the most lazy tips",
        "32 to 38%",
        Positive(),
        "More lazy choices",
        POINTS,
        lambda t: _compared(_lazy(t), "lazy_rate", LEAD, own="unweighted"),
        _LAZY,
    ),
    Claim(
        "search-helps",
        "Abstract, §5.4",
        "Looking ahead by tree search brings part of the gain",
        "",
        Positive(),
        "Confirmed beyond the belief alone",
        POINTS,
        lambda t: mean(paired(t["planning"], "confirmed_rate", "simulations", 128), LEAD),
        "The transitions that the search explores are reconstructed. Another model might reward it more.",
    ),
    Claim(
        "run-time",
        "§5.2, Fig. 10",
        "A run at rate 20 takes seconds, which suits IoT devices",
        "2.9 s",
        Untestable("it depends on the authors' laptop"),
        "CPU for a run",
        SECONDS,
        lambda t: mean(_pomdp(t["times"]).filter(rate=20), "cpu_s"),
        timed=True,
    ),
    Claim(
        "costs-like-walks",
        "§5.2, §6.1",
        "It costs little more than the walks",
        "2.9 s against 2.3 to 2.5",
        Untestable("the number of simulations is not given"),
        "CPU for a run at rate 20",
        TIMES,
        lambda t: _compared(only(t["times"].filter(rate=20), "selector", "pomdp", *_WALKS), "cpu_s", RATIO),
        timed=True,
    ),
    Claim(
        "uniform-cheapest",
        "§5.2",
        "Uniform selection is the cheapest",
        "under 0.6 s",
        Positive(),
        "CPU saved in selecting",
        CHANGE,
        lambda t: _compared(t["times"], "selecting_cpu_s", SAVING, own="uniform"),
        timed=True,
    ),
    Claim(
        "e-iota-cheap",
        "§5.2",
        "E-IOTA is the next cheapest",
        "under 3 s",
        Untestable("it depends on how the authors coded each walk"),
        "CPU saved in selecting",
        CHANGE,
        lambda t: _compared(
            t["times"].filter(pl.col("selector") != "uniform"), "selecting_cpu_s", SAVING, own="e-iota"
        ),
        _SHARED_CODE,
        timed=True,
    ),
    Claim(
        "weighted-dearest",
        "§5.2",
        "At rate 0.05 the weighted walk costs the most",
        "3.55 s",
        Untestable("it depends on how the authors coded each walk"),
        "Further CPU in selecting",
        CHANGE,
        lambda t: _compared(t["times"].filter(rate=0.05), "selecting_cpu_s", RATIO - 1, own="weighted"),
        _SHARED_CODE,
        timed=True,
    ),
    Claim(
        "weighted-cheaper-at-speed",
        "§5.2",
        "The weighted walk gets cheaper as the rate rises",
        "from 3.55 s",
        Untestable("here that comes from serving selections in batches"),
        "CPU saved from rate 0.05 to 20",
        CHANGE,
        lambda t: mean(
            paired(t["times"].filter(selector="weighted"), "selecting_cpu_s", "rate", 20).filter(rate=0.05),
            SAVING,
        ),
        "Much of that is the testbed's own doing: it serves more selections in one call at higher rates.",
        timed=True,
    ),
    Claim(
        "logarithmic-cost",
        "§5.2, Table 2",
        "A selection's cost grows at most with the logarithm of the DAG's size",
        "O(M(H + log N))",
        Untestable("at the paper's sizes and rate there is too little to search"),
        "CPU at 1,000 transactions against 100",
        TIMES,
        _growth,
        timed=True,
    ),
    _resists(
        "sybil", "It resists Sybils better than uniform and unweighted selection", "uniform", "unweighted"
    ),
    _resists("selfish", "It resists agents that favour their own blocks better than MCMC", "weighted"),
    Claim(
        "resists-flood",
        "§5.3, §6.1",
        "It resists flooding better than each rival",
        "",
        Positive(),
        "Wait saved, at the 99th percentile",
        CHANGE,
        lambda t: _compared(t["attacks"].filter(strategy="flood"), "wait_p99_s", SAVING),
        _ATTACK,
    ),
    Claim(
        "resists-double-spends",
        "§5.3",
        "It resists double spends better than the weighted walk",
        "",
        Untestable("its belief draws on confirmations in a way that is not stated"),
        "Fewer wins for a parasite chain",
        POINTS,
        lambda t: _compared(t["double-spends"], "forks", -LEAD),
        "The paper's belief draws on confirmed transactions, in a way that it does not state. Ours does not.",
    ),
    Claim(
        "grades",
        "Table 3",
        "It alone is stable in scale and highly resilient",
        "",
        Untestable("the grades have no measure"),
    ),
]
