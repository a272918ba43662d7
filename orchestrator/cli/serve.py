"""tanglebed serve"""

from contextlib import suppress

from orchestrator.cli.options import Assignments, overrides
from orchestrator.cli.progress import progress_bar
from orchestrator.cli.submitting import checked


def serve(
    scenario: str | None = None,
    /,
    *,
    assignments: Assignments = None,
    port: int = 14265,
    pow_score: int = 1500,
    lifetime: float = 3600.0,
    slots: float = 50.0,
) -> None:
    """Run a Stardust node on loopback, in front of a live testbed network, until Ctrl-C.

    Args:
        scenario: A TOML file or a bundled name. By default, twelve honest peers with quick rounds.
        port: 0 takes a free one.
        pow_score: The proof of work that a block needs. The default is Shimmer's.
        lifetime: Seconds for which it takes blocks. After that it only serves those that it has.
        slots: How many posted blocks can enter the network each second.
    """
    import asyncio
    from contextlib import AsyncExitStack

    from orchestrator.engine.gateway_node import NodeSettings, embedded_node, node_scenario

    settings = checked(NodeSettings, port=port, pow_score=pow_score, lifetime=lifetime, slots=slots)

    async def until_interrupted() -> None:
        async with AsyncExitStack() as stack:
            with progress_bar("starting"):
                loaded = node_scenario(scenario, overrides(assignments))
                node = await stack.enter_async_context(embedded_node(loaded, settings))
            print(
                f"Serving {node.url} at score {pow_score}, for {lifetime:g} s. Ctrl-C stops it.", flush=True
            )
            await node.ended
            print("The lifetime is over. Blocks can still be read.", flush=True)
            await asyncio.Event().wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(until_interrupted())
