"""A full disk, an unwritable folder, two commands at once, and a kill."""

import asyncio
import errno
import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager, nullcontext, suppress
from unittest import mock

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from orchestrator.errors import InputError, RunError
from orchestrator.results.disk import claimed
from orchestrator.submission import worker
from orchestrator.submission.manifest import Header, Manifest, recording
from orchestrator.submission.trials.folder import TrialFolder
from orchestrator.submission.trials.log import Log

PLAN = Header(name='a "b"\n', size=6, sha256="0", network="test", policy="min", chunks=[1, 2, 3])
seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@contextmanager
def disk_of(size):
    """No file grows past this many bytes."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        with mock.patch.object(sys, "dont_write_bytecode", True):  # Python would keep a part of it.
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_bytes(os.urandom(5000))
    return tmp_path / "file"


@pytest.fixture
def submit(tanglebed, file):
    options = ["--policy", "min", "--wait", 0, "--manifest", file.with_name("manifest")]
    return lambda node: tanglebed("submit", file, "--node", node, *options)


@pytest.fixture
def retrieve(tanglebed, file):
    out = file.with_name("copy")
    return lambda node: tanglebed("retrieve", file.with_name("manifest"), "--node", node, "--out", out)


attempts = st.tuples(
    st.integers(0, 700),
    st.lists(st.tuples(st.integers(0, 2), st.binary(min_size=32, max_size=32)), max_size=4),
)


@seeded
@given(st.lists(attempts, max_size=4))
def test_a_manifest_cut_off_at_any_byte_keeps_all_that_it_recorded(tmp_path, attempts):
    path, recorded, offered = tmp_path / "manifest", [], set()
    path.unlink(missing_ok=True)
    for room, entries in attempts:
        offered.update(entries)
        with suppress(RunError), disk_of(room), recording(path, PLAN) as (_, record):
            for entry in entries:
                record(*entry)
                recorded.append(entry)
    with recording(path, PLAN) as (manifest, record):
        record(0, bytes(32))
    found = {(chunk, block) for chunk, blocks in manifest.blocks.items() for block in blocks}
    assert set(recorded) <= found <= offered | {(0, bytes(32))}
    assert (Manifest(path).header, Manifest(path).blocks) == (PLAN, manifest.blocks)


@seeded
@given(st.binary(min_size=1) | st.sampled_from([b'{"format":1,"name":"x"}\n', b"{}", b"\n"]))
def test_no_other_file_is_taken_for_a_manifest(tmp_path, content):
    assume(not content.startswith(b'{"format') or b"\n" in content)
    (tmp_path / "other").write_bytes(content := content + b" ")
    with pytest.raises(InputError, match="not a manifest"), recording(tmp_path / "other", PLAN):
        pass
    assert (tmp_path / "other").read_bytes() == content


def test_a_manifest_saved_on_windows_reads_the_same(tmp_path):
    with recording(tmp_path / "manifest", PLAN) as (manifest, record):
        record(1, bytes(range(32)))
    text = "\r\n" + manifest.path.read_text().replace("\n", "\r\n\r\n").replace("0a0b", "0A0B")
    manifest.path.write_bytes(text.encode("utf-8-sig"))
    assert (Manifest(manifest.path).blocks, Manifest(manifest.path).damaged) == (manifest.blocks, [])


def test_a_submission_that_starts_in_the_same_moment_leaves_the_first_alone(tmp_path):
    with claimed(tmp_path / "manifest", "submission"):
        with pytest.raises(InputError, match="another submission"), recording(tmp_path / "manifest", PLAN):
            pass
        assert (tmp_path / "manifest").read_bytes() == b""


def test_submit_and_retrieve_go_on_after_a_full_disk(node, proxy, file, submit, retrieve):
    submit(node)  # while there is room for the kernels
    file.with_name("manifest").unlink()
    with proxy() as front:
        with disk_of(420):
            status, said = submit(front.url)
        assert (status, len(front.posted)) == (1, 2)
        assert "cannot write to" in said
        assert "2 had landed before" in submit(front.url)[1]
        with disk_of(4500):
            assert retrieve(front.url)[0] == 1
        assert sorted(path.name for path in file.parent.iterdir()) == ["file", "manifest"]
        file.with_name(".copy.part").write_bytes(b"left by a kill")
        assert retrieve(front.url)[0] == 0
    assert (len(front.posted), file.with_name("copy").read_bytes()) == (5, file.read_bytes())


def test_nothing_is_posted_without_a_place_for_the_manifest(tanglebed, proxy, file):
    with proxy() as front:
        status, said = tanglebed("submit", file, "--node", front.url, "--manifest", file / "manifest")
    assert (status, front.posted) == (2, [])
    assert "cannot write" in said


def test_retrieve_yields_to_another_writer(node, proxy, file, submit, retrieve):
    async def write_meanwhile(request, body):
        if "blocks" in request.path:
            file.with_name("copy").write_bytes(b"theirs")

    submit(node)
    with claimed(file.with_name(".copy.part"), "retrieval"):
        assert "another retrieval" in retrieve(node)[1]
    with proxy(write_meanwhile) as front:
        assert "will not be overwritten" in retrieve(front.url)[1]
    assert file.with_name("copy").read_bytes() == b"theirs"


def test_a_kill_during_a_reattachment_does_not_hide_the_block_that_landed(node, file, submit, retrieve):
    submit(node)
    with recording(file.with_name("manifest"), PLAN) as (_, record):
        record(2, bytes([7] * 32))
    assert retrieve(node)[0] == 0
    assert file.with_name("copy").read_bytes() == file.read_bytes()


def test_a_file_that_changes_under_way_puts_no_wrong_chunk_in_the_manifest(proxy, file, submit, retrieve):
    content = os.urandom(20_000)

    async def edit(request, body):
        if request.method == "POST":
            file.write_bytes(content[:-1000] + bytes(1000))

    file.write_bytes(content)
    with proxy(edit) as front:
        assert "changed while" in submit(front.url)[1]
        front.meddle = None
        file.write_bytes(content)
        assert submit(front.url)[0] == retrieve(front.url)[0] == 0
    assert file.with_name("copy").read_bytes() == content


@pytest.mark.parametrize("room", [600, 1500, 10**6])
def test_a_log_that_is_never_closed_keeps_every_trial(tmp_path, room):
    log, kept = Log(tmp_path), []
    with suppress(RunError), disk_of(room):
        for trial in range(25):
            log.add(row := {"trial": trial, "policy": "-mine.npz", "latency_s": 0.5})
            row["included"] = 1
            log.amend(row)
            kept.append((trial, "-mine.npz", 1))
    assert len(kept) > 3
    assert Log(tmp_path).table().select("trial", "policy", "included").rows()[: len(kept)] == kept


def test_a_folder_of_trials_survives_a_kill_and_a_rival(tmp_path):
    (tmp_path / ".trials.json.part").write_text("{")
    first, twin, other = (TrialFolder(tmp_path, {"seed": seed}) for seed in (1, 1, 2))
    with first:
        first.notes["load_reached"] = 2.5
        with pytest.raises(InputError, match="other trials are running"), twin:
            pass
    with pytest.raises(InputError, match="differ in seed"), other:
        pass
    with pytest.raises(RunError, match="No space left"), twin:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    about = json.loads((tmp_path / "trials.json").read_text())
    assert (about["status"], about["load_reached"]) == ("unfinished", 2.5)


def test_a_worker_does_not_outlive_its_parent_to_finish_a_call():
    endless = worker._framed((nullcontext, asyncio.Event())) + worker._framed(("wait",))
    command = [sys.executable, "-m", worker.__name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            child.stdin.write(endless)
            child.stdin.flush()
            assert child.stdout.read(1)
            child.stdin.close()
            assert child.wait(60) == 0
        finally:
            child.kill()
