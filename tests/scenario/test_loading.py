import tomllib

import networkx as nx
import numpy as np
import pytest

from orchestrator import InputError
from orchestrator.scenario import catalogue, topology
from orchestrator.scenario.loading import load
from orchestrator.scenario.schema import Network
from orchestrator.scenario.workload import leanings
from tests.helpers import plan_of


@pytest.mark.parametrize(
    ("text", "key", "says"),
    [
        ("[network]\npeer = 5", "network.peer", "did you mean peers?"),
        ("[netwrok]\npeers = 5", "netwrok", "did you mean network?"),
        ("network = 5", "network", "must be a table"),
        ("network.peers = 0", "network.peers", "a whole number, at least 1 and at most 100000"),
        ("network.peers = true", "network.peers", "a whole number"),
        ("network.loss = 5", "network.loss", "at least 0 and at most 1"),
        ("network.jitter = nan", "network.jitter", "a number"),
        ("network.latency = 0", "network.latency", "at least 1e-06"),
        ("network.latency = 'gone.csv'", "network.latency", "No such file"),
        ("network.topology = 'smallworld'", "network.topology", "did you mean small-world?"),
        ("network.degree = 3", "network.degree", "even numbers"),
        ("clock = 'real'", "clock", "virtual, wall"),
        ("format = 2", "format", "Allowed: 1"),
        ("workload.split = 2", "workload.split", "at most 1; or first-seen"),
        ("workload.transactions = 0", "workload.transactions", "nothing to run"),
        ("voting.protocol = 'alc'", "voting.protocol", "did you mean allc?"),
        ("voting.quorum = 5", "voting.quorum", "did you mean voting.allc.quorum?"),
        ("voting.snowbal.quorum = 5", "voting.snowbal", "did you mean snowball?"),
        ("network.peers = '5'", "network.peers", "did you mean 5, with no quotes?"),
        ("peers = 5", "peers", "did you mean network.peers?"),
        ("clock = 'virtal'", "clock", "did you mean virtual?"),
        ("workload.split = 'first seen'", "workload.split", "did you mean first-seen?"),
        ("voting.allc.quorum = 0", "voting.allc.quorum", "at least 1"),
        ("voting.fpc.prior = 0.5", "voting.fpc.prior", "unknown key"),
        ("voting.snowball.alpha = 5", "voting.snowball", "above half of quorum"),
        ("voting.round_time = 0.1", "voting.round_time", "above the longest round trip, 0.1 s"),
        ("[attacks]\nshare = 0.2", "attacks", "double brackets"),
        ("[[attacks]]\nstrategy = 'berserk'", "attacks.0.strategy", "berserk-split"),
        ("[[attacks]]\nshare = 20", "attacks.0.share", "under 1"),
        ("[[attacks]]\nshare = 0.5\n[[attacks]]\nshare = 0.5", "attacks.1.share", "no honest peer"),
        ("[[attacks]]\nshare = 0.001", "attacks.0.share", "no effect"),
        ("[[attacks]]\nstart = 5000", "attacks.0.start", "no effect"),
        (
            "workload = {preloaded = true, double_spends = 1, split = 'first-seen'}",
            "workload.split",
            "a share",
        ),
        ("workload.split = 0.8", "workload.split", "no effect, because workload.double_spends is 0"),
        ("network = {topology = 'complete', degree = 4}", "network.degree", "no effect"),
        ("workload = {preloaded = true, rate = 5}", "workload.rate", "no effect"),
        ("voting.protocol = 'none'\n[[attacks]]", "attacks.0.strategy", "no effect"),
        ("workload.preloaded = true\n[[attacks]]\nstrategy = 'lazy'", "attacks.0.strategy", "no effect"),
    ],
)
def test_an_error_names_the_file_the_key_and_what_is_allowed(tmp_path, text, key, says):
    (tmp_path / "wrong.toml").write_text(text)
    with pytest.raises(InputError) as error:
        load(tmp_path / "wrong.toml")
    assert f"wrong.toml: {key}: " in str(error.value)
    assert says in str(error.value)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("clock = wall", "line 2.*Text needs quotes"),
        ("clock = \u201cwall\u201d", "straight quotes"),
        ("network.loss = 0,1", "decimal point"),
        ("workload.preloaded = True", "lower case"),
        ('network.latency = "C:\\lab.csv"', "single quotes"),
        ("SEED = 2", "seed is given twice"),
    ],
)
def test_broken_toml_names_the_cause(tmp_path, line, says):
    (tmp_path / "wrong.toml").write_text(f"seed = 1\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"wrong\.toml.*{says}"):
        load(tmp_path / "wrong.toml")


@pytest.mark.parametrize("text", ["", "# seed = 2\n"])
def test_an_empty_file_is_not_taken_for_the_defaults(tmp_path, text):
    (tmp_path / "unsaved.toml").write_text(text)
    with pytest.raises(InputError, match=r"unsaved\.toml: the file is empty"):
        load(tmp_path / "unsaved.toml")


def test_a_file_saved_on_windows_in_capitals_reads_the_same(tmp_path):
    text = catalogue.find("default").read_text().upper()
    (tmp_path / "windows.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(tmp_path / "windows.toml").settings == load("Default", {"name": "DEFAULT"}).settings


def test_paths_and_a_plug_ins_table_keep_their_letter_case(tmp_path):
    source = "from nodes.voting.fpc import Majority as Base\nclass Majority(Base): pass"
    (tmp_path / "Mine.py").write_text(source)
    (tmp_path / "Links.txt").write_text("0 1")
    (tmp_path / "lab.toml").write_text(
        "Network = {Peers = 2, Topology = 'Links.txt'}\n[Voting.Majority]\nquorum = 3"
    )
    scenario = load(tmp_path / "lab.toml", {"voting.protocol": f"{tmp_path}/Mine.py:Majority"})
    assert (scenario.settings.network.topology, scenario.protocol.settings["quorum"]) == ("Links.txt", 3)
    with pytest.raises(InputError, match=r"did you mean Majority\?"):
        load(None, {"voting.protocol": f"{tmp_path}/Mine.py:Majorty"})
    with pytest.raises(InputError, match=r"did you mean .*lab\.toml\?"):
        load(tmp_path / "lab.tml")


@pytest.mark.parametrize("name", catalogue.bundled())
def test_a_bundled_scenario_loads_and_so_does_its_resolved_form(name):
    assert tomllib.loads(catalogue.find(name).read_text())["name"] == name
    resolved = plan_of(name).resolved()
    assert plan_of(resolved).resolved() == resolved


def test_overrides_reach_into_lists_and_may_add_an_entry():
    attacks = load("default", {"attacks.0.share": 0.3, "attacks.1.strategy": "lazy"}).settings.attacks
    assert [(entry.strategy, entry.share) for entry in attacks] == [("berserk-split", 0.3), ("lazy", 0.2)]
    with pytest.raises(InputError, match="a number from 0 to 1"):
        load("default", {"attacks.2.share": 0.1})


def test_an_algorithm_gets_its_own_table_and_no_other():
    scenario = load({"voting": {"protocol": "greedy", "allc": {"quorum": 3}}})
    assert scenario.protocol.settings["quorum"] == 50


def test_the_default_round_outlasts_slow_links():
    assert load({"network": {"latency": 1.0, "jitter": 0.5}}).round_time == 6


def test_shares_of_leanings_are_exact_among_honest_peers():
    workload = {"transactions": 20, "like_share": 0.75, "invalid": 3, "double_spends": 5, "split": 0.6}
    setup = plan_of({"workload": workload, "attacks": [{}]}).setup
    liked = leanings(setup, range(100))[setup.role_of_peers() < 0, 1:]
    assert sorted(liked.sum(axis=0)) == [0] * 3 + [32] * 5 + [48] * 5 + [60] * 20
    assert len({tuple(column) for column in liked.T}) == 31


@pytest.mark.parametrize("kind", ["small-world", "random-regular", "scale-free", "complete"])
def test_a_topology_is_connected_and_knows_its_diameter(kind):
    made = topology.generate(Network(peers=150, topology=kind, degree=4), seed=3)
    graph = nx.Graph(zip(np.repeat(np.arange(150), np.diff(made.starts)), made.neighbours, strict=True))
    assert made.diameter() == nx.diameter(graph)
    assert np.diff(made.starts).mean() == pytest.approx(149 if kind == "complete" else 4, abs=0.1)


def test_a_dense_regular_topology_is_made():
    made = topology.generate(Network(peers=100, topology="random-regular", degree=90), seed=1)
    assert set(np.diff(made.starts)) == {90}


def test_an_edge_list_and_graphml_give_the_same_topology(tmp_path):
    graph = nx.relabel_nodes(nx.lollipop_graph(4, 8), lambda node: 12 - node)
    nx.write_edgelist(graph, tmp_path / "links.txt")
    nx.write_graphml(graph, tmp_path / "links.graphml")
    for name in ("links.txt", "links.graphml"):
        (tmp_path / "lab.toml").write_text(f"network = {{peers = 12, topology = '{name}'}}")
        read = load(tmp_path / "lab.toml").topology
        assert np.diff(read.starts).tolist() == [graph.degree[node] for node in range(1, 13)]
