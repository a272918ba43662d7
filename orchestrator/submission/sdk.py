"""iota-sdk, in a process and a Python of its own.

It holds the interpreter and ignores Ctrl-C while it mines, and its last wheel is for Python 3.12.
"""

import asyncio
import platform
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from nodes.compiled import CACHE
from orchestrator.errors import InputError, RunError
from orchestrator.extras import require
from orchestrator.interpreters import install_python
from orchestrator.submission.endpoints import Endpoint
from orchestrator.submission.rest import NodeError
from orchestrator.submission.worker import Call, process

_PYTHON, _SDK = "3.12", "1.1.4"
_WHEELS = (f"iota-sdk=={_SDK}", "dacite==1.9.3", "pyhumps==3.8.0")
_SCRIPT = Path(__file__).with_name("sdk_process.py")


@asynccontextmanager
async def iota_sdk_client(endpoint: Endpoint, workers: int) -> AsyncIterator[Call]:
    """Calls the methods of `sdk_process.Sdk`."""
    async with process("iota-sdk", [await sdk_python(), "-I", _SCRIPT]) as call:

        async def checked(*request: Any) -> Any:
            if isinstance(reply := await call(*request), Exception):
                raise NodeError(f"iota-sdk failed at the node at {endpoint.url}: {reply}")
            return reply

        await checked("connect", endpoint.url, endpoint.token, workers)
        yield checked


async def sdk_python() -> Path:
    """A Python that has iota-sdk. The first call downloads it."""
    home = CACHE.absolute() / f"iota-sdk-{_SDK}"
    if not home.exists():
        await _install(home)
    return home / "bin/python"


async def _install(home: Path) -> None:
    if platform.machine() != "x86_64":
        raise InputError(f"iota-sdk has no wheel for {platform.machine()}. Allowed here: --client native")
    require("sdk")
    print(f"Installing iota-sdk {_SDK} and its Python {_PYTHON} in {home}", file=sys.stderr)
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        draft = Path(scratch, "python")
        await install_python(_PYTHON, "x86_64", platform.libc_ver()[1], draft, home)
        command = ["-m", "pip", f"--python={draft}/bin/python", "install", "--ignore-installed", *_WHEELS]
        pipe = asyncio.subprocess.PIPE
        pip = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=pipe, stderr=pipe)
        _, complaint = await pip.communicate()
        if pip.returncode:
            raise RunError(f"could not install iota-sdk: {complaint.decode().strip()}")
        if not home.exists():  # Another command may have been quicker.
            draft.rename(home)
