import textwrap

import pytest

import orchestrator
from orchestrator import InputError, RunError
from tests.helpers import plan_of, run, texts_on

SMALL = {"network": {"peers": 30}, "workload": {"transactions": 60, "double_spends": 2, "split": 0.9}}
HEADER = """\
import numpy as np
from nodes.attacks.attack import DagAttack, Extra, VoteAttack
from nodes.tips.selector import Selector
from nodes.voting.fpc import Fpc; from nodes.tips.weighted import Weighted
"""


@pytest.fixture
def examples(request):
    return request.config.rootpath / "examples"


def test_the_example_selector_shuns_lazy_tips_and_takes_its_own_table(examples):
    def lazy_rate(max_gap):
        tips = {"selector": f"{examples}/oldest_first.py:OldestFirst", "OldestFirst": {"max_gap": max_gap}}
        return run("lazy", tips=tips, workload__transactions=600).metrics["lazy_rate"]

    assert lazy_rate(3.0) == 0
    assert lazy_rate(1000.0) > 0.05


def test_the_example_protocol_settles_the_default_scenario(examples):
    results = run("default", voting__protocol=f"{examples}/supermajority.py:Supermajority")
    assert results.verdict == "pass"
    assert results.metrics["confirm_p50_s"] < 10


def test_the_example_attack_forks_allc_on_any_placement(examples):
    plan = plan_of("allc-fork", network__peers=200, attacks__0__strategy=f"{examples}/two_faced.py:TwoFaced")
    tables = texts_on(plan, 1)
    assert ",forked," in tables["summary"]
    assert tables == texts_on(plan, 3)


def test_a_plugins_table_may_stand_unused_in_a_sweep(examples):
    vary = {
        "tips.selector": ["uniform", f"{examples}/oldest_first.py:OldestFirst"],
        "tips.OldestFirst.power": [0, 5],
    }
    waits = orchestrator.sweep(SMALL, vary, seeds=1, actors=0).runs["wait_p50_s"]
    assert waits[0] == waits[1]
    assert waits[2] != waits[3]


def test_a_plugin_is_found_beside_its_scenario_and_kept_beside_the_results(tmp_path, examples):
    (tmp_path / "mine.py").write_bytes((examples / "oldest_first.py").read_bytes())
    (tmp_path / "mine.toml").write_text("tips.selector = 'mine:OldestFirst'\nworkload.transactions = 30")
    first = orchestrator.run(tmp_path / "mine.toml", out=tmp_path / "first", actors=0)
    (tmp_path / "mine.py").unlink()
    assert orchestrator.run(tmp_path / "first/scenario.toml", actors=0).transactions.equals(
        first.transactions
    )


def write(folder, base, method):
    (folder / "mine.py").write_text(f"{HEADER}class Mine({base}):\n{textwrap.indent(method, '    ')}\n")
    key = {"Selector": "tips.selector", "Weighted": "tips.selector", "Fpc": "voting.protocol"}.get(
        base, "attacks.0.strategy"
    )
    return {key: f"{folder}/mine.py:Mine"}


CHOOSE = "def choose(self, view, rng, count):\n    "


@pytest.mark.parametrize(
    ("base", "method", "says"),
    [
        ("Selector", CHOOSE + "return [1 / 0]", "line 7: ZeroDivisionError"),
        (
            "Selector",
            CHOOSE + "return view.parents(view.issuing)",
            r"line 7: LookupError: peer \d+ has not seen block 1",
        ),
        ("Selector", CHOOSE + "view.blocks[0] = 5", "line 7: ValueError: .*read-only"),
        (
            "Selector",
            CHOOSE + "return [view.issuing - 1]",
            r"line 7: choose returned block \d+, which peer \d+ has not seen",
        ),
        (
            "Selector",
            CHOOSE + "if count:\n        return [10**9]\n    return [0]",
            "line 8: choose returned .* not seen",
        ),
        ("Selector", CHOOSE + "return []", "line 7: .*not a list of 1 to 2 block ids"),
        ("Selector", CHOOSE + "return [0.5]", "line 7: .*not a list of 1 to 2 block ids"),
        (
            "Selector",
            "def select(self, requests, count):\n    return np.zeros(3)",
            "line 6: select must return",
        ),
        ("Weighted", CHOOSE + "return [1 / 0]", "line 7: ZeroDivisionError"),
        (
            "DagAttack",
            CHOOSE + "pass\nplan = lambda *_: Extra([1.0], [999])",
            "line 8: .* one of its attackers",
        ),
        ("DagAttack", CHOOSE + "return [view.issuing]", "line 7: choose returned block"),
        ("Fpc", "def decide(self, poll):\n    poll.liked[:] = [[1, 2]]", "line 7: ValueError"),
        (
            "VoteAttack",
            "def lie(self, intel):\n    return intel.liked",
            "line 6: lie returned a vote that is not LIKE",
        ),
    ],
)
def test_a_faulty_plugin_stops_the_run_and_is_named_with_its_line(tmp_path, base, method, says):
    with pytest.raises(RunError, match=f"plug-in mine.py:Mine, {says}"):
        run(SMALL, **write(tmp_path, base, method))


@pytest.mark.parametrize(
    ("base", "method", "says"),
    [
        ("Selector", "def choose(:", "line 6: SyntaxError"),
        ("Selector", "import nothing_like_it", "line 6: ModuleNotFoundError"),
        ("Selector", "def chose(self): pass", "must define choose or select"),
        ("VoteAttack", "pass", "must define lie"),
        ("object", "pass", "not a subclass of"),
    ],
)
def test_a_plugin_that_cannot_load_is_bad_input(tmp_path, base, method, says):
    with pytest.raises(InputError, match=says):
        run(SMALL, **write(tmp_path, base, method))
