"""From a file and overrides to a scenario that is known to be right."""

import copy
import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from orchestrator.errors import InputError, choices
from orchestrator.scenario import catalogue, rules, topology
from orchestrator.scenario.algorithms import Choice, Family, built_in
from orchestrator.scenario.inputs import Inputs, anchor, sections
from orchestrator.scenario.keys import KeyFault, assign, dotted_keys, validated
from orchestrator.scenario.latencies import latency_matrix
from orchestrator.scenario.schema import TOPOLOGIES, Settings
from orchestrator.scenario.spelling import plugin_names, respelt
from orchestrator.scenario.text import read_toml

Source = str | Path | Mapping[str, Any] | None


@dataclass(frozen=True)
class Scenario:
    settings: Settings  # with every file under its name in `files`, and every used algorithm's table in full
    files: dict[str, bytes]
    protocol: Choice
    selector: Choice
    attacks: tuple[Choice, ...]
    latency: np.ndarray  # from each peer to each, or one number for all
    topology: topology.Topology | None  # None where it is generated from the seed
    round_time: float
    idle: dict[str, str]  # keys that are set to no effect, and why

    @property
    def algorithms(self) -> tuple[Choice, ...]:
        return self.protocol, self.selector, *self.attacks

    @property
    def lossy(self) -> bool:
        """Whether messages may go missing. Under the wall clock they may, with a machine or its cable."""
        settings = self.settings
        planned = settings.network.loss > 0 or any(fault.share for fault in settings.faults)
        return planned or settings.clock == "wall"

    def reseeded(self, seed: int) -> Scenario:
        return replace(self, settings=self.settings.model_copy(update={"seed": seed}))


class Template:
    """A scenario's text, from which variants are made."""

    def __init__(self, source: Source) -> None:
        self._path = None
        if isinstance(source, Mapping):
            self.label, self._data = "scenario", copy.deepcopy(dict(source))
            return
        self._path = path = catalogue.find(catalogue.DEFAULT if source is None else source)
        self.label = str(path) if path.parent.name != "bundled" else path.name
        try:
            self._data = read_toml(path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{self.label}: {error}") from None
        if not self._data:
            raise InputError(f"{self.label}: the file is empty. To run the defaults, write format = 1 in it")

    def variant(self, overrides: Mapping[str, Any], also_named: Iterable[Any] = ()) -> Scenario:
        """`also_named` lists plug-ins whose tables may stand unused here."""
        plugins = plugin_names([self._data, dict(overrides), *also_named])
        data = self._copy(plugins)
        try:
            for key, value in overrides.items():
                assign(data, key, value.item() if isinstance(value, np.generic) else copy.deepcopy(value))
            anchor(data, Path())
            return _resolve(data, plugins)
        except KeyFault as fault:
            raise self.error(fault.key, fault.complaint, overrides) from None

    def error(self, key: str, complaint: str, overrides: Mapping[str, Any]) -> InputError:
        given = any(f"{key}.".startswith(f"{name}.") or name.startswith(f"{key}.") for name in overrides)
        return InputError(f"{self.label}: {key}{' (overridden)' if given else ''}: {complaint}")

    def refuse_idle(self, idle: Mapping[str, str], overrides: Mapping[str, Any]) -> None:
        for key, reason in idle.items():
            raise self.error(key, f"it would have no effect, because {reason}", overrides)

    def _copy(self, plugins: set[str]) -> dict[str, Any]:
        data = copy.deepcopy(self._data)
        if self._path:
            try:
                data = {"name": self._path.stem} | respelt(data, plugins)
            except ValueError as error:
                raise InputError(f"{self.label}: {error}") from None
            anchor(data, self._path.parent)
        return data


def load(source: Source = None, overrides: Mapping[str, Any] | None = None) -> Scenario:
    template = Template(source)
    scenario = template.variant(overrides or {})
    template.refuse_idle(scenario.idle, overrides or {})
    return scenario


def _resolve(data: dict[str, Any], spare_tables: set[str]) -> Scenario:
    settings = validated(Settings, data)
    resolved, inputs = settings.model_dump(exclude_none=True), Inputs()
    protocol, selector, *attacks = (_choose(*section, inputs, spare_tables) for section in sections(resolved))
    rules.check_together(settings, protocol.kind)
    network, links = settings.network, resolved["network"]
    latency, graph = np.zeros((1, 1)), None
    if isinstance(network.latency, str):
        parse = functools.partial(latency_matrix, peers=network.peers)
        allowed = "Allowed: seconds above 0, with a decimal point and no quotes or unit, or a CSV file"
        links["latency"], latency = inputs.read("network.latency", network.latency, allowed, parse)
    elif network.peers > 1:
        latency += network.latency
    if network.topology not in TOPOLOGIES:
        allowed = f"{choices(Path(network.topology).name, TOPOLOGIES)}, or an edge-list or GraphML file"
        read = functools.partial(topology.read, network.topology, peers=network.peers)
        links["topology"], graph = inputs.read("network.topology", network.topology, allowed, read)
    round_time = _round_time(settings, trip=float((latency + latency.T).max()) + 2 * network.jitter)
    return Scenario(
        settings=validated(Settings, resolved),
        files=inputs.files,
        protocol=protocol,
        selector=selector,
        attacks=tuple(attacks),
        latency=latency,
        topology=graph,
        round_time=round_time,
        idle=rules.idle_keys(settings, protocol.kind, [attack.kind for attack in attacks], round_time),
    )


def _choose(
    key: str, family: Family, table: dict[str, Any], inputs: Inputs, spare_tables: set[str]
) -> Choice:
    """Check every algorithm's table in a section, and leave there the chosen one's alone, in full."""
    table[family.key], choice = inputs.algorithm(f"{key}.{family.key}", family, table[family.key])
    own = table[family.key] if table[family.key] in family.built_in else choice.name
    fields = family.section.model_fields
    for name in [name for name in table if name not in fields and name != own]:
        unused = table.pop(name)
        if name in family.built_in:
            validated(built_in(key.partition(".")[0], name).kind.Params, unused, f"{key}.{name}")
        elif name not in spare_tables:
            allowed = dict.fromkeys([*fields, *family.built_in, own])
            elsewhere = [*dotted_keys(choice.kind.Params, f"{key}.{own}."), *dotted_keys(Settings)]
            raise KeyFault(f"{key}.{name}", f"unknown key or table; {choices(name, allowed, elsewhere)}")
    settings = validated(choice.kind.Params, table.pop(own, {}), f"{key}.{own}").model_dump(exclude_none=True)
    if settings:
        table[own] = settings
    return replace(choice, settings=settings)


def _round_time(settings: Settings, trip: float) -> float:
    given = settings.voting.round_time
    if given is not None and given <= trip * (1 + 1e-9):
        complaint = f"{given} leaves no time for answers. Allowed: above the longest round trip, {trip:g} s"
        raise KeyFault("voting.round_time", complaint)
    return given or max(1.0, 2 * trip)
