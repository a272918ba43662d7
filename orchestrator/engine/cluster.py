"""Joins a Ray cluster, or starts a private one that keeps to this machine."""

import logging
import os
import secrets
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from unittest import mock

from nodes.compiled import CACHE
from orchestrator.engine.fingerprint import require_same
from orchestrator.engine.joining import joined
from orchestrator.scenario.algorithms import Choice

_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": "disabled"}
# Ray reads the token once per process, so every private cluster of this one must have the same.
_TOKEN = secrets.token_hex(32)


@contextmanager
def ray_session(address: str | None, algorithms: Iterable[Choice] = ()) -> Iterator[ModuleType]:
    """Ray, connected to hosts that have this machine's code and can load these algorithms.

    A connection that the caller made is used as it is, and left open.
    """
    address = address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # Ray replaces this handler.
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        if "ray" in sys.modules and sys.modules["ray"].is_initialized():
            ray = sys.modules["ray"]
        elif address and address != "local":
            stack.enter_context(mock.patch.dict(os.environ, _NO_REPORTS))
            ray = stack.enter_context(joined(address))
        else:
            yield _start_private(stack)
            return
        # Once its connection is lost, Ray would answer the next call by starting here, without our settings.
        stack.enter_context(mock.patch("ray._private.auto_init_hook.enable_auto_connect", False))
        require_same(ray, (choice.module for choice in algorithms if choice.is_plugin and not choice.source))
        yield ray


def _start_private(stack: ExitStack) -> ModuleType:
    home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True)))
    # Without this file in its home, Ray asks cloud metadata addresses where it is. No flag stops that.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    settings = _NO_REPORTS | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, on Linux too
        "RAY_AUTH_TOKEN": _TOKEN,
        "RAY_worker_niceness": "0",  # At Ray's 15, any other work keeps actors from keeping time.
    }
    for_children = {"HOME": str(home), "TANGLEBED_CACHE": str(CACHE), "PYTHONPATH": os.pathsep.join(sys.path)}
    stack.enter_context(mock.patch.dict(os.environ, settings))
    import ray

    # The caller may have imported Ray before the variable was set.
    stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    stack.callback(ray.shutdown)
    with mock.patch.dict(os.environ, for_children):
        ray.init(
            "local",
            resources={"TPU": 0},  # or it asks Google's metadata address
            include_dashboard=False,
            logging_level=logging.ERROR,
            _temp_dir=str(home),
        )
    return ray
