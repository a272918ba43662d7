"""The page of a folder of trials, by the command that made it."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from orchestrator.results.report.page import Page
from orchestrator.results.report.reading import read_record
from orchestrator.results.report.trials.submissions import submissions
from orchestrator.results.report.trials.training import training, tuning


class _Settings(BaseModel):
    model_config = ConfigDict(extra="allow")

    command: Literal["collect", "compare", "online", "train", "tune"]


class _About(BaseModel):
    status: Literal["unfinished", "finished"]
    version: str
    settings: _Settings
    load_reached: float | None = None


def trials_page(folder: Path) -> Page:
    about = read_record(folder / "trials.json", _About)
    command, finished = about.settings.command, about.status == "finished"
    settings = about.settings.model_dump() | about.model_dump(include={"load_reached", "version"})
    page = Page("Trials", command, "", setting="", settings=settings)
    file = folder / {"train": "training.csv", "tune": "tuning.csv"}.get(command, "trials.csv")
    fillers: dict[str, Callable[[Page, Path], None]] = {"train": training, "tune": tuning}
    if finished or file.exists():
        if command in fillers:
            fillers[command](page, file)
        else:
            submissions(page, file, summarised=finished and command != "collect")
    if not finished:
        page.tone, page.notes = "doubtful", ["The same options and --out go on from here."]
        page.sentence = f"These trials are unfinished. {page.sentence or 'They have no results yet.'}"
    return page
