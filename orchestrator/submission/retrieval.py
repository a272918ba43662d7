"""A file back from the ledger."""

import hashlib
import os
from pathlib import Path

from nodes.stardust.block import to_hex
from orchestrator.errors import InputError, RunError
from orchestrator.results.disk import claimed, write_all, writing
from orchestrator.submission.clients import Client
from orchestrator.submission.manifest import Header, Manifest
from orchestrator.words import Progress


async def retrieve(
    manifest: Path, client: Client, out: Path, progress: Progress = lambda done, total: None
) -> Header:
    """Write the file, whole and verified, or nothing."""
    record = Manifest(manifest)
    _check_complete(record)
    _check_free(out)
    record.check_network((await client.rest.info()).network)
    draft, count, whole = out.with_name(f".{out.name}.part"), len(record.header.chunks), hashlib.sha256()
    with claimed(draft, "retrieval") as file, writing(out):
        try:
            file.truncate(0)  # A kill may have left it.
            for chunk in range(count):
                data = await _read_chunk(client, record, chunk)
                write_all(file, data)
                whole.update(data)
                progress(chunk + 1, count)
            if whole.hexdigest() != record.header.sha256:
                raise RunError(f"the blocks in {manifest} do not give the hash that it records")
            os.fsync(file.fileno())
            _check_free(out)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        draft.replace(out)
    return record.header


def _check_complete(manifest: Manifest) -> None:
    count = len(manifest.header.chunks)
    if missing := sum(chunk not in manifest.blocks for chunk in range(count)):
        damage = f", and its line {manifest.damaged[0]} cannot be read" if manifest.damaged else ""
        raise InputError(
            f"{manifest.path} lacks {missing} of {count} blocks{damage}. Run submit again to finish it"
        )


def _check_free(out: Path) -> None:
    if os.path.lexists(out):
        raise InputError(f"{out} exists, and will not be overwritten")


async def _read_chunk(client: Client, manifest: Manifest, chunk: int) -> bytes:
    """An id is recorded before its block is sent, so an earlier one may be the only one that landed."""
    for block_id in reversed(manifest.blocks[chunk]):
        if block := await client.read(block_id):
            return block.payload.data if block.payload else b""
    raise client.rest.error(
        f"does not have block {to_hex(manifest.blocks[chunk][-1])} (chunk {chunk}). It has pruned it, or the "
        "block never reached it. Try a node that keeps more history, or run submit again"
    )
