"""The two ways in which a function is compiled: `kernel` and `inner`."""

import functools
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.extending import overload

CACHE = Path(os.environ.get("TANGLEBED_CACHE") or platformdirs.user_cache_dir("tanglebed"))
_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (nodes[\w.]+) import", re.MULTILINE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder_of(Path(function.__code__.co_filename)))
    try:
        return numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = usual


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that kernels call. It cannot allocate, which spares it reference counting."""
    options = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    for_python: Any = numba.njit(**options)(function)

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return for_python(*arguments, **named)

    # Kernels get a copy that Python cannot call, which is quicker to compile.
    overload(call, jit_options=options, strict=False)(lambda *arguments, **named: function)
    return cast(Function, call)


def folder_of(source: Path) -> Path:
    """Where a file's kernels are kept.

    Numba notices an edit to a kernel's own file only. Naming the folder after the imported files too
    keeps a kernel from running with a stale copy of what it calls.
    """
    return CACHE / "kernels" / _digest(source)


@functools.cache
def _digest(path: Path) -> str:
    source = path.read_bytes()
    imported = (_ROOT / f"{name.decode().replace('.', '/')}.py" for name in _IMPORT.findall(source))
    below = "".join(_digest(file) for file in imported if file.exists())
    return hashlib.sha256(source + below.encode()).hexdigest()[:16]
