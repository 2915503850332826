"""Tell installed libraries from a user's own code, and name their versions."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from rlstruct.core.hashing import bytes_digest, digest, file_digest

PACKAGE = Path(__file__).resolve().parents[1]
_PYTHON = Path(sysconfig.get_path("stdlib")).resolve()
_COMPILED = tuple(EXTENSION_SUFFIXES)
_when_loaded: WeakKeyDictionary[ModuleType, str] = WeakKeyDictionary()


@cache
def is_library(file: str) -> bool:
    """Whether a file belongs to Python, to rlstruct or to a library, wherever on the path that is installed.

    A package that is installed for editing is the user's own, but for its compiled parts.
    """
    if file.endswith(_COMPILED):
        return True
    if file.startswith("<"):
        return file.startswith("<frozen")
    path = Path(file).resolve()
    if PACKAGE in path.parents or _PYTHON in path.parents or {"site-packages", "dist-packages"} & set(path.parts):
        return True
    for root in {Path(folder).resolve() for folder in sys.path} & set(path.parents):
        top = root / path.relative_to(root).parts[0]
        if _distributions(root, top.name.partition(".")[0], "*.dist-info"):
            return True
    return False


def location(top: str) -> Path | None:
    """The file or folder that a top-level import name stands for."""
    spec = getattr(sys.modules.get(top), "__spec__", None)
    with suppress(ImportError, ValueError):
        spec = spec or find_spec(top)
    places = [*(spec.submodule_search_locations or [spec.origin])] if spec else []
    return Path(places[0]).resolve() if places and places[0] and os.path.exists(places[0]) else None


def version(top: str) -> str:
    """Of the library behind an import name. One that was not installed by a package manager counts by its code."""
    if top == PACKAGE.name:
        return _own_version()
    if (place := location(top)) is None:
        return "absent"
    if found := _distributions(place.parent, top, "*.*-info"):
        return " ".join(f"{one.version}{_commit(one)}" for one in found)
    files = sorted(file for file in (place, *place.rglob("*")) if file.name.endswith((".py", *_COMPILED)))
    return digest(list(map(file_digest, files)))


def version_in_use(top: str) -> str:
    """A library that was upgraded after it was imported is neither the old version nor the new."""
    now, module = version(top), sys.modules.get(top)
    loaded = _when_loaded.setdefault(module, now) if isinstance(module, ModuleType) else now
    return now if loaded == now else f"{loaded}, then {now}"


def versions_with_needs(tops: Iterable[str]) -> dict[str, str]:
    """The versions of these libraries, and of all that they require in turn."""
    versions = {top: version_in_use(top) for top in sorted(tops)}
    places = {top: location(top) for top in versions if top != PACKAGE.name}
    waiting = [one for top, place in places.items() if place for one in _distributions(place.parent, top, "*.*-info")]
    while waiting:
        for need in waiting.pop().requires or ():
            if "extra ==" not in need and (name := _plain(re.split(r"[^\w.-]", need)[0])) not in versions:
                with suppress(metadata.PackageNotFoundError):
                    waiting.append(needed := metadata.distribution(name))
                    versions[name] = needed.version
    return versions


def _distributions(root: Path, top: str, pattern: str) -> list[metadata.Distribution]:
    """Those in `root` that installed `top`. Most bear its name; `yaml` and `sklearn` do not."""
    records = sorted(root.glob(pattern))
    named = [record for record in records if _plain(record.stem.partition("-")[0]) == _plain(top)]
    listed = re.compile(rf"^{re.escape(top)}([./,]|$)", re.M)
    return [metadata.Distribution.at(record) for record in named] or [
        one
        for one in map(metadata.Distribution.at, records)
        if listed.search(one.read_text("top_level.txt") or one.read_text("RECORD") or "")
    ]


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _commit(distribution: metadata.Distribution) -> str:
    found = re.search(r'"commit_id":\s*"(\w+)"', distribution.read_text("direct_url.json") or "")
    return f"+{found[1]}" if found else ""


@cache
def _own_version() -> str:
    return digest(sorted(bytes_digest(file.read_bytes()) for file in PACKAGE.rglob("*.py")))
