"""Reading folders and reports back, with none of the report's own code."""

import base64
import csv
import gzip
import json
import shutil
from html.parser import HTMLParser

import altair as alt

from orchestrator.results.report.build import page_of

SCRIPT = "<script>alert(1)</script>"
BUSY = {
    "name": SCRIPT,
    "network": {"peers": 30},
    "workload": {"transactions": 250, "rate": 10.0, "invalid": 6, "double_spends": 16},
    "voting": {"max_rounds": 30, "allc": {"quorum": 10}},
    "tips": {"selector": "uniform"},
    "attacks": [{"share": 0.2, "start": 4.0}],
    "faults": [{"kind": "partition", "start": 6.0, "end": 9.0, "share": 0.3}, {"start": 12.0, "share": 0.1}],
}
SMALL = {"network": {"peers": 20}, "workload": {"transactions": 5, "double_spends": 5, "preloaded": True}}


def rows(path):
    """Numbers as floats, and empty cells as None."""

    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return {"": None, "true": True, "false": False}.get(cell, cell)

    with path.open(newline="") as file:
        return [{name: value(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def parents(row):
    return [int(float(parent)) for parent in str(row["parents"]).split()]


def rewrite(path, change, encoding="utf-8", **dialect):
    """`change` takes and returns the lines of cells, header first."""
    with path.open(newline="") as file:
        lines = list(csv.reader(file))
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(change(lines))


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("report.html", "figures"))


def parts(folder, **options):
    return {part.name: part for section in page_of(folder, **options).sections.values() for part in section}


def plotted(figure, *columns):
    """The rows of the chart's data that have these columns."""
    with alt.data_transformers.enable("default", max_rows=None):
        datasets = figure.chart.to_dict(validate=False)["datasets"].values()
    return [row for dataset in datasets for row in dataset if set(columns) <= set(row)]


def packed(figure):
    return json.loads(gzip.decompress(base64.b64decode(figure.explorer)))


class Document(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    @property
    def labels(self):
        return [attributes["aria-label"] for _, attributes in self.tags if "aria-label" in attributes]
