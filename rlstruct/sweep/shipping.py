"""Send jobs to a worker together with what it may not have: a user's code, data files and environment variables.

A plug-in travels as its source files. Code from a script or a notebook travels as it stands in memory.
The pickles here only pass between the processes of one run. Nothing stored is a pickle.
"""

import io
import os
import pickle
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cloudpickle

from rlstruct.core.errors import RunError
from rlstruct.core.hashing import bytes_digest
from rlstruct.core.plugins import LOADED, load_plugin, own_traceback, unload_plugins
from rlstruct.core.trial import Choice, Code
from rlstruct.core.watch import THREAD_LIMITS, look
from rlstruct.sweep import by_value
from rlstruct.sweep.jobs import Batch, Player, Progress

_one_job_at_a_time = threading.Lock()  # a dask worker may have several threads


class CannotTravel(Exception):
    """The message says why the code cannot be sent to another process."""


@dataclass(frozen=True, eq=False)
class Kit:
    """What a worker needs before it can play these choices."""

    name: str
    variables: dict[str, str]
    place: tuple[str, list[str]] | None  # the working folder and the import path, for a worker on this machine
    plugins: list[tuple[str, dict[str, bytes]]]
    code: bytes

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kit) and self.name == other.name


class Sender:
    """Packs the jobs that are made of these choices."""

    def __init__(self, choices: Sequence[Choice], remote: bool) -> None:
        self._remote = remote
        # A parameter's default may be a function or an object of hers.
        params = (value for choice in choices if choice.code.snapshot for value in choice.params.values())
        unusual = (value for value in params if not isinstance(value, str | int | float | Path | None))
        objects = {id(value): value for value in (*(choice.component for choice in choices), *unusual)}
        self._objects, self._numbers = list(objects.values()), {key: number for number, key in enumerate(objects)}
        codes = list({id(choice.code): choice.code for choice in choices if choice.code.snapshot}.values())
        live = [code.snapshot for code in codes if code.live]
        if not all(snapshot.movable for snapshot in live):
            raise CannotTravel("a copy of it would not behave as it does here")
        try:
            packed = by_value.dump((self._objects, [code.outside for code in codes]), live)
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
        numbers, remote = self._numbers, self._remote
        data = {choice.params[name] for batch in job for choice in batch.cell.choices for name in choice.data}

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, value: Any) -> int | None:
                return numbers.get(id(value))

            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, Code) and value.snapshot:
                    return replace(value, snapshot=None, outside=None).__reduce_ex__(4)
                if remote and isinstance(value, Path) and value in data:
                    return _copy_of, (value.name, value.read_bytes())
                return super().reducer_override(value)

        Packer(packed := io.BytesIO()).dump(job)
        return packed.getvalue()


# The rest runs on the worker.


def work_on(kit: Kit, packed: bytes) -> Progress | str:
    """The job's progress, or why it could not begin."""
    with _one_job_at_a_time, _surroundings(kit):
        try:
            player, objects = _unpack(kit)

            class Unpacker(pickle.Unpickler):
                def persistent_load(self, number: int) -> Any:
                    return objects[number]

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
    kept = {name: value for name, value in usual.items() if kit.place is None or name in THREAD_LIMITS}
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
def _unpack(kit: Kit) -> tuple[Player, list[Any]]:
    unload_plugins()
    by_value.forget()
    if kit.place:
        os.chdir(kit.place[0])
        sys.path[:] = kit.place[1]
    for entry, files in kit.plugins:
        load_plugin(_installed_copy(entry, files))
    objects, _ = by_value.load(kit.code)
    return Player(), objects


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
