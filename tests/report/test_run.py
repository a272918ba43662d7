import json
import runpy
import statistics
import subprocess
import sys
from collections import Counter

import networkx as nx
import pytest

import orchestrator
from orchestrator.cli import main
from orchestrator.results.report import wording
from orchestrator.results.report.build import page_of
from orchestrator.results.report.run import dag, timeline
from orchestrator.results.report.style import render
from orchestrator.words import NOTHING
from tests.helpers import dotted
from tests.report.folders import (
    SCRIPT,
    SMALL,
    Document,
    copy,
    edit_json,
    packed,
    parents,
    parts,
    plotted,
    rows,
)


@pytest.fixture(scope="module")
def shown(busy):
    return parts(busy)


@pytest.fixture(scope="module")
def honest(busy):
    return [row for row in rows(busy / "peers.csv") if row["role"] == "honest" and row["alive"]]


@pytest.fixture(scope="module")
def transactions(busy):
    return rows(busy / "transactions.csv")


def figure_in(text):
    return float(text.strip("% s").replace(",", "")) / (100 if "%" in text else 1)


def test_the_verdict_and_every_metric_are_those_of_the_summary(busy, shown):
    [summary], page = rows(busy / "summary.csv"), page_of(busy)
    assert page.sentence.startswith(
        f"Forked: {summary['forks']:.0f} double spends were confirmed on both sides"
    )
    assert f"{summary['split_verdicts']:.0f} transactions were confirmed by one peer and" in page.sentence
    listed = {row["Column"]: row for name in ("summary", "dag-summary") for row in shown[name].rows}
    metrics = {name: value for name, value in summary.items() if isinstance(value, float) and name != "seed"}
    assert {name: figure_in(row["Value"]) for name, row in listed.items()} == pytest.approx(metrics, rel=5e-3)
    assert len(page.tiles) == 7
    assert page.tiles.items() <= {row["Metric"]: row["Value"] for row in listed.values()}.items()


def test_the_timeline_draws_every_round_under_the_attack_and_the_faults(busy, shown):
    table = rows(busy / "timeline.csv")
    drawn = {(row["series"], row["time_s"]): row["value"] for row in plotted(shown["timeline"], "series")}
    names = ("issued", "confirmed", "pending", "rejected", "tips", "health")
    assert drawn == {(name, row["time_s"]): row[name] for row in table for name in names}
    end = table[-1]["time_s"]
    assert {(row["label"], row["start"], row["end"]) for row in plotted(shown["timeline"], "label")} == {
        ("Attack berserk-split from 4 s", 4, end),
        ("Partition of 9 peers from 6 to 9 s", 6, 9),
        ("Crash of 3 peers from 12 s", 12, end),
    }


def test_a_long_timeline_is_thinned_to_real_rounds_and_keeps_its_peaks(busy, monkeypatch):
    monkeypatch.setattr(timeline, "_BUCKETS", 4)
    drawn = plotted(parts(busy)["timeline"], "series")
    pending = {row["time_s"]: row["value"] for row in drawn if row["series"] == "pending"}
    every = {row["time_s"]: row["pending"] for row in rows(busy / "timeline.csv")}
    assert len(pending) <= 10 < len(every)
    assert pending.items() <= every.items()
    assert (max(pending.values()), max(pending)) == (max(every.values()), max(every))


def test_the_distributions_count_the_transactions(shown, transactions, honest):
    valid = [row for row in transactions if row["honest"] and row["kind"] == "valid"]
    moments = {
        "by one peer": [row["first_confirmed_s"] for row in valid],
        "by all": [
            row["last_confirmed_s"] if row["confirmed_peers"] == len(honest) else None for row in valid
        ],
        "approved": [row["first_approved_s"] for row in valid],
    }
    points = plotted(shown["confirmation"]) + plotted(shown["approval"])
    assert len(points) > 400
    for point in points:
        waits = [at - row["issued_s"] for at, row in zip(moments[point["series"]], valid, strict=True) if at]
        assert point["share"] == pytest.approx(sum(wait <= point["x"] for wait in waits) / len(valid))
    weighed = [row for row in transactions if row["honest"] and row["weight_mean"] is not None]
    assert {(bar["kind"], bar["weight"]): bar["count"] for bar in plotted(shown["weights"])} == Counter(
        (row["kind"], int(row["weight_mean"] + 0.5)) for row in weighed
    )


def test_the_peers_that_disagree_and_what_on(shown, transactions, honest):
    ledgers = Counter(row["ledger_digest"] for row in honest)
    assert len(ledgers) > 1
    assert [(row["Ledger"], int(row["Peers"])) for row in shown["ledgers"].rows] == ledgers.most_common(10)
    assert f"{len(honest)} honest peers ended with {len(ledgers)} ledgers" in shown["ledgers"].caption
    shares = [row["confirmed_peers"] / len(honest) for row in transactions]
    assert {round(bar["start"] * 20): bar["count"] for bar in plotted(shown["disagreement"])} == Counter(
        int(share * 20) for share in shares if 0 < share < 1
    )
    for row in shown["breaches"].rows:
        tx = transactions[int(row["Transaction"]) - 1]
        assert (int(row["Confirmed by"]), int(row["Rejected by"])) == (
            tx["confirmed_peers"],
            tx["rejected_peers"],
        )
        rivals = [
            other["confirmed_peers"] for other in transactions if other["conflict"] == (tx["conflict"] or -1)
        ]
        assert (row["Breach"] == "both sides confirmed") == (len(rivals) == 2 and all(rivals))


