"""Who is whose neighbour."""

import itertools
from typing import NamedTuple

import numpy as np

from nodes.compiled import kernel
from nodes.draws import key_for
from orchestrator.scenario.graphs import read_graph
from orchestrator.scenario.schema import Network

_REWIRED = 0.1  # of a small world's links


class Topology(NamedTuple):
    starts: np.ndarray  # peer p's neighbours lie between entries p and p + 1
    neighbours: np.ndarray

    @classmethod
    def of(cls, peers: int, edges: np.ndarray) -> Topology:
        both_ways = np.concatenate([edges, edges[:, ::-1]]).astype(np.int64)
        links = np.unique(both_ways[both_ways[:, 0] != both_ways[:, 1]] @ [peers, 1])
        return cls(np.searchsorted(links // peers, np.arange(peers + 1)), (links % peers).astype(np.int32))

    def diameter(self) -> int:
        """The most hops between two peers, or -1 if some cannot reach each other."""
        return _diameter(self.starts, self.neighbours)


def generate(network: Network, seed: int) -> Topology:
    """A connected topology. With `degree` at or above the number of other peers, it is complete."""
    peers, degree = network.peers, network.degree
    if network.topology == "complete" or degree >= peers - 1:
        return Topology.of(peers, np.column_stack(np.triu_indices(peers, 1)))
    import networkx as nx

    for attempt in itertools.count():
        draw = key_for(seed, f"topology {attempt}") % 2**32
        if network.topology == "small-world":
            graph = nx.watts_strogatz_graph(peers, degree, _REWIRED, seed=draw)
        elif network.topology == "scale-free":
            graph = nx.barabasi_albert_graph(peers, degree // 2, seed=draw)
        elif 2 * degree > peers:  # NetworkX may never finish a dense one.
            graph = nx.complement(nx.random_regular_graph(peers - 1 - degree, peers, seed=draw))
        else:
            graph = nx.random_regular_graph(degree, peers, seed=draw)
        if nx.is_connected(graph):
            break
    return Topology.of(peers, np.array(graph.edges))


def read(name: str, content: bytes, peers: int) -> Topology:
    nodes, edges = read_graph(name, content)
    if nodes != peers:
        raise ValueError(f"it has {nodes} nodes, and network.peers is {peers}")
    topology = Topology.of(peers, edges)
    if topology.diameter() < 0:
        raise ValueError("some of its nodes have no path to the others")
    return topology


@kernel
def _diameter(starts: np.ndarray, neighbours: np.ndarray) -> int:
    """Breadth-first search from 64 peers at a time, a bit for each."""
    peers, longest = len(starts) - 1, 0
    for first in range(0, peers, 64):
        reached, everyone = np.zeros(peers, np.int64), 0
        for bit in range(min(64, peers - first)):
            reached[first + bit] = 1 << bit
            everyone |= 1 << bit
        hops = 0
        while (reached != everyone).any():
            before = reached.copy()
            for peer in range(peers):
                for link in range(starts[peer], starts[peer + 1]):
                    reached[peer] |= before[neighbours[link]]
            if (reached == before).all():
                return -1
            hops += 1
        longest = max(longest, hops)
    return longest
