"""Optional dependencies."""

import importlib.util

from orchestrator.errors import InputError

_MODULES = {
    "cluster": ("grpc",),
    "learn": ("torch", "optuna"),
    "provision": ("ansible", "ansible_runner", "rattler"),
    "sdk": ("rattler", "pip"),
}


def require(extra: str) -> None:
    for module in _MODULES[extra]:
        if importlib.util.find_spec(module) is None:
            raise InputError(f'this needs {module}. In tanglebed\'s folder, run: pip install ".[{extra}]"')
