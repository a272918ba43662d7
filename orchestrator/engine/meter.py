"""What a host costs."""

import os
import resource
import socket
import sys
import time
from collections import defaultdict

from orchestrator.results.testimony import Usage


class Meter:
    """`with meter("voting"):` adds a block's CPU time to that purpose. Blocks do not nest."""

    def __init__(self) -> None:
        self._began, self._began_cpu = time.monotonic(), time.process_time()
        self._seconds: dict[str, float] = defaultdict(float)

    def __call__(self, purpose: str) -> Meter:
        self._purpose = purpose
        return self

    def __enter__(self) -> None:
        self._entered = time.thread_time()

    def __exit__(self, *_: object) -> None:
        self._seconds[self._purpose] += time.thread_time() - self._entered

    def usage(
        self, peers: int, selections: int, mail_bytes: int, idle_cpu: float, max_lag: float | None
    ) -> Usage:
        """`idle_cpu` went on watching for letters, and is no work."""
        cpu = time.process_time() - self._began_cpu - idle_cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return Usage(
            host=socket.gethostname(),
            pid=os.getpid(),
            cores=os.cpu_count() or 1,
            peers=peers,
            cpu_s=cpu,
            load=cpu / (time.monotonic() - self._began),
            voting_cpu_s=self._seconds["voting"],
            selecting_cpu_s=self._seconds["selecting"],
            selections=selections,
            peak_memory_mb=peak / (2**20 if sys.platform == "darwin" else 2**10),
            mail_bytes=mail_bytes,
            max_lag_s=max_lag,
        )
