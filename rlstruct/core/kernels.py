"""The `kernel` decorator: numba compilation with a disk cache that is never stale and never raced."""

import inspect
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from platformdirs import user_cache_path

from rlstruct.core.sources import PACKAGE, sources_of

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /, **options: Any) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """Compile a function on its first call. `options` go to `numba.njit`.

    numba's own cache misses edits to the files that a kernel calls into, and can mix up two signatures
    that are compiled at once. So the cache folder is named after all the code that the kernel's file
    imports, and processes take turns at each kernel.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(**{"nogil": True, **options})(function)
    folder = None if numba.config.DISABLE_JIT else _cache_folder(Path(inspect.getfile(function)))
    if folder is not None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
        compiled.compile = partial(_compile_alone, compiled.compile, folder / f"{function.__name__}.lock")
    return cast(F, compiled)


def _compile_alone(compile_signature: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    from filelock import FileLock

    with numba.core.compiler_lock.global_compiler_lock, FileLock(lock, is_singleton=True):
        return compile_signature(signature)


def _cache_folder(file: Path) -> Path | None:
    """None where nothing can be cached: code with no file, or no folder to write to."""
    if not file.is_file():
        return None
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("rlstruct"))
    fingerprint = _own_fingerprint(file) if PACKAGE in file.parents else sources_of(file).fingerprint
    folder = root / f"{file.stem}-{fingerprint}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _own_fingerprint(file: Path) -> str:
    return sources_of(file).fingerprint


# A kernel that allocates nothing need not count references to its arrays, which would be most of the cost of an
# online step. Python must not hand one a generator, which would never be released: enter it through an ordinary kernel.
@overload
def lean(function: F, /, **options: Any) -> F: ...
@overload
def lean(**options: Any) -> Callable[[F], F]: ...
def lean(*function: Any, **options: Any) -> Any:
    return kernel(*function, **{"_nrt": False, "error_model": "numpy", "forceinline": True, **options})
