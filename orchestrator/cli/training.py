"""tanglebed trials train and tanglebed trials tune"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from orchestrator.cli.progress import progress_bar
from orchestrator.cli.submitting import Folder, Hypers, hyper_changes, notify, require_learning, trials_folder
from orchestrator.errors import InputError, choices

Data = Annotated[
    Path | None,
    Parameter(help="Measurements: collect's trials.csv, or your own. By default the shipped ones."),
]
Variant = Annotated[str, Parameter(help="abs-td3 as in the paper, fixed-td3, or this project's guided-td3.")]


def train(
    *,
    data: Data = None,
    variant: Variant = "abs-td3",
    hyper: Hypers = None,
    seed: int = 1,
    out: Folder = None,
) -> None:
    """Train ABS-TD3 offline, on measurements."""
    require_learning()
    from orchestrator.submission.policies import SHIPPED_DATA
    from orchestrator.submission.trials import training

    folder = trials_folder(out, "train")
    with progress_bar("episodes") as progress:
        training.train(data or SHIPPED_DATA, folder, _changes(variant, hyper), seed, progress, notify)
    print(f"Policy: {folder / 'policy.npz'}")


def tune(
    *,
    data: Data = None,
    variant: Variant = "abs-td3",
    hyper: Hypers = None,
    seed: int = 1,
    candidates: int = 100,
    out: Folder = None,
) -> None:
    """Search for ABS-TD3's hyperparameters, with Optuna and Hyperband.

    Args:
        candidates: How many settings to try.
    """
    require_learning()
    from orchestrator.submission.policies import SHIPPED_DATA
    from orchestrator.submission.trials import training

    folder = trials_folder(out, "tune")
    with progress_bar("candidates") as progress:
        best = training.tune(
            data or SHIPPED_DATA, folder, _changes(variant, hyper), seed, candidates, progress, notify
        )
    print("Best, for trials train:", *(f"--hyper {key}={str(value).lower()}" for key, value in best.items()))
    print(f"Results: {folder}")


def _changes(variant: str, hyper: list[str] | None) -> dict[str, Any]:
    from orchestrator.submission.abs_td3.settings import VARIANTS

    if variant not in VARIANTS:
        raise InputError(f"--variant: {variant} is unknown; {choices(variant, VARIANTS)}")
    return VARIANTS[variant] | hyper_changes(hyper)
