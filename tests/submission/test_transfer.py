import asyncio
import json
import os
import socket
import ssl
import subprocess
import sys
import threading

import psutil
import pytest
import trustme
from aiohttp import web

from nodes.stardust.block import Block, TaggedData
from nodes.stardust.work import score_of
from orchestrator.submission import miner, rest
from orchestrator.submission.manifest import Manifest
from orchestrator.submission.terms import CAPACITY
from tests.helpers import COMMAND
from tests.hosts import eventually


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "readings.bin"
    path.write_bytes(os.urandom(3000))
    return path


def manifest_of(file):
    return file.with_name(f"{file.name}.manifest.jsonl")


def read_back(tanglebed, file, node, *options):
    status, said = tanglebed("retrieve", manifest_of(file), "--node", node, "--out", f"{file}.back", *options)
    assert status == 0, said
    return file.with_name(f"{file.name}.back").read_bytes()


def answering(route, status, **reply):
    async def meddle(request, body):
        return web.Response(status=status, **reply) if route in request.path else None

    return meddle


@pytest.mark.parametrize(
    ("size", "policy", "blocks"),
    [
        (0, "planned", 1),
        (1, "planned", 1),
        (CAPACITY, "max", 1),
        (CAPACITY + 1, "max", 2),
        (10**7, "planned", None),
    ],
)
def test_a_file_comes_back_identical(tanglebed, node, file, size, policy, blocks):
    file.write_bytes(os.urandom(size))
    status, said = tanglebed("submit", file, "--node", node, "--policy", policy, "--workers", 1)
    assert status == 0, said
    assert "All included" in said
    assert blocks in (None, len(Manifest(manifest_of(file)).blocks))
    assert read_back(tanglebed, file, node) == file.read_bytes()


@pytest.mark.usefixtures("sdk")
def test_the_sdk_client_does_the_same(tanglebed, node, file):
    assert tanglebed("submit", file, "--node", node, "--client", "sdk", "--policy", "min")[0] == 0
    assert read_back(tanglebed, file, node, "--client", "sdk") == file.read_bytes()


@pytest.mark.usefixtures("sdk")
def test_the_sdk_stops_mining_when_its_command_is_killed(start_node, file):
    with start_node(pow_score=1_000_000) as demanding:
        command = [*COMMAND, "submit", file, "--node", demanding.url, "--client", "sdk", "--workers", "1"]
        with psutil.Popen(command) as submitting:
            (sdk,) = eventually(submitting.children)
            eventually(lambda: sdk.cpu_times().user > 1.5)
            submitting.kill()
        _, alive = psutil.wait_procs([sdk], timeout=10)
        for process in alive:
            process.kill()
    assert not alive


def test_a_killed_submission_posts_nothing_twice(tanglebed, proxy, file):
    """It dies at the worst moment: the node has the fifth block, and has not said so."""
    file.write_bytes(os.urandom(10_000))
    landed = threading.Event()

    async def hang(request, body):
        if request.method == "POST" and len(front.posted) == 4:
            await front.forward(request, body)
            landed.set()
            await asyncio.sleep(600)

    with proxy(hang) as front:
        arguments = ["submit", str(file), "--node", front.url, "--policy", "min"]
        with subprocess.Popen([sys.executable, "-m", "orchestrator.cli", *arguments]) as first:
            try:
                assert landed.wait(120)
                assert "another submission" in tanglebed(*arguments)[1]
            finally:
                first.kill()
        assert (
            "lacks 5 of 10" in tanglebed("retrieve", manifest_of(file), "--node", front.url, "--out", "x")[1]
        )
        with manifest_of(file).open("ab") as manifest:
            manifest.write(b'{"chunk":5,"blo')
        assert "5 had landed before" in tanglebed(*arguments)[1]
        assert b"".join(Block.from_bytes(raw).payload.data for raw in front.posted) == file.read_bytes()
        assert read_back(tanglebed, file, front.url) == file.read_bytes()


def test_a_block_left_behind_is_reattached(tanglebed, proxy, file):
    async def abandon_the_first(request, body):
        if front.posted and Block.from_bytes(front.posted[0]).id.hex() in request.path:
            await asyncio.sleep(0.1)  # for new tips
            return web.json_response({"shouldReattach": True})
        return None

    with proxy(abandon_the_first) as front:
        status, said = tanglebed("submit", file, "--node", front.url, "--policy", "min")
    assert status == 0
    assert "reattachment" in said
    assert Manifest(manifest_of(file)).blocks[0][-1] == Block.from_bytes(front.posted[-1]).id
    assert Block.from_bytes(front.posted[-1]).payload == Block.from_bytes(front.posted[0]).payload


