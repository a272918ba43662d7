import asyncio
import platform

import pytest

from orchestrator.submission.sdk import sdk_python

# While one worker compiles the peers' kernels for all, the others get tests that need none of them.
FIRST = (
    "cli/test_mishaps.py",
    "engine/test_wires.py",
    "nodes/test_pomcp.py",
    "report/test_trials.py",
    "stardust/",
    "submission/test_abs_td3.py",
    "submission/test_policies.py",
    "test_imports.py",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not any(part in item.nodeid for part in FIRST))


@pytest.fixture(scope="session")
def sdk():
    """A Python that has iota-sdk."""
    if platform.machine() != "x86_64":
        pytest.skip("iota-sdk has no wheel for this machine")
    return asyncio.run(sdk_python())
