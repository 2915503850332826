"""Send jobs to a worker together with what it may not have: a user's code, data files and environment variables.

A plug-in travels as its source files. Code from a script or a notebook travels as it stands in memory.
The pickles here only pass between the processes of one run. Nothing stored is a pickle.
"""

import inspect
import io
import os
import pickle
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from rlstruct.core import private
from rlstruct.core.errors import RunError
from rlstruct.core.hashing import bytes_digest
from rlstruct.core.libraries import is_library
from rlstruct.core.plugins import LOADED, load_plugin, own_traceback, unload_plugins
from rlstruct.core.registry import Component, Kind, built_in
from rlstruct.core.snapshot import Snapshot, is_memoised
from rlstruct.core.sources import sources_of
from rlstruct.core.trial import Choice, Code
from rlstruct.core.watch import look
from rlstruct.sweep.jobs import Batch, Player, Progress

_one_job_at_a_time = threading.Lock()  # a dask worker may have several threads
_borrowed_modules: set[str] = set()


class CannotTravel(Exception):
    """The message says why the code cannot be sent to another process."""


@dataclass(frozen=True, eq=False)
class Kit:
    """What a worker needs before it can play these choices."""

    name: str
    variables: dict[str, str]
    place: tuple[str, list[str]] | None  # the working folder and the import path, for a worker on this machine
    plugins: list[tuple[str, dict[str, bytes]]]
    components: bytes

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kit) and self.name == other.name


class Sender:
    """Packs the jobs that are made of these choices."""

    def __init__(self, choices: Sequence[Choice], remote: bool) -> None:
        self._remote = remote
        self._components = list(dict.fromkeys(choice.component for choice in choices))
        codes = list({id(choice.code): choice.code for choice in choices if choice.code.snapshot}.values())
        live = [code.snapshot for code in codes if code.live]
        if not all(snapshot.movable for snapshot in live):
            raise CannotTravel("what it reads cannot be listed")
        try:
            packed = _by_value((self._components, [code.outside for code in codes]), live)
        except Exception as error:
            raise CannotTravel(str(error)) from None
        # A cluster has an environment of its own, and is sent only the variables that the code names.
        named = {word for code in codes for word in code.snapshot.words if code.snapshot.reads_variables}
        named |= {name.removeprefix("variable:") for plugin in LOADED.values() for name in plugin.readings}
        self.kit = Kit(
            uuid.uuid4().hex,
            {name: value for name, value in os.environ.items() if name in named or not remote},
            None if remote else (os.getcwd(), list(sys.path)),
            [(str(p.path), {str(file): text for file, text in p.sources.files.items()}) for p in LOADED.values()],
            packed,
        )

    def pack(self, job: Sequence[Batch]) -> bytes:
        components, remote = self._components, self._remote
        data = {choice.params[name] for batch in job for choice in batch.cell.choices for name in choice.data}

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, value: Any) -> int | None:
                return components.index(value) if isinstance(value, Component) else None

            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, Code) and value.snapshot:
                    return replace(value, snapshot=None, outside=None).__reduce_ex__(4)
                if remote and isinstance(value, Path) and value in data:
                    return _copy_of, (value.name, value.read_bytes())
                return super().reducer_override(value)

        Packer(packed := io.BytesIO()).dump(job)
        return packed.getvalue()


