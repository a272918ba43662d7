"""What a report holds, and its HTML."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import altair as alt
import jinja2

from orchestrator.results.report.style import render
from orchestrator.results.report.wording import DAG_METRICS, title

_SCRIPTS = ("hints.js", "dag-blocks.js", "dag-drawing.js", "dag-controls.js")


class Figure(NamedTuple):
    name: str  # of its exported file
    title: str
    caption: str
    chart: alt.TopLevelMixin
    wide: bool = False
    explorer: str | None = None  # the packed DAG, which the page shows in place of the chart


class Table(NamedTuple):
    name: str
    title: str
    caption: str
    rows: Sequence[Mapping[str, str]]
    wide: bool = False


Sections = dict[str, Sequence[Figure | Table]]  # by heading; an empty one is left out


@dataclass
class Page:
    kind: str
    name: str
    sentence: str  # the verdict, which the page opens with
    tone: Literal["good", "doubtful", "bad", "plain"] = "plain"
    setting: str = ""
    notes: list[str] = field(default_factory=list)
    tiles: dict[str, str] = field(default_factory=dict)
    sections: Sections = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def figures(self) -> list[Figure]:
        return [part for parts in self.sections.values() for part in parts if isinstance(part, Figure)]


def metric_tables(cells: Mapping[str, Mapping[str, str]], caption: str) -> list[Table]:
    """A row of `cells` for each metric."""
    rows: dict[str, list[dict[str, str]]] = {"Ledgers": [], "Shape of the DAG": []}
    for metric, row in cells.items():
        group = "Shape of the DAG" if metric in DAG_METRICS else "Ledgers"
        rows[group].append({"Metric": title(metric), "Column": metric, **row})
    names = ("summary", "dag-summary")
    return [
        Table(name, group, caption, rows[group])
        for name, group in zip(names, rows, strict=True)
        if rows[group]
    ]


def html(page: Page) -> str:
    files = jinja2.PackageLoader(__package__, "web")
    templates = jinja2.Environment(
        loader=files, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = "\n".join(files.get_source(templates, name)[0] for name in _SCRIPTS)
    return templates.get_template("page.html").render(
        page=page,
        settings=dict(dotted(page.settings)),
        svg=lambda chart: render(chart, "svg").decode(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def dotted(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Nested settings under the keys that `--set` takes."""
    if isinstance(value, list) and all(isinstance(item, Mapping) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from dotted(inner, f"{key}.{name}" if key else name)
    elif value is not None:
        yield key, ", ".join(map(setting, value if isinstance(value, list) else [value]))


def setting(value: Any) -> str:
    """As TOML spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
