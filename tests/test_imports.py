"""Imports run one way, and a peer has no way to do I/O."""

import ast
import itertools

LAYERS = [
    "nodes",
    "orchestrator.errors",
    "orchestrator.words",
    "orchestrator.extras",
    "orchestrator.interpreters",
    "orchestrator.scenario",
    "orchestrator.results",
    "orchestrator.engine",
    "orchestrator.submission",
    "orchestrator.papers",
    "orchestrator.cli",
]
NOT_FOR_PEERS = {"ray", "socket", "time", "datetime", "random", "asyncio", "threading", "subprocess"}


def imports(root):
    for path in itertools.chain(root.glob("nodes/**/*.py"), root.glob("orchestrator/*/**/*.py")):
        module = ".".join(path.relative_to(root).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    yield (
                        module,
                        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name,
                    )


def layer(module):
    return next((index for index, name in enumerate(LAYERS) if module.startswith(name)), -1)


def test_no_module_imports_from_a_layer_above_its_own(request):
    found = list(imports(request.config.rootpath))
    assert len(found) > 100
    assert [(module, name) for module, name in found if layer(name) > layer(module)] == []


def test_peers_import_no_clock_socket_or_global_randomness(request):
    found = [(module, name.split(".")[0]) for module, name in imports(request.config.rootpath)]
    assert [pair for pair in found if pair[0].startswith("nodes.") and pair[1] in NOT_FOR_PEERS] == []
