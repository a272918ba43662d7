"""Makes sure that a cluster's hosts would compute what this machine would."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

from orchestrator.errors import InputError, RunError
from orchestrator.scenario.packages import package_digest, package_files

_PACKAGES = ("nodes", "orchestrator")
_LIBRARIES = ("llvmlite", "networkx", "numba", "numpy", "polars", "pydantic", "scipy")
_CODE = "tanglebed's code"
_SECONDS = 120  # longer than Ray takes to give up a lost host
_UPDATE = "To install this machine's on the hosts, run: tanglebed provision ray"
_SEND = "Install it there, or name it as file.py:Name, which travels with the run"

Fingerprint = dict[str, str | None]


def fingerprint(plugins: list[str]) -> Fingerprint:
    code = {_CODE: package_digest(*_PACKAGES)} | {name: version(name) for name in _LIBRARIES}
    return code | {f"the plug-in module {name}": package_digest(name) for name in plugins}


def require_same(ray: ModuleType, modules: Iterable[str]) -> None:
    """`modules` are those of plug-ins that each host imports for itself."""
    plugins = sorted({module.partition(".")[0] for module in modules})
    ours, faults = fingerprint(plugins), dict[str, list[str]]()
    for host, theirs in _fingerprints(ray, plugins):
        if fault := _difference(ours, theirs):
            faults.setdefault(fault, []).append(host)
    if faults:
        raise InputError(
            "\n".join(f"on {', '.join(sorted(hosts))}, {fault}" for fault, hosts in faults.items())
        )


def differs_from(copy: Path) -> bool:
    """Whether a copy of the packages holds other code. Extra files do not count: rsync leaves old ones."""
    root = Path(__file__).parents[2]
    twins = (
        (path, copy / path.relative_to(root)) for package in _PACKAGES for path in package_files(package)
    )
    return any(not twin.exists() or twin.read_bytes() != path.read_bytes() for path, twin in twins)


def _fingerprints(ray: ModuleType, plugins: list[str]) -> list[tuple[str, Fingerprint]]:
    """Of the hosts that are alive. One that Ray has yet to miss is waited for, until it does."""
    task = ray.remote(num_cpus=0, max_retries=0)(fingerprint)
    pinned = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy
    calls = {
        task.options(scheduling_strategy=pinned(node["NodeID"], soft=False)).remote(plugins): node
        for node in ray.nodes()
        if node["Alive"]
    }
    ray.wait(list(calls), num_returns=len(calls), timeout=_SECONDS)
    found = []
    for call, node in calls.items():
        host = node["NodeManagerHostname"]
        try:
            found.append((host, ray.get(call, timeout=1)))
        except ray.exceptions.RayTaskError:
            found.append((host, {}))
        except ray.exceptions.RayError as error:
            if any(now["Alive"] and now["NodeID"] == node["NodeID"] for now in ray.nodes()):
                raise RunError(f"{host} is in the cluster, but runs no task: {error}") from None
    return found


def _difference(ours: Fingerprint, theirs: Fingerprint) -> str | None:
    for part, mine in ours.items():
        if (other := theirs.get(part)) != mine:
            how = f"is {other}, and here {mine}" if part in _LIBRARIES else "differs from this machine's"
            remedy = _UPDATE if part in (_CODE, *_LIBRARIES) else _SEND
            return f"{part} {how if other else 'is missing'}. {remedy}"
    return None
