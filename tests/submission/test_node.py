import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest

from nodes.setup import NONE, Nature
from nodes.stardust.api import BINARY, CORE
from nodes.stardust.block import Block, BlockError, TaggedData, from_hex, to_hex
from nodes.stardust.search import Stop, search
from nodes.stardust.work import score_of, zeros_needed
from orchestrator.engine.gateway_node import node_scenario
from orchestrator.engine.live import LiveNetwork, _add_slots
from orchestrator.engine.live_ledger import GENESIS_ID, Ledger
from orchestrator.scenario.plan import make_plan


def ask(node, route, body=None, kind=BINARY):
    try:
        reply = build_opener(ProxyHandler({})).open(
            Request(f"{node}{CORE}/{route}", body, {"Content-Type": kind})
        )
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.load(reply)


def tips(node):
    return tuple(map(from_hex, ask(node, "tips")[1]["tips"]))


def mined(parents, data=b"data"):
    block = Block(parents, TaggedData(b"test", data))
    raw = bytes(block)
    return replace(block, nonce=search(raw, zeros_needed(len(raw), 1), range(10**6), Stop())[0])


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def verdict(node, block):
    def decided():
        reply = ask(node, f"blocks/{to_hex(block.id)}/metadata")[1]
        return reply if reply.get("referencedByMilestoneIndex") or reply["shouldReattach"] else None

    return eventually(decided)


def test_a_posted_block_is_confirmed_and_approved_by_the_peers(node):
    block = mined(tips(node))
    child = mined((block.id,))
    assert ask(node, "blocks", bytes(block)) == (201, {"blockId": to_hex(block.id)})
    assert ask(node, "blocks", json.dumps(child.to_json()).encode(), "application/json")[0] == 201
    assert verdict(node, child)["ledgerInclusionState"] == "noTransaction"
    seen, frontier = set(), list(tips(node))
    while frontier and child.id not in seen:
        if (name := frontier.pop(0)) not in seen | {GENESIS_ID}:
            seen.add(name)
            found = Block.from_json(ask(node, f"blocks/{to_hex(name)}")[1])
            assert found.id == name
            frontier += found.parents
    assert child.id in seen


def test_a_block_that_the_vote_rejects_is_left_behind(start_node):
    disliked = {"workload.like_share": 0.0, "voting.allc.prior": 0.0}
    with start_node(disliked, pow_score=1, lifetime=300.0) as (url, _):
        block = mined(tips(url))
        ask(url, "blocks", bytes(block))
        assert verdict(url, block)["shouldReattach"]


def test_the_node_takes_blocks_while_its_network_is_flooded(start_node):
    flood = {"attacks.0.strategy": "flood", "attacks.0.share": 0.34}
    with start_node(flood, pow_score=1, lifetime=300.0) as (url, _):
        block = mined(tips(url))
        ask(url, "blocks", bytes(block))
        assert verdict(url, block)["ledgerInclusionState"] == "noTransaction"


def test_what_hornet_refuses_is_refused(node):
    good = mined(tips(node))
    lazy = next(b for n in range(1, 99) if score_of(bytes(b := replace(good, nonce=n))) < 1)
    refused = {
        "insufficient PoW": bytes(lazy),
        "not solid": bytes(mined((bytes([7] * 32),))),
        "left over": bytes(good) + bytes(40_000),
        "middle of a field": b"",
    }
    for cause, raw in refused.items():
        status, reply = ask(node, "blocks", raw)
        assert status == 400
        assert cause in reply["error"]["message"]
    assert ask(node, "blocks", bytes(good), "text/plain")[0] == 415
    assert ask(node, f"blocks/{to_hex(lazy.id)}")[0] == 404
    assert ask(node, "blocks/12")[0] == 400


def test_an_old_parent_is_refused(quick):
    ledger = Ledger(LiveNetwork(node_scenario(quick), 300.0, 10.0), pow_score=0, max_age=0.0)
    with pytest.raises(BlockError, match="below max depth"):
        ledger.attach(Block((GENESIS_ID,), None))


