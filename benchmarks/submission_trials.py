"""The measured trials behind docs/trials.md, and the data and policies that ship.

python -m benchmarks.submission_trials data|online
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
from cyclopts import App

from orchestrator.cli import main
from orchestrator.results.files import default_folder, write_csv
from orchestrator.submission.abs_td3.settings import VARIANTS
from orchestrator.submission.policies import SHIPPED, SHIPPED_DATA, Max
from orchestrator.submission.terms import Terms
from orchestrator.submission.trials.settings import ONLINE_SIZES

REFERENCE = Path(__file__).parent.parent / "results" / "reference"

CHANGED_SCORE = 23

app = App()


@app.command
def data(out: Path | None = None) -> None:
    """Measure the shipped data set, and train the shipped policies on it. Needs a quiet machine."""
    folder = _trials("collect", "--repeats", "2", out=out)
    shutil.copy(folder / "trials.csv", SHIPPED_DATA)
    for variant in VARIANTS:
        shutil.copy(_trials("train", "--variant", variant) / "policy.npz", SHIPPED / f"{variant}.npz")


@app.command
def online(out: Path | None = None) -> None:
    """guided-td3 at a node whose steps in work lie at other sizes than those that it was trained on."""
    folder = _trials("online", "--pow-score", str(CHANGED_SCORE), "--repeats", "8", out=out)
    trials = pl.read_csv(folder / "trials.csv", infer_schema_length=None)
    learning, frozen = pl.col("policy") == "online", pl.col("policy") != "online"
    terms, rng = Terms(CHANGED_SCORE), np.random.default_rng()
    with_max = sum(terms.expected_hashes(Max().split(size, terms, rng)) for size in ONLINE_SIZES)
    rounds = trials.group_by("repeat", maintain_order=True).agg(
        max_hashes=pl.lit(with_max),
        frozen_hashes=pl.col("nominal_hashes").filter(frozen).sum(),
        learned_hashes=pl.col("exploit_hashes").sum(),
        exploring_hashes=pl.col("nominal_hashes").filter(learning).sum(),
    )
    write_csv(REFERENCE / "submission-online.csv", rounds)
    print(rounds)


def _trials(command: str, *options: str, out: Path | None = None) -> Path:
    folder = out or default_folder(command)
    if status := main(["trials", command, *options, "--out", str(folder)]):
        sys.exit(status)
    return folder


if __name__ == "__main__":
    app()
