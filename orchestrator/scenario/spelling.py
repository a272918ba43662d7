"""Letter case means nothing in a scenario's file, but in its name, its paths and what is a plug-in's."""

from typing import Any

from orchestrator.scenario.schema import TOPOLOGIES
from orchestrator.scenario.text import lower_keys


def plugin_names(value: Any) -> set[str]:
    """The Name of each file.py:Name and module:Name within this value."""
    if isinstance(value, str):
        module, _, name = value.rpartition(":")
        return {name} if module and name.isidentifier() else set()
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return set().union(*map(plugin_names, entries))


def respelt(data: dict[str, Any], plugins: set[str]) -> dict[str, Any]:
    return _lower_values(lower_keys(data, plugins), "", plugins | {"name", "latency"})


def _lower_values(value: Any, key: str, exact: set[str]) -> Any:
    if key in exact:
        return value
    if isinstance(value, dict):
        return {name: _lower_values(entry, name, exact) for name, entry in value.items()}
    if isinstance(value, list):
        return [_lower_values(entry, key, exact) for entry in value]
    if not isinstance(value, str) or ":" in value:
        return value
    lowered = value.strip().lower()
    return value if key == "topology" and lowered not in TOPOLOGIES else lowered
