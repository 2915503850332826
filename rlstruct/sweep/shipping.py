"""Send a job to a worker together with what it may not have: plug-ins and data files.

The pickles here only travel between the processes of one run. Nothing stored is a pickle.
"""

import hashlib
import io
import os
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from rlstruct.core.errors import RunError
from rlstruct.core.plugins import LOADED, Plugin, load_plugin, own_traceback
from rlstruct.core.registry import DEFINED, Component, Kind
from rlstruct.sweep.jobs import Failure, Outcome, Task, one_thread, work

_one_job_at_a_time = threading.Lock()  # a dask worker may have several threads


class Parcel(NamedTuple):
    content: bytes
    trials: list[tuple[str, Sequence[int]]]  # to report, if the content cannot be unpacked
    parent: int | None  # the sender's process, if it is on the same machine


def pack(job: Sequence[Task], remote: bool) -> Parcel:
    """Components travel by name, and those defined in a script or a notebook by value."""
    import cloudpickle

    plugins = list(LOADED.values())

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Plugin):
                return _install, (value.fingerprint, str(value.path), {str(p): t for p, t in value.files.items()})
            if isinstance(value, Component) and (value.built_in or any(value in p.components for p in plugins)):
                module = value.function.__module__ if value.built_in else None
                return _component, (module, value.kind, value.name, value.sources.fingerprint)
            if isinstance(value, Task) and remote:
                choices = filter(None, (value.cell.env, value.cell.algo))
                data.update(path for choice in choices for path in choice.params.values() if isinstance(path, Path))
            if isinstance(value, Path) and value in data:
                return _copy_of, (value.name, value.read_bytes())
            return super().reducer_override(value)

    data: set[Path] = set()
    Packer(packed := io.BytesIO()).dump((plugins, job))
    return Parcel(packed.getvalue(), [(task.cell.key, task.seeds) for task in job], None if remote else os.getpid())


def work_packed(ticket: int, parcel: Parcel) -> tuple[int, Outcome]:
    if parcel.parent not in (None, os.getpid()) and os.name == "posix":
        _leave_with(parcel.parent)
    with _one_job_at_a_time:
        try:
            _, job = pickle.loads(parcel.content)
        except Exception as error:
            message = str(error) if isinstance(error, RunError) else own_traceback(error)
            failures = [Failure(key, list(seeds), message) for key, seeds in parcel.trials]
            return ticket, Outcome([], failures, sum(len(seeds) for _, seeds in parcel.trials))
        with one_thread():
            return ticket, work(job)


@cache
def _leave_with(parent: int) -> None:
    """A local worker must not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _component(module: str | None, kind: Kind, name: str, fingerprint: str) -> Component:
    if module:
        import_module(module)
    if (kind, name, fingerprint) not in DEFINED:
        raise RunError(f"a worker has other code for {name}: it was edited, or another rlstruct is installed there")
    return DEFINED[kind, name, fingerprint]


def _install(fingerprint: str, entry: str, files: dict[str, bytes]) -> None:
    """Load a plug-in: from the user's own files if they are here and unchanged, or else from copies."""
    if any(plugin.fingerprint == fingerprint for plugin in LOADED.values()):
        return
    if not all(Path(path).is_file() and Path(path).read_bytes() == text for path, text in files.items()):
        root = os.path.commonpath([Path(path).parent for path in files])
        folder = _scratch() / fingerprint
        for path, text in files.items():
            copy = folder / Path(path).relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text)
        entry = str(folder / Path(entry).relative_to(root))
        sys.path[:0] = [str(Path(entry).parent), str(folder)]
    load_plugin(entry)


def _copy_of(name: str, content: bytes) -> Path:
    copy = _scratch() / hashlib.sha256(content).hexdigest() / name
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(content)
    return copy


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rlstruct-")


def _scratch() -> Path:
    return Path(_scratch_folder().name).resolve()