def test_hosts_add_up_their_actors_and_a_lost_one_is_named(busy, tmp_path):
    folder = copy(busy, tmp_path)
    (folder / "resources.csv").write_text(
        "host,peers,cores,cpu_s,voting_cpu_s,selecting_cpu_s,peak_memory_mb,max_lag_s,load,lost_s\n"
        "pi1,10,4,3,1,0.5,60,0.1,0.25,\npi1,10,4,5,2,0.5,70,0.4,0.5,\n<b>,10,4,,,,,,,7.5\n"
    )
    with (folder / "faults.csv").open("a") as file:
        file.write("crash,false,7.5,,10,<b>\npartition,false,1,2,20,pi1 pi2\n")
    shown = parts(folder)
    assert [list(row.values()) for row in shown["load"].rows] == [
        ["<b>", "1", "10", "4", *[NOTHING] * 4, "7.5 s"],
        ["pi1", "2", "20", "4", "0.75", "8 s", "130", "0.4 s", NOTHING],
    ]
    assert [(bar["part"], bar["value"]) for bar in plotted(shown["hosts"])] == [
        ("voting", 3),
        ("selecting tips", 1),
        ("the rest", 4),
    ]
    labels = [row["label"] for row in plotted(shown["timeline"], "label")]
    assert "Unplanned crash of 10 peers on <b> from 7.5 s" in labels
    notes = " ".join(page_of(folder).notes)
    assert "lost 10 peers on <b>" in notes
    assert "fell 0.4 s behind" in notes
    assert "No mail passed between actors on pi1 and pi2 from 1 s until 2 s" in notes


def test_the_dag_holds_every_block_with_its_fate(shown, transactions, honest):
    blocks = packed(shown["dag"])
    assert blocks["parents"] == [[], *map(parents, transactions)]
    assert set(blocks["fate"]) >= {"genesis", "confirmed", "rejected", "disputed"}
    for fate, row in zip(blocks["fate"][1:], transactions, strict=True):
        assert (fate == "confirmed") == (row["confirmed_peers"] == len(honest))
        assert (fate == "rejected") == (row["rejected_peers"] == len(honest))
        assert (fate == "disputed") == bool(row["confirmed_peers"] and row["rejected_peers"])
    assert all(len(set(blocks["lane"][place : place + 8])) == 8 for place in range(len(transactions) - 8))


def test_a_longer_dag_than_a_page_holds_is_cut_around_the_first_breach(busy, shown, monkeypatch):
    monkeypatch.setattr(dag, "HELD", 8)
    figure = parts(busy)["dag"]
    held = packed(figure)["tx"]
    assert len(held) == 8
    assert int(shown["breaches"].rows[0]["Transaction"]) in held
    assert f"holds transactions {held[0]} to {held[-1]} of 288" in figure.caption


