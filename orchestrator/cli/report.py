"""tanglebed report"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter


def report(
    folder: Path,
    /,
    *,
    x: Annotated[str | None, Parameter(name="--x")] = None,
    y: Annotated[str | None, Parameter(name="--y")] = None,
    export: Annotated[list[Literal["pdf", "svg", "graphml"]] | None, Parameter(negative=())] = None,
) -> None:
    """Write report.html, one page that works offline, into a folder of results.

    Args:
        folder: The folder of a run, a sweep or trials.
        x: For a sweep, the varied key to draw along. By default the one with the most numbers.
        y: For a sweep, the one metric to draw: a column of aggregate.csv.
        export: Also write each chart, or a run's DAG, into the folder's figures/. Repeatable.
    """
    from orchestrator.results.report import build

    written = build.report(folder, x=x, y=y, export=export or ())
    print(written.sentence)
    print(f"Report: {written.path}")
    for path in written.exports:
        print(f"Exported: {path}")
    if export and not written.exports:
        print("Nothing was exported, as it has no chart.")
