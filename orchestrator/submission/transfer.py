"""A file to the ledger, and back."""

import asyncio
import functools
import hashlib
import io
import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nodes.stardust.block import to_hex
from orchestrator.errors import InputError, RunError
from orchestrator.submission.clients import Client, Outlook
from orchestrator.submission.manifest import Header, Manifest
from orchestrator.submission.policies import Policy, policy_named
from orchestrator.submission.rest import State
from orchestrator.submission.words import counted, duration

Progress = Callable[[int, int], None]  # blocks done, and in all
Notify = Callable[[str], None]

POLL = 0.25  # seconds between questions about a pending block
MAX_REATTACHMENTS = 5  # for each chunk


@dataclass
class Receipt:
    manifest: Path
    blocks: int
    kept: int = 0  # that had landed in an earlier attempt
    reattached: Counter[int] = field(default_factory=Counter)  # by chunk
    posting_s: float = 0.0
    waiting_s: float | None = None


async def submit(
    file: Path,
    client: Client,
    *,
    policy: str = "planned",
    manifest: Path | None = None,
    wait: float = 600.0,
    progress: Progress = lambda done, total: None,
    notify: Notify = lambda message: None,
) -> Receipt:
    """Post a file, or what its manifest shows to be missing, and wait until all of it is included.

    Args:
        manifest: by default the file's name with `.manifest.jsonl` added.
        wait: seconds to bear with a node that includes nothing more. 0 does not wait for inclusion.
    """
    if not wait >= 0:
        raise InputError(f"--wait: {wait} is not allowed. Allowed: seconds from 0")
    chooser = policy_named(policy)
    with _opened(file) as source:
        sha256 = _sha256(source)
        outlook = await client.outlook()
        path = manifest or file.with_name(f"{file.name}.manifest.jsonl")
        if not path.exists():
            if caveat := chooser.caveat(outlook.terms):
                notify(f"Policy {policy}: {caveat}.")
            Manifest.create(path, _plan(file, source.tell(), sha256, outlook, policy, chooser))
        record = Manifest(path)
        _check_resumable(record, sha256, outlook)
        if record.header.policy != policy:
            notify(f"Keeping the split in {path}, which policy {record.header.policy} made.")
        with record.locked():
            upload = _Upload(source, record, client, outlook)
            await upload.post_missing(progress, notify)
            if wait:
                await upload.await_inclusion(wait)
        if _sha256(source) != sha256:
            raise RunError(f"{file} changed while it was being submitted. Delete {path}, and submit it again")
    return upload.receipt


