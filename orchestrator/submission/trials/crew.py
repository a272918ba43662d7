"""Starts what trials need: the embedded node if no other is named, and the submitters."""

import asyncio
import functools
import itertools
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from operator import itemgetter
from types import ModuleType
from typing import Any, NamedTuple

from orchestrator.engine.cluster import ray_session
from orchestrator.engine.gateway_node import Node, embedded_node
from orchestrator.errors import InputError, RunError
from orchestrator.submission.endpoints import Endpoint
from orchestrator.submission.rest import NodeError
from orchestrator.submission.trials.settings import Embedded, Site
from orchestrator.submission.trials.submitter import SubmitterActor, submitter
from orchestrator.submission.worker import Call, worker

_SUBMITTER = "tanglebed/submitter"  # Ray's label on the hosts of the inventory's group `submitters`


class Member(NamedTuple):
    endpoint: Endpoint
    call: Call  # a method of its Submitter


@asynccontextmanager
async def crew(site: Site) -> AsyncIterator[list[Member]]:
    if site.submitters is not None and (not site.address or site.submitters < 1):
        raise InputError("--submitters needs --address, and a whole number from 1")
    if site.address not in (None, "local") and isinstance(site.nodes, Embedded):
        raise InputError("other machines cannot reach the embedded node, which is on loopback. Give --node")
    async with AsyncExitStack() as stack:
        nodes = await stack.enter_async_context(_nodes(site.nodes))
        if site.address:
            yield await _actors(stack.enter_context(ray_session(site.address)), nodes, site, stack)
        else:
            yield [
                Member(nodes[0], await stack.enter_async_context(worker(submitter, nodes[0], site.client)))
            ]


@asynccontextmanager
async def _nodes(nodes: list[Endpoint] | Embedded) -> AsyncIterator[list[Endpoint]]:
    if not isinstance(nodes, Embedded):
        yield nodes
        return
    async with worker(hosted_node, nodes) as call:
        try:
            yield [Endpoint(await call("url"))]
        except NodeError:
            await call("raise_failure")  # The network's own error says more than "unhealthy".
            raise


class _Hosted(NamedTuple):
    node: Node

    async def url(self) -> str:
        return self.node.url

    async def raise_failure(self) -> None:
        if self.node.ended.done():
            await self.node.ended


@asynccontextmanager
async def hosted_node(embedded: Embedded) -> AsyncIterator[_Hosted]:
    async with embedded_node(embedded.scenario, embedded.settings) as node:
        yield _Hosted(node)


async def _actors(ray: ModuleType, nodes: list[Endpoint], site: Site, stack: AsyncExitStack) -> list[Member]:
    """Submitters take the machines that are meant for it, or else all, in turn; and likewise the nodes."""

    async def call(method: Any, *arguments: Any) -> Any:
        try:
            return await method.remote(*arguments)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, InputError | RunError):
                raise cause from None
            raise RunError(f"a submitter failed: {error}") from None

    alive = [machine for machine in ray.nodes() if machine["Alive"]]
    named = [machine for machine in alive if _SUBMITTER in machine["Labels"]]
    machines = [machine["NodeID"] for machine in sorted(named or alive, key=itemgetter("NodeName"))]
    places = zip(itertools.cycle(machines), itertools.cycle(nodes))
    members, opening = [], []
    for machine, endpoint in itertools.islice(places, site.submitters or len(machines)):
        pinned = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(machine, soft=False)
        actor = ray.remote(num_cpus=0, scheduling_strategy=pinned)(SubmitterActor).remote()
        stack.callback(ray.kill, actor)
        opening.append(call(actor.open, endpoint, site.client))
        members.append(Member(endpoint, functools.partial(call, actor.call)))
    await asyncio.gather(*opening)
    return members
