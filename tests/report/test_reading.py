"""Tables that a spreadsheet has saved give the same report, or a clear error."""

import pytest

from orchestrator import InputError
from orchestrator.results import folder as run_folder
from orchestrator.results import journal
from orchestrator.results.report import reading
from orchestrator.results.report.build import page_of
from orchestrator.submission import measurements
from tests.report.folders import copy, plotted, rewrite


def as_a_spreadsheet(lines):
    """Sorted the other way, with a column of notes, an empty row, TRUE, and 1 for 1.0."""
    cells = [
        [cell.upper() if cell in ("true", "false") else cell.removesuffix(".0") for cell in line]
        for line in lines
    ]
    return [[*lines[0], "notes"], *([*line, "x"] for line in cells[:0:-1]), [""] * (len(lines[0]) + 1)]


def contents(folder):
    page = page_of(folder)
    tables = [part.rows for parts in page.sections.values() for part in parts if part not in page.figures]
    return page.sentence, page.tiles, tables, [(plotted(figure), figure.explorer) for figure in page.figures]


def test_it_reads_the_formats_that_are_written():
    assert reading.FORMAT == run_folder.FORMAT == journal.FORMAT == measurements.FORMAT


@pytest.mark.parametrize("kind", ["busy", "grid"])
def test_saving_again_changes_nothing(kind, request, tmp_path):
    original = request.getfixturevalue(kind)
    folder = copy(original, tmp_path)
    for path in folder.glob("*.csv"):
        rewrite(path, as_a_spreadsheet, "utf-8-sig", lineterminator="\r\n")
    assert contents(folder) == contents(original)


def cell(column, text):
    def change(lines):
        lines[-1][lines[0].index(column)] = text
        return lines

    return change


def cut(lines):
    return lines[:-1]


@pytest.mark.parametrize(
    ("kind", "file", "change", "options", "says"),
    [
        ("busy", "summary", list, {"delimiter": ";"}, "it has no column verdict"),
        ("busy", "peers", list, {"encoding": "utf-16"}, "as CSV UTF-8"),
        ("busy", "peers", lambda lines: [], {}, "not a table"),
        ("busy", "summary", cell("agreement", "95%"), {}, "column agreement holds '95%'"),
        ("busy", "timeline", cell("time_s", "1,5"), {}, "column time_s holds '1,5'"),
        ("busy", "transactions", cell("honest", "WAHR"), {}, "column honest holds 'WAHR'"),
        ("busy", "transactions", cell("confirmed_peers", ""), {}, "holds an empty cell"),
        ("busy", "transactions", cell("parents", "120121"), {}, "names a transaction that is not there"),
        *(
            ("busy", file, cut, {}, "rows are missing")
            for file in ("transactions", "peers", "timeline", "resources")
        ),
        ("grid", "runs", cut, {}, "rows are missing"),
        ("grid", "aggregate", cut, {}, "not the combinations of sweep.json"),
    ],
)
def test_a_table_that_lost_something_is_refused(kind, file, change, options, says, request, tmp_path):
    path = copy(request.getfixturevalue(kind), tmp_path) / f"{file}.csv"
    rewrite(path, change, **options)
    with pytest.raises(InputError, match=f"{file}.csv is not as it was written.*{says}"):
        page_of(path.parent)