def test_the_command_exports_without_numba_or_ray_and_keeps_the_name_as_text(busy, transactions, tmp_path):
    folder = copy(busy, tmp_path)
    scenario = folder / "scenario.toml"
    scenario.write_text(scenario.read_text().replace('"uniform"', '"plugin.py:Tips"'))
    (folder / "plugin.py").write_text("raise SystemExit('the plug-in ran')")
    code = "import sys, orchestrator.cli as cli; print(cli.main(), {'numba', 'ray'} & sys.modules.keys())"
    exports = ["--export", "pdf", "--export", "svg", "--export", "graphml"]
    done = subprocess.run(
        [sys.executable, "-c", code, "report", folder, *exports], capture_output=True, text=True
    )
    assert (done.stdout.splitlines()[-1:], done.stderr) == (["0 set()"], "")

    for name in ("timeline", "dag", "confirmation", "weights", "approval", "disagreement", "hosts"):
        assert (folder / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "Transaction" in (svg := (folder / "figures" / f"{name}.svg").read_text()) or "CPU time" in svg
    graph = nx.read_graphml(folder / "figures" / "dag.graphml", node_type=int)
    assert set(graph.edges) == {(row["tx"], parent) for row in transactions for parent in parents(row)}
    assert graph.nodes[0]["fate"] == "genesis"
    for row in transactions:
        for name in (
            "issuer",
            "honest",
            "kind",
            "conflict",
            "issued_s",
            "confirmed_peers",
            "last_confirmed_s",
        ):
            assert graph.nodes[row["tx"]].get(name) == row[name]

    page = Document(folder / "report.html")
    assert SCRIPT in page.texts
    assert [attributes["type"] for tag, attributes in page.tags if tag == "script"] == [
        "application/gzip",
        "module",
    ]
    assert [
        value for _, attributes in page.tags for key, value in attributes.items() if key in ("src", "href")
    ] == ["data:,"]


def test_a_name_that_is_a_formula_stays_text_in_the_tables_and_on_the_page(tmp_path):
    orchestrator.run(SMALL, {"name": "=1+1"}, out=tmp_path, actors=0)
    assert rows(tmp_path / "summary.csv")[0]["name"] == "'=1+1"
    assert "=1+1" in Document(orchestrator.report(tmp_path).path).texts
    assert "dag" not in parts(tmp_path)
    with pytest.raises(orchestrator.InputError, match="has no DAG"):
        orchestrator.report(tmp_path, export="graphml")


@pytest.mark.parametrize(
    ("keys", "says", "absent"),
    [
        (
            {"network__peers": 1, "workload__transactions": 1},
            "Passed: 1 honest peer confirmed every",
            "approval",
        ),
        (
            {"voting__protocol": "none", "workload__rate": 5.0},
            "valid transaction of the first half",
            "weights",
        ),
        ({"voting__max_rounds": 1}, "ended with some valid transactions unconfirmed.", "confirmation"),
        (
            {"workload__transactions": 0, "workload__invalid": 2},
            "no valid, uncontested transaction",
            "confirmation",
        ),
        (
            {
                "clock": "wall",
                "workload__transactions": 3,
                "voting__round_time": 0.01,
                "network__latency": 0.001,
                "voting__max_rounds": 2,
            },
            "Stalled",
            "confirmation",
        ),
    ],
)
def test_odd_runs_get_only_the_charts_that_apply(tmp_path, keys, says, absent):
    base = {"network": {"peers": 5}, "workload": {"transactions": 150}, "tips": {"selector": "uniform"}}
    orchestrator.run(base, dotted(keys), out=tmp_path, actors=0)
    page = page_of(tmp_path)
    assert says in page.sentence
    drawn = {figure.name for figure in page.figures if render(figure.chart, "pdf").startswith(b"%PDF")}
    assert {"timeline", "dag", absent} - drawn == {absent}


@pytest.mark.parametrize(
    ("status", "says"),
    [("interrupted", "was interrupted"), ("failed", "failed"), ("running", "not finished")],
)
def test_an_unfinished_run_says_so_and_shows_no_figure(busy, tmp_path, status, says):
    folder = copy(busy, tmp_path)
    (folder / "summary.csv").unlink()
    edit_json(folder / "run.json", status=status, error="<i>the disk is full")
    report = orchestrator.report(folder, export="svg")
    page = Document(report.path)
    assert says in report.sentence
    assert {report.sentence, "<i>the disk is full"} <= set(page.texts)
    assert report.exports == [tag for tag, _ in page.tags if tag in ("svg", "table")] == []


def test_bad_requests_are_refused_before_anything_is_written(busy, grid, tmp_path, capsys):
    run, newer, empty = copy(busy, tmp_path), copy(grid, tmp_path / "newer"), tmp_path / "empty"
    edit_json(newer / "sweep.json", format=2)
    empty.mkdir()
    for arguments, says in [
        ([empty], "is empty"),
        ([tmp_path], "has no run.json"),
        ([tmp_path / "absent"], "is not a folder"),
        ([newer], "has format 2, and this version reads 1"),
        ([run, "--y", "forks"], "--x and --y are for sweeps"),
        ([grid, "--x", "attacks.share"], "did you mean attacks.0.share?"),
        ([grid, "--y", "fork"], "did you mean forks?"),
        ([grid, "--y", "tips_mean"], "no values of tips_mean"),
        ([grid, "--export", "graphml"], "has no DAG"),
    ]:
        assert main(["report", *map(str, arguments)]) == 2
        assert says in capsys.readouterr().err
    (run / "run.json").write_text(json.dumps({"format": 1}))
    with pytest.raises(orchestrator.InputError, match="status"):
        orchestrator.report(run)
    assert list(tmp_path.rglob("report.html")) == []


def test_the_example_analyses_a_run(busy, transactions, request, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["analyse_run.py", str(busy)])
    runpy.run_path(str(request.config.rootpath / "examples" / "analyse_run.py"))
    early = [row for row in transactions if row["honest"] and row["kind"] == "valid" and row["issued_s"] < 10]
    waits = [row["last_confirmed_s"] - row["issued_s"] for row in early if row["last_confirmed_s"]]
    expected = f"0.00,{len(early)},{len(waits)},{statistics.median(waits):.2f},{max(waits):.2f}"
    assert capsys.readouterr().out.splitlines()[1] == expected


def test_a_share_is_never_rounded_to_all_or_none():
    shares = (1, 0.99999, 0.9989, 0.125, 0.00000001, 0)
    assert list(map(wording.percent, shares)) == ["100%", ">99.9%", "99.9%", "12.5%", "<0.01%", "0%"]
