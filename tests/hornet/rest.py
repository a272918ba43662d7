"""Checks of the REST API that real Hornet and the embedded node must both pass. Hornet is the reference."""

import json
import ssl
import threading
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from nodes.stardust.api import BINARY, CORE
from nodes.stardust.block import Block, TaggedData, from_hex, to_hex
from nodes.stardust.search import Stop, search
from nodes.stardust.work import score_of, zeros_needed
from tests.hosts import eventually

SCORE = 55
JSON = "application/json"


class Api:
    def __init__(self, endpoint):
        self.endpoint = endpoint
        tls = ssl.create_default_context(cadata=endpoint.ca)
        self._opener = build_opener(ProxyHandler({}), HTTPSHandler(context=tls))

    def request(self, route, body=None, kind=BINARY):
        """The reply's status and bytes. `kind` is the body's type, or else the one asked for."""
        headers = {"Accept" if body is None else "Content-Type": kind}
        if self.endpoint.token:
            headers["Authorization"] = f"Bearer {self.endpoint.token}"
        url = self.endpoint.url + (route if route.startswith("/") else f"{CORE}/{route}")
        try:
            reply = self._opener.open(Request(url, body, headers), timeout=30)
        except HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read()

    def get(self, route):
        status, body = self.request(route, kind=JSON)
        assert status == 200, body
        return json.loads(body)

    def mined(self, data=b"data", parents=None, stop=None):
        """None if it is stopped first."""
        block = Block(parents or tuple(map(from_hex, self.get("tips")["tips"])), TaggedData(b"test", data))
        raw = bytes(block)
        nonce, _ = search(raw, zeros_needed(len(raw), SCORE), range(1, 10**9), stop or Stop())
        return nonce and replace(block, nonce=nonce)


def with_too_little_work(block, nonces):
    return next(raw for nonce in nonces if score_of(raw := bytes(replace(block, nonce=nonce))) < SCORE)


class RestChecks:
    """A subclass supplies the fixture `api`."""

    def test_info(self, api):
        info = api.get("info")
        assert api.request("/health")[0] == 200
        assert info["status"]["isHealthy"] is True
        assert (info["protocol"]["version"], info["protocol"]["minPowScore"]) == (2, SCORE)
        assert {name: set(part) for name, part in info.items() if isinstance(part, dict)} == {
            "status": {"isHealthy", "latestMilestone", "confirmedMilestone", "pruningIndex"},
            "protocol": {
                *("version", "networkName", "bech32Hrp", "minPowScore"),
                *("belowMaxDepth", "rentStructure", "tokenSupply"),
            },
            "baseToken": {"name", "tickerSymbol", "unit", "subunit", "decimals", "useMetricPrefix"},
            "metrics": {"blocksPerSecond", "referencedBlocksPerSecond", "referencedRate"},
        }

    def test_tips_are_fit_to_be_parents_as_they_come(self, api):
        tips = api.get("tips")["tips"]
        assert 1 <= len(tips) <= 4
        assert tips == sorted(set(tips))

    @pytest.mark.parametrize("kind", [BINARY, JSON])
    def test_a_block_is_taken_twice_and_comes_back_in_both_forms(self, api, kind):
        block = api.mined(kind.encode())
        body = bytes(block) if kind == BINARY else json.dumps(block.to_json()).encode()
        for _ in range(2):
            status, reply = api.request("blocks", body, kind)
            assert (status, json.loads(reply)) == (201, {"blockId": to_hex(block.id)})
        assert api.request(f"blocks/{to_hex(block.id)}") == (200, bytes(block))
        assert api.get(f"blocks/{to_hex(block.id)}") == block.to_json()

    def test_the_largest_block_is_included(self, api):
        def mined_while_its_tips_are_fresh():
            threading.Timer(3, (stale := Stop()).set).start()
            empty = api.mined(b"")
            return api.mined(bytes(32_768 - len(bytes(empty))), empty.parents, stale)

        block = eventually(mined_while_its_tips_are_fresh)
        assert api.request("blocks", bytes(block))[0] == 201
        route = f"blocks/{to_hex(block.id)}/metadata"
        eventually(lambda: api.get(route).get("referencedByMilestoneIndex"))
        metadata = api.get(route)
        assert metadata["parents"] == list(map(to_hex, block.parents))
        assert (metadata["isSolid"], metadata["ledgerInclusionState"]) == (True, "noTransaction")
        assert "shouldReattach" not in metadata

    def test_bad_blocks_are_refused(self, api):
        good = api.mined(b"never posted")
        for body, kind, expected, cause in [
            (with_too_little_work(good, range(1, 99)), BINARY, 400, "insufficient PoW score"),
            (bytes(api.mined(parents=(bytes([7] * 32),))), BINARY, 400, "block is not solid"),
            (bytes(good) + bytes(1), BINARY, 400, "invalid block"),
            (bytes(good) + bytes(40_000), BINARY, 400, "invalid block"),
            (bytes(good)[:50], BINARY, 400, "invalid block"),
            (b"", BINARY, 400, "invalid block"),
            (b"{", JSON, 400, "invalid block"),
            (bytes(good), "text/plain", 415, ""),
        ]:
            status, reply = api.request("blocks", body, kind)
            error = json.loads(reply)["error"]
            assert (status, error["code"]) == (expected, str(expected))
            assert cause in error["message"]
        assert api.request(f"blocks/{to_hex(good.id)}")[0] == 404

    def test_a_nonce_of_zero_asks_the_node_to_mine_which_it_will_not(self, api):
        parents = api.mined().parents
        drafts = (bytes(Block(parents, TaggedData(b"test", bytes([n]) * 99))) for n in range(99))
        status, reply = api.request("blocks", next(raw for raw in drafts if score_of(raw) < SCORE))
        assert status == 503
        assert b"proof of work is not available" in reply

    @pytest.mark.parametrize(
        ("name", "status"), [("0x" + "12" * 32, 404), ("0x12", 404), ("12" * 32, 400), ("0xzz", 400)]
    )
    def test_ids_that_name_no_block(self, api, name, status):
        assert [api.request(f"blocks/{name}{part}")[0] for part in ("", "/metadata")] == [status] * 2
