"""Who reaches Ray, and whom Ray reaches. What the earlier tests made the cluster do is judged here too."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.rack import CONTROL, NODE, STRANGER, as_ray

pytestmark = pytest.mark.cluster


def connects(source, address, port):
    try:
        socket.create_connection((address, port), 2, (source, 0)).close()
    except OSError:
        return False
    return True


def ports_of_ray(host):
    """Those of its lasting processes that are not on loopback alone."""
    lines = host.sudo("ss --no-header --listening --tcp --numeric --extended --processes").splitlines()
    uid = f"uid:{host.sudo('id -u tanglebed')} "
    places = (line.split()[3] for line in lines if uid in line and "ray::IDLE" not in line)
    return {int(place.rpartition(":")[2]) for place in places if not re.search(r"127\.0\.0\.1|::1\]", place)}


def test_rays_ports_are_open_to_the_control_machine_and_closed_to_others(rack):
    targets = [(host.address, port) for host in rack.hosts for port in ports_of_ray(host)]
    assert {(rack.head.address, port) for port in (6379, 8265, 10001)} < set(targets)

    def reached_from(source):
        with ThreadPoolExecutor(len(targets)) as pool:
            answers = pool.map(lambda target: connects(source, *target), targets)
        return {target for target, answered in zip(targets, answers, strict=True) if answered}

    assert reached_from(STRANGER) == reached_from(NODE) == set()
    invited = reached_from(CONTROL)
    assert {(rack.head.address, port) for port in (6379, 8265, 10001)} < invited
    assert {address for address, _ in invited} == {host.address for host in rack.hosts}
    assert all(connects(STRANGER, host.address, 22) for host in rack.hosts)


def test_a_run_could_connect_to_a_node_but_not_to_a_stranger(rack):
    with socket.create_server(("", 0)) as server:
        port = server.getsockname()[1]
        for address, expected in [(NODE, "open"), (STRANGER, "closed")]:
            attempt = f"(: > /dev/tcp/{address}/{port}) && echo open || echo closed"
            assert as_ray(rack.workers[0], attempt) == expected


def test_ray_has_tried_to_reach_nothing_outside(rack):
    """Even without the firewall, then, and not even a name server."""
    inside = {"127.0.0.1", "::1", CONTROL, NODE, STRANGER, *(host.address for host in rack.hosts)}
    for host in rack.hosts:
        assert rack.head.address in rack.contacted(host)
        assert rack.contacted(host) <= inside