@pytest.mark.parametrize(
    ("meddle", "cause"),
    [
        (answering("info", 403), "needs a token"),
        (answering("tips", 400, text="missing or malformed jwt"), "needs a token"),
        (answering("tips", 503), "unhealthy"),
        (answering("info", 404), "not a Stardust node"),
        (answering("info", 200, text="<html>"), "no Stardust node would"),
        (answering("metadata", 200, text='{"shouldReattach": true}'), "behind 6 times"),
        (answering("metadata", 200, text="{}"), "included nothing more"),
    ],
)
def test_a_failing_node_is_named_with_the_cause(tanglebed, proxy, file, meddle, cause):
    with proxy(meddle) as front:
        wait = 0.05 if "nothing more" in cause else 60
        status, said = tanglebed("submit", file, "--node", front.url, "--wait", wait)
    assert status == 1
    assert cause in said


def test_a_node_that_is_down(tanglebed, file):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, said = tanglebed("submit", file, "--node", f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert status == 1
    assert "is down" in said
    assert not manifest_of(file).exists()


def test_retries_outlast_a_brief_fault_and_not_a_silent_node(tanglebed, proxy, file, monkeypatch):
    faults = [502, 429, 503]

    async def falter(request, body):
        return web.Response(status=faults.pop()) if request.method == "POST" and faults else None

    with proxy(falter) as front:
        assert tanglebed("submit", file, "--node", front.url, "--wait", 0)[0] == 0
        assert not faults
        monkeypatch.setattr(rest, "TIMEOUT", 0.02)
        front.meddle = lambda request, body: asyncio.sleep(600)
        assert (
            "did not answer within 0.02 s (tried 4 times)"
            in tanglebed("submit", file, "--node", front.url)[1]
        )


@pytest.mark.parametrize(
    ("meddle", "cause"),
    [(answering("0x", 404), "pruned"), (answering("0x", 200, body=b"x"), "are not block")],
)
def test_a_failed_retrieval_leaves_no_file(tanglebed, node, proxy, file, meddle, cause):
    tanglebed("submit", file, "--node", node, "--wait", 0)
    with proxy(meddle) as front:
        status, said = tanglebed("retrieve", manifest_of(file), "--node", front.url, "--out", f"{file}.back")
    assert status == 1
    assert cause in said
    assert set(file.parent.iterdir()) == {file, manifest_of(file)}


def test_a_token_and_a_private_ca(tanglebed, proxy, file, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    async def guard(request, body):
        return None if request.headers.get("Authorization") == "Bearer right" else web.Response(status=401)

    with proxy(guard, tls) as front:
        assert "not trusted" in tanglebed("submit", file, "--node", front.url)[1]
        monkeypatch.setenv("TANGLEBED_CA", str(tmp_path / "ca.pem"))
        monkeypatch.setenv("TANGLEBED_TOKEN", "a-stale-secret")
        said = tanglebed("submit", file, "--node", front.url)[1]
        assert "refused the token" in said
        assert "a-stale-secret" not in said
        listing = tmp_path / "endpoints.toml"
        listing.write_text(
            f'format = 1\nca = "ca.pem"\n[[nodes]]\nname = "pi"\nurl = "{front.url}"\ntoken = "right"'
        )
        assert tanglebed("submit", file, "--node", f"{listing}#pi", "--wait", 0)[0] == 0
        assert tanglebed("submit", file, "--node", f"{listing}#po")[0] == 2


def test_nothing_of_the_users_is_overwritten(tanglebed, node, file):
    content = file.read_bytes()
    assert "not a manifest" in tanglebed("submit", file, "--node", node, "--manifest", file)[1]
    tanglebed("submit", file, "--node", node, "--wait", 0)
    assert (
        "will not be overwritten"
        in tanglebed("retrieve", manifest_of(file), "--node", node, "--out", file)[1]
    )
    assert file.read_bytes() == content
    file.write_bytes(b"new")
    assert "other content" in tanglebed("submit", file, "--node", node)[1]


@pytest.mark.parametrize(
    ("change", "cause"), [({"sha256": "0"}, "hash"), ({"format": 2}, "format"), ({"network": "x"}, "network")]
)
def test_a_manifest_that_does_not_fit(tanglebed, node, file, change, cause):
    tanglebed("submit", file, "--node", node, "--wait", 0)
    header, _, lines = manifest_of(file).read_text().partition("\n")
    manifest_of(file).write_text(f"{json.dumps(json.loads(header) | change)}\n{lines}")
    status, said = tanglebed("retrieve", manifest_of(file), "--node", node, "--out", f"{file}.back")
    assert status != 0
    assert cause in said.replace(str(file.parent), "")


def test_a_long_search_takes_new_tips_and_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(miner, "REFRESH", 0.01)
    drafts = []

    async def draft():
        drafts.append(Block((bytes([len(drafts) % 256] * 32),), TaggedData(b"", b"data")))
        return drafts[-1]

    async def run(threads):
        endless = asyncio.create_task(threads.mine(draft, 2**60))
        while len(drafts) < 3:
            await asyncio.sleep(0.01)
        endless.cancel()
        return await threads.mine(draft, 10)

    threads = miner.Miner(3)
    block, effort = asyncio.run(run(threads))
    threads.close()  # returns only if every thread has stopped
    assert block.parents == drafts[-1].parents
    assert score_of(bytes(block)) >= 10
    assert effort.hashes > 0
