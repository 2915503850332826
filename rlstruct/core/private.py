"""Every private name of another library that we use. tests/core/test_private.py fails if one of them changes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

NO_REFERENCE_COUNTS = {"_nrt": False}  # an option of numba.njit


def cache_in(compiled: Any, folder: Path) -> None:
    """Give one numba function a cache folder of its own."""
    import numba

    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled.enable_caching()
    finally:
        numba.config.CACHE_DIR = usual


def wrap_compile(compiled: Any, wrapper: Callable[[Callable[[Any], Any], Any], Any]) -> None:
    """Have numba call `wrapper(compile, signature)` whenever it needs a signature. Threads take turns at it."""
    from numba.core.compiler_lock import global_compiler_lock

    compiled.compile = global_compiler_lock(partial(wrapper, compiled.compile))


def fixed_signatures(compiled: Any) -> list[Any] | None:
    """The signatures that a numba function was declared with, if any."""
    return None if compiled._can_compile else list(compiled.nopython_signatures)


def share_globals(pickler: Any, namespace: dict[str, Any], stand_in: object) -> None:
    """Have cloudpickle give the functions of `namespace` the globals that `stand_in` unpickles to."""
    pickler.globals_ref[id(namespace)] = stand_in
