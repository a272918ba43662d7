"""An object in a process of its own, which ends when its parent does."""

import asyncio
import os
import pickle
import signal
import struct
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from orchestrator.errors import InputError, RunError

Call = Callable[..., Awaitable[Any]]  # takes a method's name and its arguments
Opener = Callable[..., AbstractAsyncContextManager[Any]]

_LENGTH = struct.Struct("<Q")


@asynccontextmanager
async def worker(opener: Opener, *arguments: Any) -> AsyncIterator[Call]:
    """Enter `opener(*arguments)` in a new process, and call its value's coroutines, one at a time."""
    command = [sys.executable, "-P", "-m", __name__]
    async with process(opener.__name__, command, PYTHONPATH=os.pathsep.join(sys.path)) as call:
        await call(opener, *arguments)
        yield call


@asynccontextmanager
async def process(name: str, command: Sequence[str | Path], **environment: str) -> AsyncIterator[Call]:
    """Run a program that answers each request with a reply. Both are pickles, after their length."""
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, env=os.environ | environment
    )

    async def call(*request: Any) -> Any:
        assert child.stdin
        assert child.stdout
        child.stdin.write(_framed(request))
        try:
            reply = await _receive(child.stdout)
        except asyncio.IncompleteReadError:
            raise RunError(f"the process for {name} ended with status {await child.wait()}") from None
        if isinstance(reply, InputError | RunError):
            raise reply
        return reply

    try:
        yield call
    finally:
        # It may be deep in a search that heeds no signal, and it holds nothing that needs saving.
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(child.pid)
            for member in [*root.children(recursive=True), root]:
                member.kill()
        await child.wait()


def _framed(message: Any) -> bytes:
    content = pickle.dumps(message)
    return _LENGTH.pack(len(content)) + content


async def _receive(stream: asyncio.StreamReader) -> Any:
    (length,) = _LENGTH.unpack(await stream.readexactly(_LENGTH.size))
    return pickle.loads(await stream.readexactly(length))


async def _serve() -> None:
    requests, serving = asyncio.StreamReader(), asyncio.current_task()

    class FromParent(asyncio.StreamReaderProtocol):
        def eof_received(self) -> None:
            """Left to finish its call, an orphan would take CPU from the trials that are resumed."""
            assert serving
            serving.cancel()

    await asyncio.get_running_loop().connect_read_pipe(lambda: FromParent(requests), sys.stdin)
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # so that nothing printed is taken for a reply

        def reply(message: Any) -> None:
            replies.write(_framed(message))
            replies.flush()

        opener, *arguments = await _receive(requests)
        try:
            async with opener(*arguments) as target:
                reply(None)
                while True:
                    method, *arguments = await _receive(requests)
                    reply(await getattr(target, method)(*arguments))
        except (InputError, RunError) as error:
            reply(error)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    with suppress(asyncio.CancelledError, asyncio.IncompleteReadError, BrokenPipeError):
        asyncio.run(_serve())
