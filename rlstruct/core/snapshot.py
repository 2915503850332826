"""A fingerprint of a user's code as it stands in memory, with everything that it can reach.

A function counts by its bytecode, its defaults, its closure and the globals that it names. A class counts by its
attributes, and any other object by what pickle would save of it. A library's code counts by name and version.
What the code reads from outside the process is for `watch` to see.
"""

import builtins
import copyreg
import dis
import hashlib
import io
import os
import random
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import resolve_name
from pathlib import PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

import numpy as np

from rlstruct.core import private
from rlstruct.core.hashing import file_digest
from rlstruct.core.libraries import is_library, location

# These read files in compiled code or in other processes, where we cannot see it.
UNSEEN_READERS = frozenset(
    {
        "cffi",
        "ctypes",
        "cv2",
        "duckdb",
        "h5py",
        "lmdb",
        "multiprocessing",
        "netCDF4",
        "polars",
        "pyarrow",
        "safetensors",
    }
    | {"tables", "xarray", "concurrent.futures.process"}
)
_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...), type(NotImplemented)})
_CLASS_BOOKKEEPING = {"__module__", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


class Snapshot:
    """`digest` changes whenever the code, or a value that it can reach, does."""

    def __init__(self, root: object) -> None:
        self.libraries: set[str] = set()
        self.namespaces: dict[int, dict[str, Any]] = {}  # the globals of the user's functions
        self.modules: dict[ModuleType, set[str]] = {}  # her modules, and the names that are used of each
        self.imported: set[ModuleType] = set()  # those of them that a function imports when it is called
        self.files: set[str] = set()  # as her functions name them
        self.words: set[str] = set()  # the text that the code holds, which may name variables, files or columns
        self.kernels: list[Any] = []  # her compiled functions, each after those that it calls
        self.doubts: list[str] = []  # ways in which it reads what nobody can see
        self.gaps: list[str] = []  # ways in which it reads this process's memory that the digest leaves out
        self.reads_variables = False
        self.movable = True  # whether a copy of it would work in another process
        self._seen: dict[int, tuple[object, bytes]] = {}
        try:
            self.digest = self._of(root).hex()
        except RecursionError:
            self.digest = ""
            self.gaps.append("holds data that is nested too deeply to check")

    def may_return(self, column: str) -> bool:
        """Whether the code could name a number of its own so, in whole or from a start such as "loss_"."""
        return column in self.words or any(len(word) > 1 and column.startswith(word) for word in self.words)

    def _of(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            if type(value) is str and len(value) < 300:
                self.words.add(value)
                if re.fullmatch(r"[\w.]+:\w+", value) and (module := value.partition(":")[0]) in sys.modules:
                    return _hash(value.encode(), *map(self._of, self._import({}, module)))  # an entry point
            return _hash(repr(value).encode())
        if id(value) not in self._seen:
            name = value.__qualname__ if type(value) in (FunctionType, type) else type(value).__qualname__
            self._seen[id(value)] = value, _hash(name.encode())  # what a cycle meets
            self._seen[id(value)] = value, _hash(name.encode(), *map(self._of, self._parts(value)))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterator[Any]:
        kind = type(value)
        if kind in (list, tuple):
            yield from [repr(value)] if set(map(type, value)) <= {int, float} else value
        elif kind is dict:
            yield from (part for item in list(value.items()) for part in item)
        elif kind in (set, frozenset):
            yield from sorted(map(self._of, value))
        elif kind in (np.ndarray, np.memmap):
            yield from (value.shape, str(value.dtype))
            yield value.tolist() if value.dtype.hasobject else _hash(np.ascontiguousarray(value).ravel().view(np.uint8))
        elif kind is CodeType:
            yield from (
                value.co_code,
                value.co_consts,
                repr((value.co_names, value.co_varnames)),
                value.co_exceptiontable,
            )
            yield from (value.co_argcount, value.co_kwonlyargcount, value.co_flags)
        elif kind is FunctionType:
            yield from self._function(value)
        elif isinstance(value, type):
            yield from self._class(value)
        elif isinstance(value, ModuleType):
            yield from self._module(value)
        else:
            yield from self._object(value)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code, namespace = function.__code__, function.__globals__
        self.reads_variables |= function is os.getenv
        if _is_library(namespace):
            yield self._library(namespace["__name__"])
            if "<locals>" not in code.co_qualname:  # one that is made on demand may hold the user's values
                return
        else:
            self.namespaces[id(namespace)] = namespace
            self.files.add(code.co_filename)
            self.reads_variables |= bool({"environ", "getenv"} & set(code.co_names))
            yield code
            for operation, names in _mentions(code):
                yield from self._import(namespace, *names) if operation == "import" else self._global(function, names)
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is empty
                yield cell.cell_contents

    def _global(self, function: FunctionType, names: list[str]) -> Iterator[Any]:
        """Of `config.SIZE`, only SIZE counts."""
        if names[0] not in function.__globals__ and names[0] in ("eval", "exec", "globals", "__import__"):
            self._lose_track(f"calls {names[0]}()")
        value = function.__globals__.get(names[0], vars(builtins).get(names[0]))
        for name in names[1:]:
            if not isinstance(value, ModuleType):
                break
            if value is sys and name == "modules":
                self._lose_track("uses sys.modules")
                return
            if _is_library(vars(value)):
                yield self._library(value.__name__)
            else:
                self.modules.setdefault(value, set()).update((name, "__getattr__"))
            value = getattr(value, name, None)
        yield value

    def _import(self, namespace: dict[str, Any], name: str, *members: str) -> Iterator[Any]:
        """An import inside a function. A user's module is imported now, so that what it holds can be seen."""
        with suppress(Exception):  # the trial will meet the same error
            name = resolve_name(name, namespace.get("__package__"))
            place = location(top := name.partition(".")[0])
            if top in sys.stdlib_module_names or place is None or is_library(str(place)):
                self._note_library(name)
                if name == "numpy.random" or top == "random":
                    self._note_global_generator()
                return
            __import__(name, fromlist=members)
            parts = name.split(".")
            modules = [import_module(".".join(parts[: depth + 1])) for depth in range(len(parts))]
            self.imported.update(modules)
            yield from modules

    def _class(self, kind: type) -> Iterator[Any]:
        module = sys.modules.get(kind.__module__)
        yield kind.__qualname__
        if module and _is_library(vars(module)) and _is_named_in(module, kind):
            yield self._library(module.__name__)
            yield {name: member for name, member in vars(kind).items() if name[0] != "_" and _may_be_patched(member)}
            return
        if module and not _is_library(vars(module)):
            self.namespaces[id(vars(module))] = vars(module)
        yield from (kind.__bases__, type(kind))
        yield {name: member for name, member in vars(kind).items() if name not in _CLASS_BOOKKEEPING}

    def _module(self, module: ModuleType) -> Iterator[Any]:
        if _is_library(vars(module)):
            yield self._library(module.__name__)
        elif module.__name__ == "__main__":
            self._lose_track("uses __main__ as a module")
        else:
            names = [name for name in vars(module) if not name.startswith("__") or name in ("__file__", "__getattr__")]
            self.modules.setdefault(module, set()).update(names)
            yield {name: vars(module)[name] for name in names}

    def _object(self, value: Any) -> Iterator[Any]:
        from cloudpickle import Pickler
        from numba.extending import is_jitted

        if is_jitted(value):
            yield from (value.py_func, value.targetoptions, str(private.fixed_signatures(value)))
            self.kernels += [] if _is_library(value.py_func.__globals__) else [value]
        elif is_memoised(value):
            if not _is_library(getattr(value.__wrapped__, "__globals__", {})):
                value.cache_clear()  # what it remembers cannot be seen, and may be out of date
            yield value.__wrapped__
        elif isinstance(value, MethodType):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, BuiltinFunctionType):
            yield from (value.__qualname__, value.__self__)
        elif value is getattr(random.random, "__self__", None) or value is getattr(np.random.rand, "__self__", None):
            self._note_global_generator()
        elif value is os.environ:
            self.reads_variables = True
        elif isinstance(value, TypeVar) or _is_output(value):
            return
        else:
            self.words.update([str(value)] if isinstance(value, PurePath) else ())
            reducer = Pickler.dispatch_table.get(type(value)) or copyreg.dispatch_table.get(type(value))
            try:
                reduced = reducer(value) if reducer else value.__reduce_ex__(4)
            except Exception:
                self.gaps.append(f"holds a {type(value).__name__}, whose state cannot be read")
                return
            yield type(value)
            if isinstance(reduced, str):  # it is saved by its name
                yield from (reduced, getattr(value, "__wrapped__", None))
            else:
                yield from (list(part) if isinstance(part, Iterator) else part for part in reduced)

    def _library(self, name: str) -> tuple[str, str]:
        """Beside the version, which is looked up later, the file tells of an edit in place."""
        self._note_library(name)
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        edited = name.partition(".")[0] not in sys.stdlib_module_names and file.endswith(".py") and os.path.isfile(file)
        return name, file_digest(file) if edited else ""

    def _note_library(self, name: str) -> None:
        top = name.partition(".")[0]
        if UNSEEN_READERS & {top, name}:
            self.doubts.append(f"uses {top}, which can read files unseen")
        if name in ("importlib", "importlib.util") or name.startswith("_frozen_importlib"):
            self.doubts.append("imports modules by computed names")
            self.movable = False
        if top not in sys.stdlib_module_names:
            self.libraries.add(top)

    def _note_global_generator(self) -> None:
        self.gaps.append("draws from a global generator, and not from its rng")

    def _lose_track(self, how: str) -> None:
        self.gaps.append(f"{how}, so what it reads cannot be listed")
        self.movable = False


def is_memoised(value: object) -> bool:
    """Whether it comes from `functools.cache` or `lru_cache`, as `is_library` does."""
    return type(value) is type(is_library)


def _hash(*parts: Any) -> bytes:
    total = hashlib.sha256()
    for part in parts:
        total.update(part)
    return total.digest()[:16]


def _is_library(namespace: dict[str, Any]) -> bool:
    name, file = namespace.get("__name__") or "", namespace.get("__file__")
    if name == "__main__" or name.startswith("rlstruct_plugin"):
        return False
    if file:
        return is_library(file)
    folders = list(namespace.get("__path__") or ())
    return is_library(folders[0]) if folders else name.partition(".")[0] in sys.stdlib_module_names


def _may_be_patched(member: object) -> bool:
    """A number or a method that a user may have put on a library's class."""
    return type(member) in _PLAIN or (isinstance(member, FunctionType) and not _is_library(member.__globals__))


def _is_named_in(module: ModuleType, kind: type) -> bool:
    """Whether the class is the module's own, and was not made on demand from the user's values."""
    heap_type = kind.__flags__ & 1 << 9 and hasattr(kind, "__weakref__")
    return not heap_type or "." in kind.__qualname__ or getattr(module, kind.__name__, None) is kind


def _is_output(value: object) -> bool:
    return isinstance(value, io.IOBase) and (value in (sys.stdout, sys.stderr) or value.closed or not value.readable())


def _mentions(code: CodeType) -> Iterator[tuple[str, list[str]]]:
    """Each ("global", [name, attribute, ...]) and ("import", [module, member, ...]), in inner functions too."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            end = place + 1
            while steps[end].opname in ("LOAD_ATTR", "LOAD_METHOD"):
                end += 1
            yield "global", [named.argval for named in steps[place:end]]
        elif step.opname == "IMPORT_NAME":
            level, members = steps[place - 2].argval, steps[place - 1].argval
            yield "import", ["." * level + step.argval, *(members or ())]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _mentions(inner)
