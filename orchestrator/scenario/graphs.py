"""Topologies in files: edge lists and GraphML."""

import io
import itertools
import re

import numpy as np

from orchestrator.scenario.table import Row, is_number, read_rows, whole_numbers


def read_graph(name: str, content: bytes) -> tuple[int, np.ndarray]:
    """How many nodes, and the links. Nodes become peers in order of number, or if named, of the file."""
    return _graphml(content) if name.lower().endswith((".graphml", ".xml")) else _edge_list(content)


def _edge_list(content: bytes) -> tuple[int, np.ndarray]:
    rows = list(itertools.dropwhile(lambda row: not any(map(is_number, row.cells[:2])), read_rows(content)))
    if not rows:
        raise ValueError("no line begins with two whole numbers, the ends of a link. Names need GraphML")
    for row in rows:
        # Words may follow, such as the {} that NetworkX writes. A weight would be passed over unseen.
        if len(row.cells) < 2 or re.search(r"\d", "".join(row.cells[2:])):
            raise row.fault("it must hold two whole numbers, the ends of a link, and no weight or index")
    ends = whole_numbers([Row(line, cells[:2]) for line, cells in rows])
    labels, edges = np.unique(ends, return_inverse=True)
    return len(labels), edges.reshape(-1, 2)


def _graphml(content: bytes) -> tuple[int, np.ndarray]:
    import networkx as nx

    try:
        graph = nx.read_graphml(io.BytesIO(content.lstrip()))
    except (nx.NetworkXError, SyntaxError, LookupError, ValueError) as error:
        raise ValueError(f"it is not GraphML: {error}") from None
    labels = sorted(graph, key=int) if all(label.isdecimal() for label in graph) else list(graph)
    peer = {label: index for index, label in enumerate(labels)}
    return len(labels), np.array([(peer[a], peer[b]) for a, b in graph.edges()], int).reshape(-1, 2)
