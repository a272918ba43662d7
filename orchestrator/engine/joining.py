"""A connection to a running Ray cluster, whose failures come out as messages for the user."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from unittest import mock

from orchestrator.engine.address import CLIENT_PORT, Head, find_head
from orchestrator.errors import InputError, RunError
from orchestrator.extras import require

_SILENCE_MS = 15_000  # Ray Client would wait ten minutes for a head that has lost power.
_VERSIONS = re.compile(r"started with:\s+Ray: (\S+)\s+Python: (\S+)")


@contextmanager
def joined(address: str) -> Iterator[ModuleType]:
    head = find_head(address)
    if head.is_remote:
        require("cluster")
    import ray

    with ExitStack() as stack:
        if head.token:
            stack.enter_context(_using_token(head.token))
        if head.is_remote:
            stack.enter_context(_as_client())
        stack.callback(ray.shutdown)
        _connect(ray, head)
        try:
            yield ray
        except Exception as error:
            # Ray Client has no one type of error for this.
            if head.is_remote and not ray.util.client.ray.is_connected():
                raise RunError(f"lost the connection to the cluster's head at {head.address}") from error
            raise


def _connect(ray: ModuleType, head: Head) -> None:
    try:
        if not head.is_remote and head.address != "auto":
            _require_local_node(ray, head.address)
        ray.init(head.address, logging_level=logging.ERROR)
    except InputError:
        raise
    except ray.exceptions.AuthenticationError:
        remedy = (
            "The cluster has another than the one beside its cluster.yaml"
            if head.token
            else "Give --address the cluster.yaml, or name the token's file in RAY_AUTH_TOKEN_PATH"
        )
        raise RunError(f"the token for {head.address} is wrong or missing. {remedy}") from None
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        if len(versions := _VERSIONS.findall(str(error))) == 2:
            theirs, ours = (" on Python ".join(pair) for pair in versions)
            raise InputError(
                f"the cluster has Ray {theirs}, and this machine Ray {ours}. "
                "Provision it again from here, or use `ray job submit`"
            ) from None
        raise RunError(f"cannot join the Ray cluster at {head.address}: {error}") from None


def _require_local_node(ray: ModuleType, address: str) -> None:
    nodes = ray._raylet.GcsClient(address).get_all_node_info(timeout=10).values()
    if not any(os.access(Path(node.raylet_socket_name), os.W_OK) for node in nodes):
        raise InputError(
            f"--address: {address} is for the cluster's own hosts. From here, give its cluster.yaml, "
            f"or ray://{address.rpartition(':')[0]}:{CLIENT_PORT}"
        )


@contextmanager
def _using_token(token: str) -> Iterator[None]:
    """Ray keeps the first token that it reads, which may be another cluster's."""
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    forget = AuthenticationTokenLoader.instance().reset_cache
    with mock.patch.dict(os.environ, RAY_AUTH_TOKEN=token):
        forget()
        try:
            yield
        finally:
            forget()


@contextmanager
def _as_client() -> Iterator[None]:
    from ray.util.client import worker

    options = dict(worker.GRPC_OPTIONS) | {
        "grpc.keepalive_timeout_ms": _SILENCE_MS,
        "grpc.http2.ping_timeout_ms": _SILENCE_MS,
    }
    with (
        mock.patch.object(worker, "GRPC_OPTIONS", list(options.items())),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # or it looks for a public route
    ):
        yield
