"""A sweep's page, and its verdict in a sentence."""

from collections import Counter
from pathlib import Path

import polars as pl

from orchestrator.errors import InputError, choices
from orchestrator.results.files import slug
from orchestrator.results.report.charts import cumulative, metric_axis
from orchestrator.results.report.page import Figure, Page, Sections, Table, dotted, metric_tables
from orchestrator.results.report.sweep.charts import curves, heat_map
from orchestrator.results.report.sweep.folder import Sweep
from orchestrator.results.report.sweep.layout import Layout
from orchestrator.results.report.wording import estimate, quantity, title
from orchestrator.words import counted, listed, number

_VERDICTS = ("forked_rate", "stalled_rate")
_DRAWN = (
    *_VERDICTS,
    *("agreement", "confirmed_rate", "forks", "confirm_p50_s", "rounds", "health", "reversals"),
    *("tips_mean", "orphan_rate", "wait_p50_s", "attacker_approval_rate"),
)
_MOST_CURVES, _MOST_ROWS, _MOST_ERRORS = 10, 20, 10


def sweep_page(folder: Path, x: str | None, y: str | None) -> Page:
    sweep = Sweep(folder)
    about = sweep.about
    varied = [f"{key} ({counted(len(values), 'value')})" for key, values in about.vary.items()]
    setting = " · ".join([*(varied or ["No key is varied"]), counted(about.seeds, "seed")])
    page = Page(
        "Sweep", str(about.scenarios[0].get("name")), "", "doubtful", setting, settings=_settings(sweep)
    )
    if about.status != "finished":
        done = f"{sweep.journalled():,} of {counted(sweep.total, 'run')}"
        page.sentence = f"This sweep is unfinished, with {done} done, so it has no tables yet."
        page.notes = ["If it is no longer going, the command that started it resumes it."]
        return page
    verdicts = Counter(sweep.runs["verdict"].fill_null("failed"))
    counts = {"passed": verdicts["pass"]} | {name: verdicts[name] for name in ("stalled", "forked", "failed")}
    outcomes = [f"{count:,} {name}" for name, count in counts.items() if count]
    page.sentence = f"Of {counted(sweep.total, 'run')}, {listed(outcomes)}{_flawless(sweep)}."
    if len(outcomes) == 1 and sweep.total > 1:
        page.sentence = f"All {sweep.total:,} runs {max(counts, key=counts.__getitem__)}."
    page.tone = "bad" if counts["forked"] else "good" if counts["passed"] == sweep.total else "doubtful"
    if counts["failed"]:
        page.notes = [
            "Failed runs are left out of every figure. The command that made the sweep tries them again."
        ]
    if counts["failed"] < sweep.total:
        if y is not None and y not in sweep.metrics:
            raise InputError(f"--y: this sweep has no values of {y}; {choices(y, sweep.metrics)}")
        if x is not None and not sweep.vary:
            raise InputError("--x: this sweep varies no key")
        page.sections = _across_keys(sweep, x, y) if sweep.vary else _across_seeds(sweep, y)
    page.sections["Failed runs"] = [_errors(sweep)] if counts["failed"] else []
    return page


def _across_keys(sweep: Sweep, x: str | None, y: str | None) -> Sections:
    table, lines, cells = sweep.aggregate, Layout(sweep, x, _MOST_CURVES), Layout(sweep, x, _MOST_ROWS)
    changing = [name for name in sweep.metrics if table[name].drop_nulls().n_unique() > 1]
    drawn = [y] if y else [name for name in _DRAWN if name in changing] or ["forked_rate"]
    mapped = [y] if y and y not in _VERDICTS else []
    ranges = {
        name: {"Lowest": quantity(name, min(values)), "Highest": quantity(name, max(values))}
        for name, values in ((name, table[name].drop_nulls()) for name in sweep.metrics)
    }
    caption = "Of the combinations' means in aggregate.csv. Draw any of them with --y and its column."
    return {
        "Where it breaks": [heat_map(cells, name) for name in _VERDICTS],
        "Curves": [*(curves(lines, name) for name in drawn), *(heat_map(cells, name) for name in mapped)],
        "Summary": metric_tables(ranges, caption),
    }


def _across_seeds(sweep: Sweep, y: str | None) -> Sections:
    runs, means = sweep.runs.drop_nulls("verdict"), sweep.aggregate.row(0, named=True)
    changing = [name for name in _DRAWN if name in runs.columns and runs[name].drop_nulls().n_unique() > 1]
    figures: list[Figure | Table] = []
    for name in [y] if y in runs.columns else changing:
        chart = cumulative({name: runs[name].drop_nulls()}, metric_axis(name), "Runs with at most that")
        caption = f"{name}, over {counted(runs[name].count(), 'run')}."
        figures.append(Figure(f"{slug(name)}-by-run", title(name), caption, chart))
    cells = {
        name: {
            "Mean (95% interval)": estimate(name, means[name], means[f"{name}_low"], means[f"{name}_high"])
        }
        for name in sweep.metrics
    }
    return {"Summary": metric_tables(cells, "From aggregate.csv."), "From seed to seed": figures}


def _flawless(sweep: Sweep) -> str:
    """A clause that names the algorithms whose every run passed, where others' did not."""
    passed = (pl.col("forked_rate") + pl.col("stalled_rate") + pl.col("failed") == 0).fill_null(False)
    for key, values in sweep.vary.items():
        names = sweep.aggregate.filter(passed.all().over(key))[key].unique(maintain_order=True).to_list()
        if all(isinstance(value, str) for value in values) and 0 < len(names) < len(values):
            return f"; only with {listed(names, 4)} did every run pass"
    return ""


def _errors(sweep: Sweep) -> Table:
    errors = sweep.runs.drop_nulls("error").group_by("error").len().sort(-pl.col("len").cast(int), "error")
    rows = [{"Runs": number(count), "Error": error} for error, count in errors.head(_MOST_ERRORS).rows()]
    return Table("errors", "The commonest errors", "From runs.csv.", rows)


def _settings(sweep: Sweep) -> dict[str, object]:
    """The varied keys, then those that no combination sets differently."""
    values: dict[str, set[str]] = {}
    for scenario in sweep.about.scenarios:
        for key, value in dotted(scenario):
            values.setdefault(key, set()).add(value)
    fixed = {key: found.pop() for key, found in values.items() if len(found) == 1 and key not in sweep.vary}
    return {**sweep.vary, **fixed, "versions": sweep.about.versions}
