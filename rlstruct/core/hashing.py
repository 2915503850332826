"""Names that come from content."""

import hashlib
import json
import os
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

SETTLED_NS = 2e9  # a file's times are this coarse on some disks, so a younger file is always read again


def digest(*content: Any) -> str:
    try:
        text = json.dumps(content, sort_keys=True, default=str)
    except TypeError:  # a map's keys cannot be sorted, or are not plain
        text = repr(content)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: str | Path) -> str:
    stamp = file_stamp(path)
    settled = time.time_ns() - max(stamp[:2]) > SETTLED_NS
    return (_read if settled else _read.__wrapped__)(os.path.abspath(path), stamp)


def file_stamp(path: str | Path) -> tuple[int, ...]:
    """It changes whenever the file is written, even if the old content is put back."""
    found = os.stat(path)
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino


@lru_cache(maxsize=4096)
def _read(path: str, stamp: tuple[int, ...]) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
