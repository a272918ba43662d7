"""tanglebed trials, and those of its commands that submit"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from orchestrator.cli.options import Assignments, overrides
from orchestrator.cli.progress import progress_bar
from orchestrator.cli.submitting import (
    NODE_HELP,
    ClientOption,
    Folder,
    Hypers,
    checked,
    hyper_changes,
    notify,
    require_learning,
    trials_folder,
)
from orchestrator.cli.training import train, tune
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from orchestrator.submission.trials.settings import Series, Site
    from orchestrator.submission.trials.studies import Study

trials = App(name="trials", help="Measure chunking policies, and train ABS-TD3.")


@Parameter(name="*")
@dataclass
class Options:
    """What the commands that submit share.

    Args:
        scenario: The network behind the embedded node, which is used when there is no --node.
        pow_score: The embedded node's score. By default 55.
        lifetime: Seconds for which the embedded node takes blocks. By default 3600.
        slots: How many posted blocks can enter the embedded network each second. By default 50.
        sizes: Message sizes in bytes, as A,B,C. By default the paper's: 8 for collect, 30 otherwise.
        repeats: How often each is submitted in each way. By default 3 for collect, 10 otherwise.
        load: Background blocks to post each second.
        wait: Seconds for a trial's blocks to be included. 0 does not look.
        workers: Threads that mine.
        address: A Ray cluster whose machines submit.
        submitters: How many, on that cluster. By default one per machine.
        seed: For the order of trials and the policies' draws.
    """

    node: Annotated[str | None, Parameter(help=NODE_HELP)] = None
    scenario: str | None = None
    assignments: Assignments = None
    pow_score: int | None = None
    lifetime: float | None = None
    slots: float | None = None
    sizes: str | None = None
    repeats: int | None = None
    load: float = 0.0
    wait: float = 120.0
    client: ClientOption = "native"
    workers: int = 1
    address: str | None = None
    submitters: int | None = None
    seed: int = 1
    out: Folder = None


@trials.command
def collect(*, options: Options | None = None) -> None:
    """Measure each size in many numbers of equal blocks: the data that train needs."""
    from orchestrator.submission.trials.settings import OFFLINE_SIZES
    from orchestrator.submission.trials.studies import Collect

    options = options or Options()
    _run(Collect(), _series(options, OFFLINE_SIZES, repeats=3), options)


@trials.command
def compare(
    *, policies: str = "max,min,random,fixed-td3,abs-td3,guided-td3,planned", options: Options | None = None
) -> None:
    """Measure policies against each other, interleaved, with intervals.

    Args:
        policies: Names, trained policies' files or file.py:Name, as A,B,C.
    """
    from orchestrator.submission.trials.settings import ONLINE_SIZES
    from orchestrator.submission.trials.studies import Compare

    options = options or Options()
    _run(Compare(_listed(policies)), _series(options, ONLINE_SIZES, repeats=10), options)


@trials.command
def online(*, policies: str = "guided-td3", hyper: Hypers = None, options: Options | None = None) -> None:
    """Let a trained policy go on learning at a node, beside the same policy frozen.

    Args:
        policies: The trained policy to go on from, then any others to measure beside it, as A,B,C.
    """
    require_learning()
    from orchestrator.submission.trials.online import Online
    from orchestrator.submission.trials.settings import ONLINE_SIZES

    options = options or Options()
    series = _series(options, ONLINE_SIZES, repeats=10)
    _run(Online(_listed(policies), hyper_changes(hyper), series.seed), series, options)


trials.command(train)
trials.command(tune)


def _run(study: Study, series: Series, options: Options) -> None:
    import asyncio

    from orchestrator.submission.trials.runner import run_trials

    site, folder = _site(options), trials_folder(options.out, study.name)
    with progress_bar("trials") as progress:
        table = asyncio.run(run_trials(study, series, site, folder, progress, notify))
    print(*study.describe(table), f"Results: {folder}", sep="\n")


def _series(options: Options, sizes: list[int], repeats: int) -> Series:
    from orchestrator.submission.trials.settings import Series

    given = options.sizes and [int(size) if size.isdecimal() else size for size in _listed(options.sizes)]
    return checked(
        Series,
        sizes=sizes if options.sizes is None else given,
        repeats=repeats if options.repeats is None else options.repeats,
        seed=options.seed,
        load=options.load,
        wait=options.wait,
    )


def _site(options: Options) -> Site:
    from orchestrator.engine.gateway_node import NodeSettings, node_scenario
    from orchestrator.submission.clients import ClientSettings
    from orchestrator.submission.endpoints import endpoints
    from orchestrator.submission.trials.settings import QUICK_SCORE, Embedded, Site

    client = checked(ClientSettings, client=options.client, workers=options.workers)
    if options.node is not None:
        embedded = (options.scenario, options.assignments, options.pow_score, options.lifetime, options.slots)
        if any(value is not None for value in embedded):
            raise InputError(
                "--scenario, --set, --pow-score, --lifetime and --slots have no effect with --node"
            )
        return Site(endpoints(options.node), client, options.address, options.submitters)
    score = QUICK_SCORE if options.pow_score is None else options.pow_score
    settings = checked(NodeSettings, pow_score=score, lifetime=options.lifetime, slots=options.slots)
    scenario = node_scenario(options.scenario, overrides(options.assignments))
    return Site(Embedded(scenario, settings), client, options.address, options.submitters)


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
