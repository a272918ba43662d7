import asyncio
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager

import aiohttp
import pytest
from aiohttp import web

from orchestrator.cli import main
from orchestrator.engine.gateway_node import NodeSettings, embedded_node, node_scenario
from orchestrator.submission import rest, transfer

# Three peers with episodes of 0.3 s, and the selector that is quickest to compile.
QUICK = {
    "network": {"peers": 3, "topology": "complete", "latency": 0.005},
    "workload": {"rate": 10.0},
    "voting": {"round_time": 0.03},
    "tips": {"selector": "uniform"},
}


@contextmanager
def in_background(manager):
    """An asynchronous context, held open by an event loop in another thread."""
    entered, leave = Future(), Future()

    async def hold():
        async with manager as value:
            entered.set_result(value)
            await asyncio.wrap_future(leave)

    with ThreadPoolExecutor(1) as thread:
        # `asyncio.run` ends the handlers that still serve a client that has gone, before it closes the loop.
        holding = thread.submit(asyncio.run, hold())
        try:
            yield next(as_completed([entered, holding])).result()
        finally:
            leave.set_result(None)
            holding.result()


class Proxy:
    """Stands before a node. `meddle(request, body)` may answer in its place."""

    def __init__(self, upstream, meddle, tls):
        self.upstream, self.meddle, self.tls, self.posted = upstream, meddle, tls, []

    async def __aenter__(self):
        self.session = aiohttp.ClientSession()
        self.runner = web.ServerRunner(web.Server(self.handle), shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0, ssl_context=self.tls).start()
        self.url = f"http{'s' * bool(self.tls)}://127.0.0.1:{self.runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self.runner.cleanup()
        await self.session.close()

    async def handle(self, request):
        body = await request.read()
        if self.meddle and (reply := await self.meddle(request, body)) is not None:
            return reply
        return await self.forward(request, body)

    async def forward(self, request, body):
        headers = {
            name: request.headers[name] for name in ("Accept", "Content-Type") if name in request.headers
        }
        url = self.upstream + request.path
        async with self.session.request(request.method, url, data=body, headers=headers) as reply:
            if reply.status == 201:
                self.posted.append(body)
            return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)


@pytest.fixture(scope="session")
def quick():
    return QUICK


@pytest.fixture(scope="session")
def start_node():
    def start(overrides=None, **settings):
        return in_background(embedded_node(node_scenario(QUICK, overrides), NodeSettings(**settings)))

    return start


@pytest.fixture(scope="module")
def node(start_node):
    with start_node(pow_score=1, lifetime=600.0, slots=300.0) as started:
        yield started.url


@pytest.fixture
def proxy(node):
    return lambda meddle=None, tls=None: in_background(Proxy(node, meddle, tls))


@pytest.fixture
def tanglebed(capsys):
    """Runs a command in this process, and returns its status and all that it printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(rest, "PAUSES", (0.01, 0.01, 0.01))
    monkeypatch.setattr(transfer, "POLL", 0.02)
    for name in ("TANGLEBED_TOKEN", "TANGLEBED_CA"):
        monkeypatch.delenv(name, raising=False)
