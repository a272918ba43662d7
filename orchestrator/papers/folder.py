"""A reproduction's folder. It is claimed at the start, and holds claims.csv only once all else is there."""

import contextlib
import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from orchestrator.errors import RunError
from orchestrator.papers.claims import FORMAT
from orchestrator.results.disk import claim_empty, preparing
from orchestrator.results.files import write_json
from orchestrator.results.folder import versions

ABOUT, CLAIMS, PAGE = "reproduction.json", "claims.csv", "claims.html"


@contextlib.contextmanager
def claimed(path: Path, about: dict[str, Any]) -> Iterator[None]:
    began, cpu_before = time.monotonic(), _cpu_seconds()
    about = about | {"started": datetime.now(UTC).isoformat(timespec="seconds"), "versions": versions()}

    def report(status: str, **news: str) -> None:
        times = {"wall_s": round(time.monotonic() - began, 1), "cpu_s": round(_cpu_seconds() - cpu_before, 1)}
        write_json(path / ABOUT, {"format": FORMAT, "status": status} | about | times | news)

    with preparing(path):
        claim_empty(path / ABOUT)
    try:
        report("running")
        yield
        report("finished")
    except BaseException as error:
        with contextlib.suppress(OSError):
            for name in (CLAIMS, PAGE):
                (path / name).unlink(missing_ok=True)
            if isinstance(error, Exception):
                report("failed", error=str(error))
            else:
                report("interrupted")
        if isinstance(error, OSError):
            raise RunError(f"cannot finish {path}: {error}") from None
        raise


def _cpu_seconds() -> float:
    """Of this process and of the children that have ended."""
    return sum(os.times()[:4])
