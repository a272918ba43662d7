"""A file to the ledger."""

import asyncio
import functools
import os
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from orchestrator.errors import InputError, RunError
from orchestrator.submission.clients import Client, Outlook
from orchestrator.submission.manifest import Header, Manifest, Record, recording
from orchestrator.submission.policies import Policy, policy_named
from orchestrator.submission.rest import State
from orchestrator.submission.source import Source, opened, sha256_of
from orchestrator.words import Notify, Progress, counted, duration

POLL = 0.25  # seconds between rounds of questions about pending blocks
MAX_REATTACHMENTS = 5  # for each chunk
_ROUND = 20  # answers of "pending" that end a round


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
    with opened(file) as content:
        path = manifest or file.with_name(f"{file.name}.manifest.jsonl")
        if os.path.exists(path) and (path.samefile(file) or not path.is_file()):  # noqa: PTH110
            raise InputError(f"{path} is not a manifest. Name a new file with --manifest")
        sha256, outlook = sha256_of(content), await client.outlook()
        plan = _plan(file, content.tell(), sha256, outlook, policy, chooser)
        with recording(path, plan) as (record, note):
            if record.header.sha256 != sha256:
                raise InputError(f"{path} is the manifest of other content. Name a new one with --manifest")
            record.check_network(plan.network)
            if record.header.policy != policy:
                notify(f"Keeping the split in {path}, which policy {record.header.policy} made.")
            elif caveat := chooser.caveat(outlook.terms):
                notify(f"Policy {policy}: {caveat}.")
            upload = _Upload(Source(file, content, record), record, note, client, outlook)
            await upload.post_missing(progress, notify)
            if wait:
                await upload.await_inclusion(wait)
        if sha256_of(content) != sha256:
            raise RunError(f"{file} changed while it was being submitted. {path} retrieves it as it was")
    return upload.receipt


class _Upload:
    def __init__(
        self, source: Source, manifest: Manifest, record: Record, client: Client, outlook: Outlook
    ) -> None:
        self._source, self._manifest, self._record = source, manifest, record
        self._client, self._outlook = client, outlook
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
        """Ask about the chunks in turn. One that will never be included is posted again, on new tips."""
        began = last_news = time.monotonic()
        pending = deque(range(len(self._sizes)))
        since_news = since_pause = 0  # questions
        while pending:
            state = await self._state(chunk := pending.popleft())
            if state in (State.LEFT_BEHIND, State.UNKNOWN):
                await self._reattach(chunk)
            if state is not State.PENDING:
                last_news, since_news = time.monotonic(), 0
            elif (since_news := since_news + 1) > len(pending) and time.monotonic() - last_news > patience:
                raise self._client.rest.error(
                    f"has included nothing more for {patience:g} s, with "
                    f"{counted(len(pending) + 1, 'block')} to go. Run submit again to go on waiting"
                )
            if state is not State.INCLUDED:
                pending.append(chunk)
                if (since_pause := since_pause + 1) >= min(_ROUND, len(pending)):
                    since_pause = 0
                    await asyncio.sleep(POLL)
        self.receipt.waiting_s = time.monotonic() - began

    async def _reattach(self, chunk: int) -> None:
        if self.receipt.reattached[chunk] == MAX_REATTACHMENTS:
            raise self._client.rest.error(f"left chunk {chunk} behind {MAX_REATTACHMENTS + 1} times")
        self.receipt.reattached[chunk] += 1
        await self._post(chunk)

    async def _state(self, chunk: int) -> State:
        blocks = self._manifest.blocks.get(chunk)
        return await self._client.rest.state(blocks[-1]) if blocks else State.UNKNOWN

    async def _post(self, chunk: int) -> None:
        announce = functools.partial(self._record, chunk)
        await self._client.post(self._source.chunk(chunk), self._outlook.info.score, announce)


def _plan(file: Path, size: int, sha256: str, outlook: Outlook, name: str, policy: Policy) -> Header:
    """An empty file still gets a block, as a record that it was sent."""
    chunks = list(policy.split(size, outlook.terms, np.random.default_rng())) if size else [0]
    label = os.fsencode(file.name).decode(errors="replace")
    return Header(
        name=label, size=size, sha256=sha256, network=outlook.info.network, policy=name, chunks=chunks
    )
