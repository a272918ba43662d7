"""The files that a scenario names: plug-ins, topologies and latencies. Each is read once, and kept."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from orchestrator.errors import choices
from orchestrator.scenario.algorithms import FAMILIES, Choice, Family, blame
from orchestrator.scenario.keys import KeyFault
from orchestrator.scenario.schema import TOPOLOGIES

# What a run and its report write beside the inputs.
_RESERVED = {
    *("summary.csv", "transactions.csv", "peers.csv", "timeline.csv", "faults.csv", "resources.csv"),
    *("scenario.toml", "run.json", "report.html", "figures"),
}


class Inputs:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}  # by the name that each has beside the results

    def read[Parsed](
        self, key: str, path: str, allowed: str, parse: Callable[[bytes], Parsed]
    ) -> tuple[str, Parsed]:
        """A file's name beside the results, and what it holds."""
        try:
            content = Path(path).read_bytes()
            return self._keep(Path(path).name, content), parse(content)
        except OSError as error:
            raise KeyFault(key, f"cannot read {path}: {error.strerror}; {allowed}") from None
        except ValueError as error:
            raise KeyFault(key, f"{path}: {error}") from None

    def algorithm(self, key: str, family: Family, spec: str) -> tuple[str, Choice]:
        """An algorithm's name beside the results, and the algorithm."""
        module, colon, name = family.built_in.get(spec, spec).rpartition(":")
        allowed = f"{choices(spec, family.built_in)}, file.py:Name or module:Name"
        if not colon or not module:
            raise KeyFault(key, f"{spec!r} is unknown; {allowed}")
        choice = Choice(module, name)
        if module.endswith(".py"):
            kept, source = self.read(key, module, allowed, bytes)
            spec, choice = f"{kept}:{name}", Choice(kept, name, source or b"\n")
        try:
            kind = choice.kind
        except Exception as error:
            complaint = blame(error, [choice]) or f"cannot load {spec}: {load_failure(error, family.base)}"
            raise KeyFault(key, complaint) from None
        if not (isinstance(kind, type) and issubclass(kind, family.base)):
            raise KeyFault(
                key, f"{spec} is not a subclass of {family.base.__module__}.{family.base.__name__}"
            )
        if missing := kind.lacks():
            raise KeyFault(key, f"{spec} must define {missing}")
        if choice.is_plugin and not choice.source:
            self.read(key, inspect.getfile(kind), allowed, bytes)
        return spec, choice

    def _keep(self, name: str, content: bytes) -> str:
        while name.lower() in _RESERVED or self.files.get(name, content) != content:
            name = f"input-{name}"
        self.files[name] = content
        return name


def load_failure(error: Exception, base: type) -> str:
    """Why a plug-in cannot be had. For a wrong name, the module's own subclasses of `base` are offered."""
    if not (isinstance(error, AttributeError) and inspect.ismodule(error.obj)):
        return str(error)
    classes = inspect.getmembers(error.obj, inspect.isclass)
    own = (name for name, kind in classes if issubclass(kind, base) and kind.__module__ == error.obj.__name__)
    return f"it defines no {error.name}; {choices(str(error.name), own)}"


def sections(data: dict[str, Any]) -> Iterator[tuple[str, Family, dict[str, Any]]]:
    """The tables that name an algorithm, each with its dotted key. Malformed ones are left to the schema."""
    attacks = data.get("attacks")
    found = [(name, name, data.get(name)) for name in ("voting", "tips")]
    found += [
        (f"attacks.{i}", "attacks", entry)
        for i, entry in enumerate(attacks if isinstance(attacks, list) else [])
    ]
    return ((key, FAMILIES[family], table) for key, family, table in found if isinstance(table, dict))


def anchor(data: dict[str, Any], folder: Path) -> None:
    """Make the paths in a scenario relative to its folder. A module that lies there counts as a file."""
    network = data.get("network")
    for key in ("topology", "latency") if isinstance(network, dict) else ():
        if isinstance(path := data["network"].get(key), str) and path not in TOPOLOGIES:
            data["network"][key] = str(folder / Path(path).expanduser())
    for _, family, table in sections(data):
        if isinstance(spec := table.get(family.key), str) and ":" in spec:
            module, _, name = spec.rpartition(":")
            if module.endswith(".py"):
                table[family.key] = f"{folder / Path(module).expanduser()}:{name}"
            elif (folder / f"{module}.py").is_file():
                table[family.key] = f"{folder / module}.py:{name}"
