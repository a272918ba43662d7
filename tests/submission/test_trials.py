import json
from collections import Counter

import numpy as np
import polars as pl
import pytest
import tomli_w
from aiohttp import web

from orchestrator.errors import InputError
from orchestrator.submission.clients import Outlook
from orchestrator.submission.measurements import read_measurements
from orchestrator.submission.rest import Info
from orchestrator.submission.terms import Terms
from orchestrator.submission.trials import submitter
from orchestrator.submission.trials.log import Log
from orchestrator.submission.trials.runner import _check_score
from orchestrator.submission.trials.settings import ONLINE_SIZES, Series
from orchestrator.submission.trials.studies import Compare
from orchestrator.submission.trials.summary import summarise


def test_the_default_sizes_are_the_papers():
    assert (len(ONLINE_SIZES), ONLINE_SIZES[:3], ONLINE_SIZES[-2:]) == (
        30,
        [5000, 8275, 11551],
        [96724, 100_000],
    )


def test_no_policy_keeps_a_place_in_the_order():
    groups = Compare(["max", "min", "planned"]).groups(Series(sizes=ONLINE_SIZES, repeats=10))
    assert all(len({t.policy for t in group}) == 3 and len({t.size for t in group}) == 1 for group in groups)
    assert min(Counter(group[0].policy for group in groups).values()) > 70


def test_collect_on_the_embedded_node_under_load(tanglebed, quick, tmp_path):
    (tmp_path / "quick.toml").write_text(tomli_w.dumps(quick))
    where = ["--scenario", tmp_path / "quick.toml", "--pow-score", 2, "--lifetime", 300, "--load", 50]
    status, said = tanglebed("trials", "collect", *where, "--sizes", 3000, "--out", tmp_path / "out")
    assert status == 0, said
    assert "9 trials to make, in about" in said
    table = pl.read_csv(tmp_path / "out" / "trials.csv")
    assert sorted(table["blocks"]) == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert (table["included"] == table["blocks"]).all()
    assert (table["inclusion_s"] > table["latency_s"]).all()
    assert (table["latency_s"] > table["mining_s"]).all()
    assert table.filter(blocks=1)["expected_hashes"].to_list() == [3**8] * 3
    assert min(table["cpu_s"].min(), table["hashes"].min()) > 0
    assert json.loads((tmp_path / "out" / "trials.json").read_text())["load_reached"] > 0
    assert read_measurements(tmp_path / "out" / "trials.csv").score == 2


def test_compare_resumes_after_the_node_fails(tanglebed, proxy, tmp_path):
    async def refuse_the_fourth(request, body):
        return web.Response(status=401) if request.method == "POST" and len(front.posted) == 3 else None

    with proxy(refuse_the_fourth) as front:
        command = ["trials", "compare", "--node", front.url, "--policies", "max,min", "--out", tmp_path]
        command += ["--sizes", "100,200", "--repeats", 2, "--wait", 0]
        status, said = tanglebed(*command)
        assert status == 1
        assert "needs a token" in said
        assert json.loads((tmp_path / "trials.json").read_text())["status"] == "unfinished"
        before = pl.read_csv(tmp_path / "trials.csv")
        assert "differ in seed" in tanglebed(*command, "--seed", 2)[1]
        front.meddle = None
        assert "5 trials to make" in tanglebed(*command)[1]
    after = pl.read_csv(tmp_path / "trials.csv")
    assert after.head(3).equals(before)
    assert (after["trial"].to_list(), len(front.posted)) == (list(range(1, 9)), 8)
    row = pl.read_csv(tmp_path / "summary.csv").row(
        by_predicate=(pl.col("policy") == "min") & (pl.col("metric") == "latency_s"), named=True
    )
    assert row["saving_low"] < row["saving"] < row["saving_high"]


def test_trials_do_not_resume_at_another_score(tmp_path):
    Log(tmp_path).add({"trial": 1, "score": 55})
    outlook = Outlook(Info("tanglebed", 1500, True), Terms(1500), 1.0)
    with pytest.raises(InputError, match="made at score 55"):
        _check_score(Compare(["max"]), Log(tmp_path), [outlook])


def test_submitters_as_ray_actors_share_the_groups(tanglebed, node, tmp_path):
    where = ["--node", node, "--address", "local", "--submitters", 2, "--out", tmp_path]
    status, said = tanglebed(
        "trials", "compare", *where, "--policies", "max,planned", "--sizes", 900, "--repeats", 4
    )
    assert status == 0, said
    table = pl.read_csv(tmp_path / "trials.csv")
    assert sorted(table["trial"]) == list(range(1, 9))
    assert table["inclusion_s"].null_count() == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--sizes", "5k"], "--sizes"),
        (["--repeats", "0"], "--repeats"),
        (["--policies", "max,max"], "only once"),
        (["--node", "http://127.0.0.1:1", "--pow-score", "6"], "no effect"),
        (["--node", "127.0.0.1:1"], "begins with http"),
        (["--submitters", "2"], "needs --address"),
    ],
)
def test_bad_input_writes_nothing(tanglebed, tmp_path, arguments, cause):
    status, said = tanglebed("trials", "compare", *arguments, "--out", tmp_path / "out")
    assert status == 2
    assert cause in said
    assert not (tmp_path / "out").exists()


def test_intervals_cover_the_true_saving_nineteen_times_in_twenty(monkeypatch):
    monkeypatch.setattr("orchestrator.submission.trials.summary.METRICS", ["latency_s"])
    rng, sizes, covered = np.random.default_rng(1), np.repeat(np.arange(1, 11), 4), 0
    for _ in range(300):
        design = {"size": sizes, "repeat": np.tile(np.arange(4), 10)}
        trials = pl.concat(
            pl.DataFrame(design | {"policy": policy, "latency_s": rng.gamma(3, scale * sizes)})
            for policy, scale in (("max", 1.0), ("other", 0.8))
        )
        row = summarise(trials, "max").row(1, named=True)
        covered += row["saving_low"] < 0.2 < row["saving_high"]
    assert 0.91 < covered / 300 < 0.99


def test_a_pi_reports_its_temperature_and_throttling(tmp_path, monkeypatch):
    for name in ("_TEMPERATURE", "_THROTTLED"):
        monkeypatch.setattr(submitter, name, tmp_path / name)
    assert submitter.board_state() == {}
    (tmp_path / "_TEMPERATURE").write_text("61835\n")
    (tmp_path / "_THROTTLED").write_text("50005\n")
    assert submitter.board_state() == {"temperature_c": 61.835, "throttled": 0x50005}