def test_a_block_that_had_to_queue_is_a_fresh_tip_once_it_enters(quick, monkeypatch):
    network = LiveNetwork(node_scenario(quick), 300.0, 100.0)
    ledger, block = Ledger(network, pow_score=0, max_age=200.0), Block((GENESIS_ID,), None)
    ledger.attach(block)
    entry = network.waiting[0]
    entry.issued_at -= 150
    monkeypatch.setattr(network, "select_tips", lambda: [entry.index])
    with ThreadPoolExecutor(1) as thread:
        thread.submit(network.run)
        try:
            eventually(lambda: ledger.standing(block.id).confirmed_in)
            assert ledger.tips() == [block.id]
        finally:
            with network.lock:
                network.stop()


def test_past_its_lifetime_the_node_is_unhealthy(start_node, tanglebed, tmp_path):
    (tmp_path / "file").write_bytes(b"x")
    with start_node(lifetime=1.0) as (url, _):
        eventually(lambda: not ask(url, "info")[1]["status"]["isHealthy"])
        assert ask(url, "tips")[0] == 503
        status, said = tanglebed("submit", tmp_path / "file", "--node", url)
    assert status == 1
    assert "unhealthy" in said


def test_slots_leave_conflicts_whole(quick):
    plan = make_plan(node_scenario(quick, {"workload.double_spends": 50, "workload.arrivals": "even"}))
    schedule, is_slot = _add_slots(plan.setup.schedule, np.arange(1, 1000) / 10, 2, 1.0)
    sides = np.flatnonzero(schedule.nature == Nature.DOUBLE_SPEND)
    assert len(sides) == 100
    assert (np.diff(schedule.time) >= 0).all()
    assert (schedule.rival[sides[::2]] == sides[::2] + 1).all()
    assert (schedule.rival[sides[1::2]] == sides[::2]).all()
    assert (schedule.rival[is_slot] == NONE).all()
    assert schedule.issuer[is_slot].tolist() == [2] * 999


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["allc-1"], "preloaded"), (["--pow-score", "-1"], "--pow-score"), (["--lifetime", "1e11"], "too long")],
)
def test_serve_refuses_bad_input(tanglebed, arguments, cause):
    status, said = tanglebed("serve", *arguments, "--port", 0)
    assert status == 2
    assert cause in said


# iota-sdk holds the interpreter while it waits for the node, so it cannot share this process with it.
SDK_SESSION = """
import json, sys, iota_sdk
client = iota_sdk.Client(nodes=[sys.argv[1]], local_pow=True, pow_worker_count=1)
theirs, _ = client.build_and_post_block(tag="0x" + b"sdk".hex(), data="0x" + b"from the sdk".hex())
ours = client.post_block_raw(list(bytes.fromhex(sys.argv[2])))
print(json.dumps({
    "their id": theirs,
    "their bytes": client.get_block_raw(theirs),
    "our id": iota_sdk.utils._call_method("blockId", {"block": json.loads(sys.argv[3])}),
    "our data": client.get_block_data(ours).payload.data,
    "our parents": client.get_block_metadata(ours).parents,
}))
"""


def test_iota_sdk_posts_reads_and_agrees_on_ids(node, sdk):
    ours = mined(tips(node), b"from us")
    command = [sdk, "-I", "-c", SDK_SESSION, node, bytes(ours).hex(), json.dumps(ours.to_json())]
    seen = json.loads(subprocess.check_output(command))
    theirs = Block.from_bytes(bytes(seen["their bytes"]))
    assert score_of(bytes(theirs)) >= 1
    assert (to_hex(theirs.id), theirs.payload) == (seen["their id"], (b"sdk", b"from the sdk"))
    assert (seen["our id"], seen["our data"]) == (to_hex(ours.id), to_hex(b"from us"))
    assert seen["our parents"] == ours.to_json()["parents"]
