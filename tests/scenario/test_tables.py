import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator import InputError
from orchestrator.scenario.graphs import read_graph
from orchestrator.scenario.latencies import latency_matrix
from orchestrator.scenario.loading import load


@pytest.mark.parametrize(
    "content",
    [
        b"0,0.25\n0.5,0",
        b"\xef\xbb\xbf0;0,25\r\n0,5;0\r\n;\r\n",
        b"Delays in seconds\n\na, b\n0, .25\n0.5, 0 # slow\n",
        b'"0"\t"2.5e-1"\n"0.5"\t"0"\n',
        b'0,"0,25"\r"0,5",0\r',
        b"  0    0,25\n0,5\t0\n",
        b",0,1\n0,0,0.25\n1,0.5,0\n",
        b"0,1\n0,0.25\n0.5,0\n",
        b'"","V1","V2"\n"1",NA,0.25\n"2",0.5,NA\n',
        b"sep=;\nfrom;a;b\na;0;0,25\nb;0,5;0\n",
    ],
)
def test_a_matrix_reads_the_same_however_it_was_saved(content):
    assert latency_matrix(content, 2).tolist() == [[0, 0.25], [0.5, 0]]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.data(), st.integers(2, 4), st.sampled_from(",;\t "), st.sampled_from(".,"), st.booleans())
def test_no_way_of_saving_changes_a_matrix(data, peers, separator, mark, labelled):
    steps = st.lists(st.integers(1, 30_000), min_size=peers**2, max_size=peers**2)
    matrix = np.reshape(data.draw(steps), (peers, peers)) / 10_000 * (1 - np.eye(peers))
    rows = [[f"{value:.4f}".replace(".", mark) for value in row] for row in matrix]
    if labelled:
        rows = [["peer", *"0123"[:peers]], *([str(peer), *row] for peer, row in enumerate(rows))]
    lines = [separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in rows]
    lines.insert(data.draw(st.integers(0, peers)), data.draw(st.sampled_from(["", separator * 2, "# 1,2;3"])))
    content = data.draw(st.sampled_from(["\n", "\r\n", "\r"])).join(["Measured delays", *lines]).encode()
    assert latency_matrix(content, peers).tolist() == matrix.tolist()


@pytest.mark.parametrize(
    "content",
    [
        b"1 20 {}\n20 300 {}\n",
        b"\xef\xbb\xbfLinks\r\n\r\nSource;Target;Type\r\n1;20;wifi\r\n20;300;wifi\r\n;;\r\n",
        b"1,20\n20,300",
        b"#Nodes: 3\n1\t20\n#5 6\n20  300 # slow\n",
        b"1.000000e+00 2.000000e+01\n20.0 300.0\n",
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(content):
    nodes, edges = read_graph("links.csv", content)
    assert (nodes, edges.tolist()) == (3, [[0, 1], [1, 2]])


@pytest.mark.parametrize(
    ("key", "content", "says"),
    [
        ("topology", "0 1\n2 3", "no path"),
        ("topology", "0 1\n1 2", "3 nodes, and network.peers is 4"),
        ("topology", "0 1\n1 two", "line 2: 'two' is not a whole number"),
        ("topology", "O 1\n1 2\n2 3\n3 0", "line 1: 'O' is not a whole number"),
        ("topology", "0;1\n1;2\n2;3\n3;1.000", "line 4: '1.000' is not a whole number"),
        ("topology", "0,1\n1,2\n2,3\n#N/A,0", "line 4: '#N/A'"),
        ("topology", "0 1 0.5\n1 2 0.5\n2 3 0.5", "no weight"),
        ("topology", '0,1,"wifi\n1,2\n2,3', "line 1: a quote"),
        ("topology", "a b\nb c\nc d", "Names need GraphML"),
        ("latency", "0,1\n1,0", "2 rows of 2"),
        ("latency", "0,1,2,3,4\n1,0,1,2,3\n2,1,0,1,2\n3,2,1,0,1\n4,3,2,1,0", "5 rows of 5"),
        ("latency", "0,1,1,1\n1,0,1,1\n1,0,0,1\n1,1,1,0", "row 3, column 2"),
        ("latency", "0,1,1,1\n1,0,,1\n1,1,0,1\n1,1,1,0", "line 2: '' is not a number"),
        ("latency", "0,1,1,1\n1,0,1\n1,1,0,1\n1,1,1,0", "line 2: it has 3 cells"),
        ("latency", "0;1;1;1\n1;0;1,250;1\n1;1;0;1\n1;1;1;0", "decimals or thousands"),
        ("latency", "Delay (ms)\n0,1,1,1\n1,0,1,1\n1,1,0,1\n1,1,1,0", "speaks of ms. Allowed: seconds"),
        ("latency", ",a,b,d,c\na,0,1,1,1\nb,1,0,1,1\nc,1,1,0,1\nd,1,1,1,0", "another order"),
        ("latency", ",1,10,2,3\n1,0,1,1,1\n10,1,0,1,1\n2,1,1,0,1\n3,1,1,1,0", "out of order"),
    ],
)
def test_a_wrong_or_doubtful_file_is_explained(tmp_path, key, content, says):
    (tmp_path / "input.csv").write_text(content)
    with pytest.raises(InputError, match=says):
        load({"network": {"peers": 4, key: str(tmp_path / "input.csv")}})
