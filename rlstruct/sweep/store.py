"""Every finished trial, in one SQLite file: a row per block of trials, with a checksum and no pickles."""

import json
import os
import sqlite3
import sys
import uuid
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlstruct.core.errors import InputError, RunError
from rlstruct.core.locks import can_lock
from rlstruct.core.watch import Readings, broken, look, merge
from rlstruct.sweep.jobs import Block, Columns, concatenate

FORMAT = 1
FILE = "store.sqlite"
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS blocks (key TEXT, header BLOB, body BLOB, checksum INTEGER);
    CREATE INDEX IF NOT EXISTS blocks_by_key ON blocks (key);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class Stored(NamedTuple):
    row: int
    key: str
    seeds: list[int]  # none if it is damaged
    readings: Readings | None  # None if rlstruct 0.1 stored it
    size: int


class Store:
    """With no folder, an empty store in memory. It serves a block that it did not save only if its readings hold."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE if folder else Path(":memory:")
        self.outdated: dict[str, str] = {}  # for each key with trials that were passed over, the broken reading
        self._connection: sqlite3.Connection | None = None
        self._visit, self._look = uuid.uuid4().hex, cache(look)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def save(self, blocks: Iterable[Block]) -> None:
        self._execute("INSERT INTO blocks VALUES (?, ?, ?, ?)", [_encode(b, self._visit) for b in blocks], many=True)

    def load(self, key: str, seeds: int) -> Block:
        """The sound trials of a cell among its first `seeds`, each once, in order."""
        stored = self._execute("SELECT header, body, checksum FROM blocks WHERE key = ? ORDER BY rowid", [key])
        wanted = np.ones(seeds + 1, dtype=bool)
        wanted[seeds] = False
        parts, note, readings = [], "", Readings()
        for header, body, checksum in stored:
            if not _is_sound(key, header, body, checksum):
                continue  # so it counts as missing, and is computed again
            about = json.loads(header)
            if about.get("visit") != self._visit and (reading := broken(about.get("readings", {}), self._look)):
                self.outdated[key] = reading
                continue
            columns = _columns(about, body)
            index = np.minimum(columns["seed"], seeds)
            if (new := wanted[index]).any():
                parts.append({name: values[new] for name, values in columns.items()})
                wanted[index] = False
                note = note or about["note"]
                merge(readings, about.get("readings", {}))
        if not parts:
            return Block(key, {"seed": np.empty(0, dtype=np.int64)})
        columns = concatenate(parts)
        order = np.argsort(columns["seed"], kind="stable")
        return Block(key, {name: values[order] for name, values in columns.items()}, note, readings)

    def missing(self, key: str, seeds: int) -> Sequence[int]:
        present = self.load(key, seeds).columns["seed"]
        return np.setdiff1d(np.arange(seeds), present).tolist() if len(present) else range(seeds)

    def contents(self) -> Iterator[Stored]:
        """Every block, in brief."""
        last = 0
        while rows := self._execute("SELECT rowid, * FROM blocks WHERE rowid > ? ORDER BY rowid LIMIT 100", [last]):
            for last, key, header, body, checksum in rows:
                about = json.loads(header) if _is_sound(key, header, body, checksum) else {}
                seeds = np.unique(_columns(about, body)["seed"]).tolist() if about else []
                yield Stored(last, key, seeds, about.get("readings"), len(header or b"") + len(body or b""))

    def remove(self, blocks: Iterable[Stored]) -> None:
        self._execute("DELETE FROM blocks WHERE rowid = ?", [(block.row,) for block in blocks], many=True)
        self._execute("VACUUM", [])

    def _execute(self, statement: str, values: Sequence[Any], many: bool = False) -> list[Any]:
        try:
            with self._connect() as connection:
                return (connection.executemany if many else connection.execute)(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (
                sqlite3.SQLITE_CORRUPT,
                sqlite3.SQLITE_NOTADB,
            ):
                raise RunError(f"cannot use {self.path}: {error}. {self._remedy()}") from None
        self.close()
        aside = self.path.replace(self.path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}"))
        warnings.warn(f"{self.path} is damaged; it is now {aside.name}, and trials will be run again", stacklevel=1)
        return self._execute(statement, values, many)

    def _remedy(self) -> str:
        if (lock := self.path.with_name(f"{FILE}.lock")).exists():
            return f"If no other run is using it, one was killed while it wrote: remove {lock}, and run again."
        return (
            f"Trials stored so far are kept. Make room in {self.path.parent}, or give --out a folder on another disk."
        )

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            if self.path.name != FILE or os.name != "posix" or can_lock(self.path.parent):
                self._connection = sqlite3.connect(self.path, timeout=120)
            else:  # SQLite then takes turns by making a folder beside the file
                address = f"{self.path.resolve().as_uri()}?vfs=unix-dotfile"
                self._connection = sqlite3.connect(address, timeout=30, uri=True)
            (found,) = self._connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{self.path} has format {found}, from a later rlstruct; upgrade, or use --out")
            if found == 0:
                self._connection.executescript(_SCHEMA)
        return self._connection


def _encode(block: Block, visit: str) -> tuple[str, bytes, bytes, int]:
    """Numbers go in the body, column after column; text goes in the header."""
    types = {name: {"f": "<f8", "O": "text", "U": "text"}.get(v.dtype.kind, "<i8") for name, v in block.columns.items()}
    text = {name: block.columns[name].tolist() for name, kind in types.items() if kind == "text"}
    about = {"columns": types, "text": text, "note": block.note, "readings": block.readings}
    header = json.dumps(about | ({"visit": visit} if block.readings else {})).encode()
    body = b"".join(v.astype(types[name]).tobytes() for name, v in block.columns.items() if name not in text)
    return block.key, header, body, _sum(block.key, header, body)


def _columns(about: dict[str, Any], body: bytes) -> Columns:
    text = about["text"]
    numbers = iter(np.frombuffer(body, "<i8").reshape(len(about["columns"]) - len(text), -1))
    return {
        name: _shared(text[name]) if name in text else next(numbers).view(kind)
        for name, kind in about["columns"].items()
    }


def _shared(cells: list[Any]) -> Any:
    """Equal texts share one string, which saves 60 MB for each column of a million trials."""
    return np.array([sys.intern(cell) if isinstance(cell, str) else cell for cell in cells], dtype=object)


def _is_sound(key: str, header: object, body: object, checksum: int) -> bool:
    return isinstance(header, bytes) and isinstance(body, bytes) and checksum == _sum(key, header, body)


def _sum(key: str, header: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(key.encode() + header))
