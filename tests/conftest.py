import asyncio
import platform

import pytest

from orchestrator.submission.sdk import sdk_python


@pytest.fixture(scope="session")
def sdk():
    """A Python that has iota-sdk."""
    if platform.machine() != "x86_64":
        pytest.skip("iota-sdk has no wheel for this machine")
    return asyncio.run(sdk_python())
