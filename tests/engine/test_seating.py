from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator import RunError
from orchestrator.engine.memory import Size
from orchestrator.engine.placement import Machine, machines_of, seat

GB = 2**30
PI, SERVER = Machine("pi", "pi", 4, 2 * GB), Machine("server", "server", 16, 64 * GB)


def peers_on(seats):
    counts = Counter()
    for machine, peers in seats:
        counts[machine.node] += len(peers)
    return counts


def test_machines_that_share_a_name_are_told_apart_and_those_without_cores_left_out():
    shapes = [
        ("raspberrypi", 4, True),
        ("raspberrypi", 4, True),
        ("big", 8, True),
        ("off", 4, False),
        ("head", 0, True),
    ]
    nodes = [
        {"NodeID": index, "NodeManagerHostname": name, "NodeManagerAddress": f"192.0.2.{index}"}
        | {"Alive": alive, "Resources": {"CPU": cores} if cores else {}}
        for index, (name, cores, alive) in enumerate(shapes)
    ]
    names = [machine.name for machine in machines_of(SimpleNamespace(nodes=lambda: nodes))]
    assert names == ["raspberrypi@192.0.2.0", "raspberrypi@192.0.2.1", "big"]


def test_a_pi_gets_fewer_peers_than_a_server():
    seats = seat([PI, SERVER], Size(1000, 1000, 8, True), None, wall=False)
    assert Counter(machine.node for machine, _ in seats) == {"pi": 4, "server": 16}
    assert peers_on(seats) == {"pi": 200, "server": 800}


def test_what_a_machine_cannot_hold_goes_to_the_others():
    size = Size(10_000, 20_000, 8, False)
    peers = peers_on(seat([PI, SERVER], size, None, wall=False))
    assert 0.95 * PI.memory < 4 * size.per_actor + peers["pi"] * size.per_peer <= PI.memory
    assert peers["pi"] < 2000


def test_a_few_actors_spread_over_the_machines_largest_first():
    machines = [PI, SERVER, PI._replace(node="other")]
    assert peers_on(seat(machines, Size(30, 10, 8, False), 1, wall=False)) == {"server": 30}
    assert len(peers_on(seat(machines, Size(30, 10, 8, False), 3, wall=False))) == 3


def test_under_the_wall_clock_each_peer_gets_an_actor_if_they_fit():
    assert len(seat([PI, SERVER], Size(40, 100, 8, False), None, wall=True)) == 40
    assert len(seat([PI], Size(40, 100, 8, False), None, wall=True)) == 4


@pytest.mark.parametrize(
    ("size", "actors", "says"),
    [
        (Size(10_000, 10_000, 8, False), None, r"need about 5\.6 GB, and Ray offers them 2\.0 GB"),
        (Size(100, 100, 8, False), "peers", "100 actors do not fit.* at most 8"),
        (Size(100_000, 100_000, 8, True), None, "which no machine offers"),
    ],
)
def test_a_run_that_does_not_fit_is_refused(size, actors, says):
    with pytest.raises(RunError, match=says):
        seat([PI], size, actors, wall=False)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 32), st.integers(8, 64)), min_size=1, max_size=6),
    st.integers(1, 2000),
    st.none() | st.integers(1, 16),
)
def test_every_peer_has_one_seat_and_every_machine_holds_its_own(shapes, peers, actors):
    machines = [Machine(str(index), "", cores, memory * GB) for index, (cores, memory) in enumerate(shapes)]
    size = Size(peers, 20_000, 8, True)
    seats = seat(machines, size, actors, wall=False)
    assert [peer for _, group in seats for peer in group] == list(range(peers))
    assert all(group for _, group in seats)
    for machine in machines:
        groups = [group for home, group in seats if home == machine]
        assert sum(size.per_actor + len(group) * size.per_peer for group in groups) <= machine.memory
