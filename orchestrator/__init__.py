"""Runs peers and measures them. `run`, `sweep`, `report` and `reproduce` are the ways in."""

import importlib
from typing import TYPE_CHECKING, Any

from orchestrator.errors import InputError, RunError

if TYPE_CHECKING:
    from orchestrator.engine.coordinator import run
    from orchestrator.engine.sweeps import sweep
    from orchestrator.papers.reproduction import reproduce
    from orchestrator.results.aggregate import SweepResults
    from orchestrator.results.report.build import Report, report
    from orchestrator.results.tables import Results

__all__ = [
    "InputError",
    "Report",
    "Results",
    "RunError",
    "SweepResults",
    "report",
    "reproduce",
    "run",
    "sweep",
]

_HOMES = {
    "run": "engine.coordinator",
    "sweep": "engine.sweeps",
    "reproduce": "papers.reproduction",
    "report": "results.report.build",
    "Report": "results.report.build",
    "Results": "results.tables",
    "SweepResults": "results.aggregate",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `tanglebed --help` does not wait for Numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
