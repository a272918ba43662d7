"""Writes the report of a folder, and its exports."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from orchestrator.errors import InputError, choices
from orchestrator.results.files import write_whole
from orchestrator.results.report.page import Page, html
from orchestrator.results.report.run.graphml import graphml
from orchestrator.results.report.run.page import run_page
from orchestrator.results.report.style import render
from orchestrator.results.report.sweep.page import sweep_page
from orchestrator.results.report.trials.page import trials_page

Export = Literal["pdf", "svg", "graphml"]


class Report(NamedTuple):
    path: Path
    sentence: str  # the verdict that the page opens with
    exports: list[Path]


def report(
    folder: str | PathLike[str],
    *,
    x: str | None = None,
    y: str | None = None,
    export: Export | Iterable[Export] = (),
) -> Report:
    """Write report.html into the folder of a run, a sweep or trials, and any exports into its figures/.

    For a sweep, `x` is the varied key to draw along, and `y` the one metric to draw.
    """
    folder, kinds = Path(folder), dict.fromkeys([export] if isinstance(export, str) else export)
    for kind in kinds:
        if kind not in get_args(Export):
            raise InputError(f"--export: {kind!r} is unknown; {choices(kind, get_args(Export))}")
    page, exports = page_of(folder, x, y), {}
    for kind in kinds:
        if kind == "graphml":
            exports[folder / "figures" / "dag.graphml"] = graphml(folder)
        else:
            for figure in page.figures:
                exports[folder / "figures" / f"{figure.name}.{kind}"] = render(figure.chart, kind)
    path = folder / "report.html"
    for file, content in ({path: html(page).encode()} | exports).items():
        try:
            file.parent.mkdir(exist_ok=True)
            write_whole(file, content)
        except OSError as error:
            raise InputError(f"cannot write {file}: {error.strerror}") from None
    return Report(path, page.sentence, list(exports))


def page_of(folder: Path, x: str | None = None, y: str | None = None) -> Page:
    # A run comes first, as one of its input files may have either of the other names.
    found = next((kind for kind in ("run", "sweep", "trials") if (folder / f"{kind}.json").is_file()), None)
    if found is None:
        fault = "is not a folder"
        if folder.is_dir():
            fault = "has no run.json, sweep.json or trials.json" if any(folder.iterdir()) else "is empty"
        raise InputError(f"{folder} {fault}. Name the folder of a run, a sweep or trials")
    if found == "sweep":
        return sweep_page(folder, x, y)
    if x is not None or y is not None:
        raise InputError(f"--x and --y are for sweeps, and {folder} holds none")
    return run_page(folder) if found == "run" else trials_page(folder)
