"""Load a user's file of components, here or in a worker that cannot see her disk."""

import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from rlstruct.core.errors import InputError, RunError
from rlstruct.core.registry import REGISTERED, Component
from rlstruct.core.sources import PACKAGE, sources_of


@dataclass(frozen=True)
class Plugin:
    path: Path
    fingerprint: str
    files: dict[Path, bytes]  # the file, and the user's own modules that it imports
    components: tuple[Component, ...]


LOADED: dict[Path, Plugin] = {}


def load_plugin(file: str | Path) -> Plugin:
    """Run the file, unless this very code has been run already, and register its components."""
    path = Path(file).resolve()
    if not path.is_file():
        raise InputError(f"no plug-in file at {file}")
    # Her folder comes after the libraries, which it must not hide, and before those of earlier plug-ins.
    earlier = [str(plugin.path.parent) for plugin in LOADED.values()]
    sys.path.insert(
        next((i for i, folder in enumerate(sys.path) if folder in earlier), len(sys.path)), str(path.parent)
    )
    sys.path[:] = dict.fromkeys(sys.path)
    _forget({file for plugin in LOADED.values() for file in plugin.files})
    sources = sources_of(path)
    if path not in LOADED or LOADED[path].fingerprint != sources.fingerprint:
        files = {file: text for file, text in sources.files.items() if PACKAGE not in file.parents}
        _forget(set(files))
        for old in LOADED.pop(path).components if path in LOADED else ():
            REGISTERED.pop((old.kind, old.name), None)
        before = set(REGISTERED.values())
        _execute(f"rlstruct_plugin_{sources.fingerprint}", path, sources.files[path])
        components = tuple(found for found in REGISTERED.values() if found not in before and not found.built_in)
        LOADED[path] = Plugin(path, sources.fingerprint, files, components)
    REGISTERED.update({(found.kind, found.name): found for found in LOADED[path].components})
    return LOADED[path]


def _forget(files: set[Path]) -> None:
    """Drop the modules that came from these files, so that an edit to a plug-in's helpers takes effect."""
    stems = {file.parent.name if file.stem == "__init__" else file.stem for file in files}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) if name.rpartition(".")[2] in stems else None
        if file and Path(file).resolve() in files:
            del sys.modules[name]


def _execute(name: str, path: Path, text: bytes) -> None:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        exec(compile(text, path, "exec"), vars(module))
    except Exception as error:
        raise RunError(f"the plug-in {path.name} raised an error:\n{own_traceback(error)}") from error


def own_traceback(error: BaseException) -> str:
    """The traceback from the first frame that is not ours, or all of it if every frame is."""
    frame = error.__traceback__
    while frame and PACKAGE in Path(frame.tb_frame.f_code.co_filename).parents:
        frame = frame.tb_next
    start = frame if frame or isinstance(error, SyntaxError) else error.__traceback__
    return "".join(traceback.format_exception(type(error), error, start)).rstrip()
