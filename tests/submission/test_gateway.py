import json
import os
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nodes.stardust.api import BINARY, CORE
from nodes.stardust.block import MAX_BYTES, Block, TaggedData, digest, from_hex, overhead, to_hex
from orchestrator.engine.gateway import MAX_REQUEST_BYTES
from tests.stardust.strategies import damaged, json_blocks

JSON = "application/json"
seeded = settings(derandomize=True, deadline=None, max_examples=60)


@pytest.fixture(scope="module")
def ask(start_node):
    """Requests to a node that wants no work, so that blocks reach the checks behind that one."""

    def ask(route, body=None, kind=BINARY):
        connection = HTTPConnection(*ask.address, timeout=60)
        with closing(connection):
            connection.request(
                "GET" if body is None else "POST", f"{CORE}/{route}", body, {"Content-Type": kind}
            )
            reply = connection.getresponse()
            return reply.status, json.load(reply)

    with start_node(pow_score=0, lifetime=600.0, slots=300.0) as node:
        ask.address = "127.0.0.1", urlsplit(node.url).port
        yield ask


def tips(ask):
    return [from_hex(tip) for tip in ask("tips")[1]["tips"]]


@seeded
@given(st.data())
def test_a_block_is_taken_once_its_parents_are_in_any_order_and_however_often(ask, data):
    known, blocks = set(ids := tips(ask)), []
    for _ in range(data.draw(st.integers(1, 4))):
        parents = {
            ids[pick % len(ids)] for pick in data.draw(st.lists(st.integers(0, 9), min_size=1, max_size=3))
        }
        blocks.append(Block(tuple(sorted(parents)), TaggedData(b"", os.urandom(8))))
        ids.insert(0, blocks[-1].id)
    for pick, as_json in data.draw(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=6)):
        block = blocks[pick % len(blocks)]
        body = (json.dumps(block.to_json()), JSON) if as_json else (bytes(block), BINARY)
        solid = known.issuperset(block.parents)
        assert ask("blocks", *body)[0] == (201 if solid else 400)
        known |= {block.id} if solid else set()
    for block in blocks:
        status, reply = ask(f"blocks/{to_hex(block.id)}")
        assert reply == block.to_json() if block.id in known else status == 404


@seeded
@given(st.data())
def test_damaged_bytes_are_refused_or_stored_as_they_came(ask, data):
    raw = data.draw(damaged(bytes(Block((tips(ask)[0],), TaggedData(b"tag", b"data")))))
    status, reply = ask("blocks", raw)
    if status == 201:
        assert reply["blockId"] == to_hex(digest(raw))
        assert bytes(Block.from_json(ask(f"blocks/{reply['blockId']}")[1])) == raw
    else:
        assert (status, reply["error"]["message"][:13]) == (400, "invalid block")


@seeded
@given(json_blocks.map(json.dumps) | st.binary() | st.just("[" * 5000))
def test_no_json_makes_the_gateway_fail(ask, body):
    status, reply = ask("blocks", body, JSON)
    assert (status, reply["error"]["message"][:13]) == (400, "invalid block")


def test_the_limit_on_a_request_leaves_room_for_the_largest_block(ask):
    block = Block((tips(ask)[0],), TaggedData(b"", bytes(MAX_BYTES - overhead(1, b""))))
    body = json.dumps(block.to_json()).ljust(MAX_REQUEST_BYTES).encode()
    assert ask("blocks", body, JSON)[0] == 201
    status, reply = ask("blocks", iter([body, b" "]), JSON)  # in chunks, with no length given
    assert status == 413
    assert f"{MAX_REQUEST_BYTES} bytes" in reply["error"]["message"]


def test_a_request_that_is_too_large_is_refused_before_it_is_sent(ask):
    head = f"POST {CORE}/blocks HTTP/1.1\r\nHost: x\r\nContent-Type: {BINARY}\r\n"
    with socket.create_connection(ask.address, timeout=60) as connection, HTTPResponse(connection) as reply:
        connection.sendall(f"{head}Content-Length: {10**10}\r\n\r\n".encode())
        reply.begin()
        assert reply.status == 413
