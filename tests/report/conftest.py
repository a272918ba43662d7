import pytest

import orchestrator
from tests.report.folders import BUSY, SMALL


@pytest.fixture(scope="session")
def busy(tmp_path_factory):
    """A run that forks, with an attack, both faults, and every fate of a block."""
    return orchestrator.run(BUSY, out=tmp_path_factory.mktemp("busy"), actors=0).folder


@pytest.fixture(scope="session")
def grid(tmp_path_factory):
    vary = {"voting.protocol": ["allc", "fpc"], "attacks.0.share": [0.3, 0, 0.1]}
    return orchestrator.sweep(SMALL, vary, seeds=3, out=tmp_path_factory.mktemp("grid"), actors=0).folder
