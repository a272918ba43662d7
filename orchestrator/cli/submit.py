"""tanglebed submit and tanglebed retrieve"""

from pathlib import Path

from orchestrator.cli.progress import progress_bar
from orchestrator.cli.submitting import ClientOption, NodeOption, Workers, checked, notify


def submit(
    file: Path,
    /,
    *,
    node: NodeOption,
    policy: str = "planned",
    client: ClientOption = "native",
    workers: Workers = None,
    manifest: Path | None = None,
    wait: float = 600.0,
) -> None:
    """Put a file on the ledger, and wait until it is included. Run it again to resume.

    Args:
        file: The file. Anyone who can read the ledger can read it.
        policy: planned, max, min, random, abs-td3, fixed-td3, guided-td3, a trained file, or file.py:Name.
        manifest: Where the block ids go. By default FILE.manifest.jsonl.
        wait: Seconds to bear with a node that includes nothing more. 0 does not wait for inclusion.
    """
    import asyncio

    from orchestrator.submission import transfer
    from orchestrator.submission.clients import ClientSettings, open_client
    from orchestrator.submission.endpoints import endpoints
    from orchestrator.words import counted

    async def run() -> transfer.Receipt:
        settings = checked(ClientSettings, client=client, workers=workers)
        async with open_client(endpoints(node)[0], settings) as opened:
            return await transfer.submit(
                file, opened, policy=policy, manifest=manifest, wait=wait, progress=progress, notify=notify
            )

    with progress_bar("blocks") as progress:
        receipt = asyncio.run(run())
    kept = f"; {receipt.kept:,} had landed before" if receipt.kept else ""
    print(f"Posted {counted(receipt.blocks - receipt.kept, 'block')} in {receipt.posting_s:.1f} s{kept}.")
    if receipt.waiting_s is not None:
        reattached = counted(receipt.reattached.total(), "reattachment")
        print(f"All included {receipt.waiting_s:.1f} s later, after {reattached}.")
    print(f"Manifest: {receipt.manifest}")


def retrieve(manifest: Path, /, *, node: NodeOption, out: Path, client: ClientOption = "native") -> None:
    """Read a file back from the ledger, and verify its hash.

    Args:
        manifest: What submit wrote.
        out: The file to write. It must not exist.
    """
    import asyncio

    from orchestrator.submission import retrieval
    from orchestrator.submission.clients import ClientSettings, open_client
    from orchestrator.submission.endpoints import endpoints
    from orchestrator.words import counted

    async def run() -> int:
        async with open_client(endpoints(node)[0], ClientSettings(client=client)) as opened:
            return (await retrieval.retrieve(manifest, opened, out, progress)).size

    with progress_bar("blocks") as progress:
        size = asyncio.run(run())
    print(f"Wrote {counted(size, 'byte')} to {out}. The hash matches.")
