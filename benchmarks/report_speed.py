"""How long `tanglebed report` takes on 100,000 transactions, start-up included. Needs a quiet machine."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orchestrator


def main() -> None:
    for parents in (2, 8):
        scenario = {
            "network": {"peers": 20},
            "workload": {"transactions": 100_000, "rate": 200.0, "double_spends": 50},
            "voting": {"allc": {"quorum": 10}},
            "tips": {"selector": "uniform", "parents": parents},
            "attacks": [{"start": 200.0}],
        }
        with tempfile.TemporaryDirectory() as folder:
            orchestrator.run(scenario, out=Path(folder), actors=0)
            seconds = statistics.median(report_seconds(folder) for _ in range(3))
            megabytes = Path(folder, "report.html").stat().st_size / 1e6
        print(f"{parents} parents: {seconds:.1f} s, {megabytes:.1f} MB")


def report_seconds(folder: str) -> float:
    began = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "orchestrator.cli", "report", folder], check=True, capture_output=True
    )
    return time.monotonic() - began


if __name__ == "__main__":
    main()
