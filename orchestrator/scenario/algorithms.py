"""Finding a protocol, selector or attack by name, and carrying a user's own to other processes."""

import functools
import hashlib
import importlib
import importlib.util
import sys
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from nodes.algorithm import Algorithm, AlgorithmError, Parameters
from nodes.attacks import ATTACKS
from nodes.attacks.attack import Attack
from nodes.compiled import CACHE
from nodes.tips import SELECTORS
from nodes.tips.selector import Selector
from nodes.voting import PROTOCOLS
from nodes.voting.protocol import Protocol
from orchestrator.errors import RunError
from orchestrator.scenario.schema import AttackEntry, Section, Tips, Voting

_PLUGINS = CACHE / "plugins"


class Family(NamedTuple):
    section: type[Section]
    key: str  # that names one of them in a scenario
    built_in: dict[str, str]
    base: type[Algorithm]


FAMILIES = {
    "voting": Family(Voting, "protocol", PROTOCOLS, Protocol),
    "tips": Family(Tips, "selector", SELECTORS, Selector),
    "attacks": Family(AttackEntry, "strategy", ATTACKS, Attack),
}


@dataclass(frozen=True)
class Choice:
    """An algorithm with its settings. Calling it makes an instance, in whichever process that happens."""

    module: str  # a module's name, or a file's if there is a `source`
    name: str
    source: bytes | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def kind(self) -> Any:
        module = (
            _import_source(self.module, self.source) if self.source else importlib.import_module(self.module)
        )
        return getattr(module, self.name)

    @property
    def is_plugin(self) -> bool:
        return self.source is not None or not self.module.startswith("nodes.")

    @property
    def params(self) -> Parameters:
        return self.kind.Params.model_validate(self.settings)

    def __call__(self, *arguments: Any) -> Any:
        return self.kind(self.params, *arguments)


def built_in(family: str, name: str) -> Choice:
    module, _, kind = FAMILIES[family].built_in[name].partition(":")
    return Choice(module, kind)


@functools.cache
def _import_source(file_name: str, source: bytes) -> ModuleType:
    """Import from a copy on disk, which tracebacks and Numba's cache both need."""
    digest = hashlib.sha256(source).hexdigest()[:16]
    path = _PLUGINS / digest / file_name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(source)
        Path(draft.name).replace(path)
    spec = importlib.util.spec_from_file_location(f"tanglebed_plugin_{digest}", path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def blaming_plugins(choices: Iterable[Choice]) -> Iterator[None]:
    """Turn an error in a user's algorithm into a message that says where it is."""
    try:
        yield
    except Exception as error:
        if message := blame(error, choices):
            raise RunError(message) from error
        raise


def blame(error: BaseException, choices: Iterable[Choice]) -> str | None:
    """A message that names the plug-in and the line, if the error arose in one of these."""
    for choice in choices:
        for file, line in reversed(_places(error)):
            if _is_plugin_file(choice, file):
                what = error.msg if isinstance(error, SyntaxError) else error
                cause = "" if isinstance(error, AlgorithmError) else f"{type(error).__name__}: "
                return f"plug-in {choice.module}:{choice.name}, line {line}: {cause}{what}"
    return None


def _places(error: BaseException) -> list[tuple[str, int | None]]:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError | AlgorithmError):
        places.append((error.filename or "", error.lineno))
    return places


def _is_plugin_file(choice: Choice, file: str) -> bool:
    if choice.source:
        return Path(file).is_relative_to(_PLUGINS) and Path(file).name == choice.module
    module = sys.modules.get(choice.module)
    return choice.is_plugin and getattr(module, "__file__", None) == file
