"""On made-up measurements, in the real writers' tables. test_browser.py makes real trials."""

import statistics
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from scipy import stats

import orchestrator
from orchestrator.results.files import write_csv
from orchestrator.results.report.build import page_of
from orchestrator.results.report.trials import submissions
from orchestrator.submission.terms import CAPACITY, Terms, equal_split
from orchestrator.submission.trials.folder import TrialFolder
from orchestrator.submission.trials.log import Log
from orchestrator.submission.trials.summary import summarise
from tests.report.folders import Document, edit_json, parts, plotted, rewrite, rows

TERMS, SIZES = Terms(55), (10_000, 12_000)


def trials(folder, command, blocks):
    """`blocks` gives each policy's count. The first is the baseline."""
    rng, log = np.random.default_rng(1), Log(folder)
    with TrialFolder(folder, {"command": command, "policies": list(blocks)}):
        for repeat, size, policy in ((r, s, p) for r in (1, 2, 3) for s in SIZES for p in blocks):
            chunks = equal_split(size, blocks[policy])
            work = TERMS.expected_hashes(chunks)
            row = {"trial": len(log.rows) + 1, "repeat": repeat, "policy": policy, "size": size, "score": 55}
            row |= {"blocks": len(chunks), "largest_block": max(chunks), "client": "native", "host": "pi"}
            row |= {
                "expected_hashes": work,
                "nominal_hashes": work,
                "hashes": int(work * rng.uniform(0.5, 1.5)),
            }
            row |= {
                name: work / 1e7 * rng.uniform(0.9, 1.1) for name in ("latency_s", "cpu_s", "cpu_utilisation")
            }
            if policy == "online":
                row |= {"reward": rng.normal(), "exploit_hashes": 3**13 // repeat}
            log.rows.append(row)
        log.save()
        if command != "collect":
            write_csv(folder / "summary.csv", summarise(log.table(), next(iter(blocks))))
    return rows(folder / "trials.csv")


def grouped(table, column, *keys):
    groups = defaultdict(list)
    for row in table:
        groups[tuple(str(row[key]).lstrip("'") if key == "policy" else row[key] for key in keys)].append(
            row[column]
        )
    return groups


@pytest.mark.parametrize("most_points", [60, 1])
def test_compare_draws_means_with_students_intervals(tmp_path, monkeypatch, most_points):
    monkeypatch.setattr(submissions, "_MOST_POINTS", most_points)
    table, shown = trials(tmp_path, "compare", {"max": 1, "=1+1": 2, "<b>": 4}), parts(tmp_path)
    for metric in ("latency_s", "cpu_s", "cpu_utilisation"):
        drawn = {(point["series"], point["size"]): point for point in plotted(shown[f"{metric}-by-size"])}
        assert len(drawn) == 6
        for key, values in grouped(table, metric, "policy", "size").items():
            interval = stats.t.interval(0.95, 2, statistics.mean(values), stats.sem(values))
            assert [drawn[key][name] for name in ("value", "low", "high")] == pytest.approx(
                [statistics.mean(values), *interval]
            )


def test_compare_opens_with_the_best_saving_in_the_summary(tmp_path):
    trials(tmp_path, "compare", {"max": 1, "=1+1": 2, "<b>": 4})
    summary = {(row["policy"].lstrip("'"), row["metric"]): row for row in rows(tmp_path / "summary.csv")}
    report = orchestrator.report(tmp_path, export="pdf")
    assert report.sentence == (
        "Policy <b> needed the fewest expected hashes, 55.6% fewer than max; "
        f"its latency was {summary['<b>', 'latency_s']['saving'] * 100:.3g}% lower."
    )
    assert {"=1+1", "<b>"} <= set(Document(report.path).texts)
    dots = [dot for dot in plotted(parts(tmp_path)["savings"], "series") if dot["series"] == "CPU time"]
    assert {dot["policy"]: [dot["value"], dot["low"], dot["high"]] for dot in dots} == {
        policy: [summary[policy, "cpu_s"][name] for name in ("saving", "saving_low", "saving_high")]
        for policy in ("=1+1", "<b>")
    }
    rewrite(tmp_path / "trials.csv", lambda lines: lines[:-1])
    with pytest.raises(orchestrator.InputError, match=r"not those that summary\.csv counts"):
        page_of(tmp_path)


@pytest.mark.parametrize(
    ("blocks", "says"), [({"max": 1}, "the only policy"), ({"four": 4, "one": 1}, "No policy needed fewer")]
)
def test_compare_without_a_winner_names_none(tmp_path, blocks, says):
    trials(tmp_path, "compare", blocks)
    assert says in page_of(tmp_path).sentence


def test_collect_draws_the_staircase_that_the_planner_climbs(tmp_path):
    table, shown = trials(tmp_path, "collect", {"equal-1": 1, "equal-2": 2, "equal-4": 4}), parts(tmp_path)
    assert "need 55.6% fewer expected hashes" in orchestrator.report(tmp_path, export="pdf").sentence
    points = plotted(shown["staircase"])
    first, *steps, last = [point for point in points if "says" not in point]
    assert (len(steps), last["data"]) == (4, CAPACITY)
    for step in steps:
        assert (
            step["hashes"]
            == TERMS.expected_hashes([step["data"]])
            == 3 * TERMS.expected_hashes([step["data"] - 1])
        )
    assert first["hashes"] * 3 == steps[0]["hashes"]
    assert {point["data"]: point["hashes"] for point in points if "says" in point} == pytest.approx(
        {
            data: statistics.mean(tried) / count
            for (data, count), tried in grouped(table, "hashes", "largest_block", "blocks").items()
        }
    )
    assert {
        (p["size"], p["blocks"]): p["value"] for p in plotted(shown["latency_s-by-blocks"])
    } == pytest.approx(
        {
            key: statistics.mean(values)
            for key, values in grouped(table, "latency_s", "size", "blocks").items()
        }
    )


def test_online_judges_whole_repeats_and_unfinished_trials_ignore_an_old_summary(tmp_path):
    table = trials(tmp_path, "online", {"frozen": 1, "online": 2})
    assert "In repeat 3, the learner's choices without noise needed 66.7% fewer" in page_of(tmp_path).sentence
    rewards = [row["reward"] for row in table if row["policy"] == "online"]
    assert [point["value"] for point in plotted(parts(tmp_path)["reward"])] == rewards

    rewrite(tmp_path / "trials.csv", lambda lines: lines[:-2])
    edit_json(tmp_path / "trials.json", status="unfinished")
    assert page_of(tmp_path).sentence.startswith("These trials are unfinished. In repeat 2,")
    assert "savings" not in parts(tmp_path)
    rewrite(tmp_path / "trials.csv", lambda lines: lines[:1])
    assert orchestrator.report(tmp_path).sentence == "These trials are unfinished. They have no results yet."


def test_training_is_drawn_in_means_of_episodes(tmp_path):
    episodes = pl.DataFrame({"episode": range(1, 301)})
    loss = pl.when(pl.col("episode") > 30).then(1.0)
    with TrialFolder(tmp_path, {"command": "train", "episodes": 300}):
        write_csv(
            tmp_path / "training.csv",
            episodes.with_columns(reward="episode", critic_loss=loss, actor_loss=None),
        )
    shown = parts(tmp_path)
    assert "from 15.5 in the first tenth to 286 in the last" in page_of(tmp_path).sentence
    assert [(point["step"], point["value"]) for point in plotted(shown["reward"])] == [
        (step, step - 1) for step in range(3, 301, 3)
    ]
    assert (list(shown), plotted(shown["critic_loss"])[0]["step"]) == (["reward", "critic_loss"], 33)


def test_tuning_never_crowns_a_pruned_candidate(tmp_path):
    with TrialFolder(tmp_path, {"command": "tune", "searched": ["actor_rate", "batch"]}):
        (tmp_path / "tuning.csv").write_text(
            "candidate,pruned,episodes,reward,actor_rate,batch\n"
            "1,false,9,0.2,0.001,64\n2,true,3,0.9,0.01,32\n3,false,9,0.5,0.00002,100\n"
        )
    shown = parts(tmp_path)
    assert page_of(tmp_path).sentence == "Of 3 candidates, number 3 did best, with a mean reward of 0.5."
    assert shown["best"].rows[0] == {
        "candidate": "3",
        "reward": "0.5",
        "actor_rate": "0.00002",
        "batch": "100",
    }
    assert [(point["x"], point["reward"]) for point in plotted(shown["reward-by-batch"])] == [
        (64, 0.2),
        (32, 0.9),
        (100, 0.5),
    ]
