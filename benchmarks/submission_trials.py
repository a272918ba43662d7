"""The measured trials behind docs/trials.md, and the data and policies that ship.

python -m benchmarks.submission_trials data|compare|online
"""

import shutil
import sys
from pathlib import Path

import polars as pl
from cyclopts import App

from orchestrator.cli import main
from orchestrator.results.files import default_folder, write_csv
from orchestrator.submission.abs_td3.settings import VARIANTS
from orchestrator.submission.policies import SHIPPED, SHIPPED_DATA
from orchestrator.submission.trials.settings import OFFLINE_SIZES

REFERENCE = Path(__file__).parent.parent / "results" / "reference"

app = App()


@app.command
def data(out: Path | None = None) -> None:
    """Measure the shipped data set, and train the shipped policies on it. Needs a quiet machine."""
    folder = _trials("collect", "--repeats", "2", out=out)
    shutil.copy(folder / "trials.csv", SHIPPED_DATA)
    for variant in VARIANTS:
        shutil.copy(_trials("train", "--variant", variant) / "policy.npz", SHIPPED / f"{variant}.npz")


@app.command
def compare(repeats: int = 4) -> None:
    """Every policy at the eight sizes. Needs a quiet machine."""
    folder = _trials("compare", "--sizes", ",".join(map(str, OFFLINE_SIZES)), "--repeats", str(repeats))
    shutil.copy(folder / "summary.csv", REFERENCE / "submission-compare.csv")


@app.command
def online() -> None:
    """guided-td3 at a node whose steps in work lie at other sizes than those that it was trained on."""
    folder = _trials("online", "--pow-score", "23", "--repeats", "8")
    trials = pl.read_csv(folder / "trials.csv", infer_schema_length=None)
    learning, frozen = pl.col("policy") == "online", pl.col("policy") != "online"
    rounds = trials.group_by("repeat", maintain_order=True).agg(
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