class _Globals:
    """Unpickles as a module's own namespace, so that the module and its functions see the same values."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def __reduce__(self) -> Any:
        return vars, (self.module,)


def _by_value(content: object, snapshots: Sequence[Snapshot]) -> bytes:
    """Components of ours and of plug-ins go by name. All else that the snapshots met goes as it stands."""
    from numba.extending import is_jitted

    used: dict[ModuleType, set[str]] = {}
    for snapshot in snapshots:
        for namespace in snapshot.namespaces.values():
            module = sys.modules.get(namespace.get("__name__", ""))
            if module and vars(module) is namespace and module.__name__ != "__main__":
                used.setdefault(module, set())
        for module, names in snapshot.modules.items():
            used.setdefault(module, set()).update(names)
    imported = {module for snapshot in snapshots for module in snapshot.imported}
    kernels = {id(compiled) for snapshot in snapshots for compiled in snapshot.kernels}
    namespaces = {key for snapshot in snapshots for key in snapshot.namespaces}

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Component):
                if value.built_in:
                    return _ours, (value.kind, value.name, _fingerprint(value))
                for number, plugin in enumerate(LOADED.values()):
                    if value in plugin.components:
                        return _from_plugin, (number, value.kind, value.name)
            if isinstance(value, ModuleType) and value in used:
                names = used[value] | {"__file__", "__package__", "__path__"}
                state = {name: member for name, member in vars(value).items() if name in names}
                return _new_module, (value.__name__, value in imported), state, None, None, _fill_module
            if is_jitted(value) and id(value) in kernels:  # numba would hand back a worker's old copy
                return _jitted, (value.py_func, private.fixed_signatures(value), value.targetoptions)
            if is_memoised(value) and id(getattr(value.__wrapped__, "__globals__", None)) in namespaces:
                return _memoised, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    packer = Packer(packed := io.BytesIO())
    with ExitStack() as stack:
        for module in used:
            private.share_globals(packer, vars(module), _Globals(module))
            name = module.__name__
            if name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        packer.dump((list(imported), content))
    return packed.getvalue()


def _fingerprint(ours: Component) -> str:
    return sources_of(inspect.getfile(ours.function)).fingerprint


# The rest runs on the worker.


def work_on(kit: Kit, packed: bytes) -> Progress | str:
    """The job's progress, or why it could not begin."""
    with _one_job_at_a_time, _surroundings(kit):
        try:
            player, components = _unpack(kit)

            class Unpacker(pickle.Unpickler):
                def persistent_load(self, number: int) -> Component:
                    return components[number]

            job: list[Batch] = Unpacker(io.BytesIO(packed)).load()
        except Exception as error:
            return str(error) if isinstance(error, RunError) else own_traceback(error)
        progress = player.work(job)
        if kit.place is None:  # another machine may have other versions
            libraries = {b.cell.key: {top for c in b.cell.choices for top in c.code.libraries} for b in job}
            for block in progress.blocks:
                block.readings.update({f"library:{top}": _installed(f"library:{top}") for top in libraries[block.key]})
        return progress


_installed = cache(look)


@contextmanager
def _surroundings(kit: Kit) -> Iterator[None]:
    """A worker outlives a run, so it takes on the sender's environment for one job at a time."""
    usual = dict(os.environ)
    kept = {name: value for name, value in usual.items() if kit.place is None or name.endswith("_THREADS")}
    _set_variables(kit.variables | kept if kit.place else kept | kit.variables)
    try:
        yield
    finally:
        _set_variables(usual)


def _set_variables(variables: Mapping[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in variables.items() if os.environ.get(name) != value})


@lru_cache(maxsize=1)
def _unpack(kit: Kit) -> tuple[Player, list[Component]]:
    unload_plugins()
    for name in sys.modules.keys() - _modules_at_start():  # the last run's, which may be out of date
        if name in _borrowed_modules or not is_library(getattr(sys.modules[name], "__file__", None) or "<frozen>"):
            del sys.modules[name]
    _borrowed_modules.clear()
    if kit.place:
        os.chdir(kit.place[0])
        sys.path[:] = kit.place[1]
    for entry, files in kit.plugins:
        load_plugin(_installed_copy(entry, files))
    _, (components, _) = pickle.loads(kit.components)
    return Player(), components


@cache
def _modules_at_start() -> frozenset[str]:
    return frozenset(sys.modules)


def _installed_copy(entry: str, files: dict[str, bytes]) -> Path:
    """A plug-in's own file if all its files are here and unchanged, or else a copy."""
    if all(Path(path).is_file() and Path(path).read_bytes() == text for path, text in files.items()):
        return Path(entry)
    root = os.path.commonpath([Path(path).parent for path in files])
    folder = _scratch() / bytes_digest(b"".join(files.values()))[:24]
    for path, text in files.items():
        copy = folder / Path(path).relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text)
    copy = folder / Path(entry).relative_to(root)
    sys.path[:0] = [str(copy.parent), str(folder)]
    return copy


def _ours(kind: Kind, name: str, sources: str) -> Component:
    component = built_in(kind, name)
    if _fingerprint(component) != sources:
        raise RunError(f"a worker has other code for {name}: it was edited, or another rlstruct is installed there")
    return component


def _from_plugin(number: int, kind: Kind, name: str) -> Component:
    for component in list(LOADED.values())[number].components:
        if (component.kind, component.name) == (kind, name):
            return component
    raise RunError(f"on a worker, the plug-in does not register {name}")


def _new_module(name: str, importable: bool) -> ModuleType:
    module = ModuleType(name)
    if importable:
        sys.modules[name] = module
        _borrowed_modules.add(name)
    return module


def _fill_module(module: ModuleType, state: dict[str, Any]) -> None:
    vars(module).update(state)


def _jitted(function: Any, signatures: list[Any] | None, options: dict[str, Any]) -> Any:
    import numba

    return numba.jit(signatures, **options)(function)


def _memoised(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _copy_of(name: str, content: bytes) -> Path:
    copy = _scratch() / bytes_digest(content) / name
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(content)
    return copy


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rlstruct-")


def _scratch() -> Path:
    return Path(_scratch_folder().name).resolve()
