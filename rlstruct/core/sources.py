"""Which code a file depends on, and a fingerprint of it.

Stored results and compiled kernels are keyed by these fingerprints. An edit therefore renews whatever
imports the edited file, directly or not, and nothing else.
"""

import hashlib
import re
import site
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = [Path(folder).resolve() for folder in (*site.getsitepackages(), site.getusersitepackages())]
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^;#\n]*)", re.M)


@dataclass(frozen=True)
class Sources:
    """A file with all that it imports: source files by content, installed libraries by name."""

    files: dict[Path, bytes]
    libraries: frozenset[str]

    @property
    def fingerprint(self) -> str:
        digests = sorted(hashlib.sha256(text).digest() for text in self.files.values())
        return hashlib.sha256(b"".join(digests)).hexdigest()[:24]


def sources_of(path: str | Path) -> Sources:
    """Follow imports from `path` through rlstruct and the user's own modules."""
    files: dict[Path, bytes] = {}
    libraries: set[str] = set()
    waiting = [Path(path).resolve()]
    while waiting:
        file = waiting.pop()
        if file not in files:
            files[file], imported, named = _scan_once(file) if PACKAGE in file.parents else _scan(file)
            waiting += imported
            libraries |= named
    return Sources(files, frozenset(libraries))


def _scan(file: Path) -> tuple[bytes, list[Path], set[str]]:
    text = file.read_bytes()
    files: list[Path] = []
    libraries = set()
    for module in _imported_modules(text.decode("utf-8-sig", errors="replace")):
        dots = len(module) - len(module.lstrip("."))
        parts = module[dots:].split(".")
        if not dots and parts[0] in sys.stdlib_module_names:
            continue
        root = file.parents[dots - 1] if dots else _root_of(parts[0])
        if root is None:
            libraries.add(parts[0])
        else:
            base = root.joinpath(*parts)
            files += filter(Path.is_file, (base.with_name(f"{base.name}.py"), base / "__init__.py"))
    return text, files, libraries


_scan_once = cache(_scan)  # our own files are imported once, so they are read once


def _imported_modules(text: str) -> Iterator[str]:
    for package, names in _IMPORT.findall(text):
        if package:
            yield package
        prefix = package if package.endswith(".") or not package else f"{package}."
        for name in re.findall(r"(?:^|[,(])\s*([\w.]+)", re.sub("#.*", "", names)):
            yield prefix + name


def _root_of(top: str) -> Path | None:
    """The folder that holds a top-level module, or None for an installed library."""
    if top == PACKAGE.name:
        return PACKAGE.parent
    spec = getattr(sys.modules.get(top), "__spec__", None) or PathFinder.find_spec(top)
    places = [*(spec.submodule_search_locations or [spec.origin])] if spec else []
    if not places or not places[0]:
        return None
    root = Path(places[0]).resolve().parent
    return None if root in _INSTALLED else root