async def retrieve(
    manifest: Path, client: Client, out: Path, progress: Progress = lambda done, total: None
) -> Header:
    """Write the file, whole and verified, or nothing."""
    record = Manifest(manifest)
    header, count = record.header, len(record.header.chunks)
    if missing := sum(chunk not in record.blocks for chunk in range(count)):
        raise InputError(f"{manifest} lacks {missing} of {count} blocks. Run submit again to finish it")
    if out.exists():
        raise InputError(f"{out} exists, and will not be overwritten")
    _check_network(record, (await client.rest.info()).network)
    draft = out.with_name(f".{out.name}.part")
    try:
        with draft.open("w+b") as file:
            for chunk in range(count):
                file.write(await _read_chunk(client, record, chunk))
                progress(chunk + 1, count)
            if _sha256(file) != header.sha256:
                raise RunError(f"the blocks in {manifest} do not give the hash that it records")
            os.fsync(file.fileno())
        draft.replace(out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
    return header


class _Upload:
    def __init__(
        self, source: io.BufferedIOBase, manifest: Manifest, client: Client, outlook: Outlook
    ) -> None:
        self._source, self._manifest, self._client, self._outlook = source, manifest, client, outlook
        self._sizes = manifest.header.chunks
        self.receipt = Receipt(manifest.path, len(self._sizes))

    async def post_missing(self, progress: Progress, notify: Notify) -> None:
        """An id is recorded before its block is sent, so only the node knows whether that landed."""
        began, count = time.monotonic(), len(self._sizes)
        missing = [chunk for chunk in range(count) if await self._state(chunk) is State.UNKNOWN]
        self.receipt.kept = count - len(missing)
        if missing:
            seconds = self._outlook.seconds([self._sizes[chunk] for chunk in missing])
            notify(f"Posting {counted(len(missing), 'block')}, in about {duration(seconds)}.")
        for done, chunk in enumerate(missing, self.receipt.kept + 1):
            await self._post(chunk)
            progress(done, count)
        self.receipt.posting_s = time.monotonic() - began

    async def await_inclusion(self, patience: float) -> None:
        began = last_news = time.monotonic()
        pending = list(range(len(self._sizes)))
        while True:
            before, pending = len(pending), [chunk for chunk in pending if not await self._follow_up(chunk)]
            if not pending:
                break
            if len(pending) < before:
                last_news = time.monotonic()
            elif time.monotonic() - last_news > patience:
                raise self._client.rest.error(
                    f"has included nothing more for {patience:g} s, with {counted(len(pending), 'block')} "
                    "to go. Run submit again to go on waiting"
                )
            await asyncio.sleep(POLL * (1 + len(pending) / 20))  # under 80 questions a second
        self.receipt.waiting_s = time.monotonic() - began

    async def _follow_up(self, chunk: int) -> bool:
        """Whether the chunk is included. One that never will be is posted again, on new tips."""
        state = await self._state(chunk)
        if state in (State.LEFT_BEHIND, State.UNKNOWN):
            if self.receipt.reattached[chunk] == MAX_REATTACHMENTS:
                raise self._client.rest.error(f"left chunk {chunk} behind {MAX_REATTACHMENTS + 1} times")
            self.receipt.reattached[chunk] += 1
            await self._post(chunk)
        return state is State.INCLUDED

    async def _state(self, chunk: int) -> State:
        block_id = self._manifest.blocks.get(chunk)
        return await self._client.rest.state(block_id) if block_id else State.UNKNOWN

    async def _post(self, chunk: int) -> None:
        data = os.pread(self._source.fileno(), self._sizes[chunk], self._manifest.offsets[chunk])
        await self._client.post(
            data, self._outlook.info.score, functools.partial(self._manifest.record, chunk)
        )


def _opened(file: Path) -> io.BufferedIOBase:
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is not a regular file")
    try:
        return file.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None


def _sha256(file: io.BufferedIOBase) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def _plan(file: Path, size: int, sha256: str, outlook: Outlook, name: str, policy: Policy) -> Header:
    """An empty file still gets a block, as a record that it was sent."""
    chunks = list(policy.split(size, outlook.terms, np.random.default_rng())) if size else [0]
    label = os.fsencode(file.name).decode(errors="replace")
    return Header(
        name=label, size=size, sha256=sha256, network=outlook.info.network, policy=name, chunks=chunks
    )


def _check_resumable(manifest: Manifest, sha256: str, outlook: Outlook) -> None:
    if manifest.header.sha256 != sha256:
        raise InputError(f"{manifest.path} is the manifest of other content. Name a new one with --manifest")
    _check_network(manifest, outlook.info.network)


def _check_network(manifest: Manifest, network: str) -> None:
    if manifest.header.network != network:
        raise InputError(
            f"{manifest.path} is for the network {manifest.header.network!r}, and this node is on {network!r}"
        )


async def _read_chunk(client: Client, manifest: Manifest, chunk: int) -> bytes:
    block = await client.read(manifest.blocks[chunk])
    if block is None:
        raise client.rest.error(
            f"does not have block {to_hex(manifest.blocks[chunk])} (chunk {chunk}). It has pruned it, or the "
            "block never reached it. Try a node that keeps more history, or run submit again"
        )
    return block.payload.data if block.payload else b""
