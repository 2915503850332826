"""Every finished trial, in one SQLite file: a row per block of trials, with a checksum and no pickles."""

import json
import sqlite3
import uuid
import warnings
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rlstruct.core.errors import InputError, RunError
from rlstruct.sweep.jobs import Block, Columns, concatenate

FORMAT = 1  # of the store and of a run's folder
FILE = "store.sqlite"
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS blocks (key TEXT, header BLOB, body BLOB, checksum INTEGER);
    CREATE INDEX IF NOT EXISTS blocks_by_key ON blocks (key);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class Store:
    """With no folder, an empty store in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE if folder else Path(":memory:")
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def save(self, blocks: Iterable[Block]) -> None:
        self._execute("INSERT INTO blocks VALUES (?, ?, ?, ?)", [_encode(block) for block in blocks], many=True)

    def load(self, key: str, seeds: int) -> Block:
        """The sound trials of a cell among its first `seeds`, each once, in order."""
        stored = self._execute("SELECT header, body, checksum FROM blocks WHERE key = ? ORDER BY rowid", [key])
        wanted = np.ones(seeds + 1, dtype=bool)
        wanted[seeds] = False
        parts, note = [], ""
        for header, body, checksum in stored:
            if not (isinstance(header, bytes) and isinstance(body, bytes)) or checksum != _sum(key, header, body):
                continue  # damaged, so it counts as missing and is computed again
            columns, its_note = _decode(header, body)
            index = np.minimum(columns["seed"], seeds)
            if (new := wanted[index]).any():
                parts.append({name: values[new] for name, values in columns.items()})
                wanted[index] = False
                note = note or its_note
        if not parts:
            return Block(key, {"seed": np.empty(0, dtype=np.int64)})
        columns = concatenate(parts)
        order = np.argsort(columns["seed"], kind="stable")
        return Block(key, {name: values[order] for name, values in columns.items()}, note)

    def missing(self, key: str, seeds: int) -> Sequence[int]:
        present = self.load(key, seeds).columns["seed"]
        return np.setdiff1d(np.arange(seeds), present).tolist() if len(present) else range(seeds)

    def _execute(self, statement: str, values: Sequence[Any], many: bool = False) -> list[Any]:
        try:
            with self._connect() as connection:
                return (connection.executemany if many else connection.execute)(statement, values).fetchall()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (
                sqlite3.SQLITE_CORRUPT,
                sqlite3.SQLITE_NOTADB,
            ):
                raise RunError(f"cannot use {self.path}: {error}. Trials stored so far are kept.") from None
        self.close()
        aside = self.path.replace(self.path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}"))
        warnings.warn(f"{self.path} is damaged; it is now {aside.name}, and trials will be run again", stacklevel=1)
        return self._execute(statement, values, many)

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self.path, timeout=120)
            (found,) = self._connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{self.path} has format {found}, from a later rlstruct; upgrade, or use --out")
            if found == 0:
                self._connection.executescript(_SCHEMA)
        return self._connection


def _encode(block: Block) -> tuple[str, bytes, bytes, int]:
    """Numbers go in the body, column after column; text goes in the header."""
    types = {name: {"f": "<f8", "O": "text", "U": "text"}.get(v.dtype.kind, "<i8") for name, v in block.columns.items()}
    text = {name: block.columns[name].tolist() for name, kind in types.items() if kind == "text"}
    header = json.dumps({"columns": types, "text": text, "note": block.note}).encode()
    body = b"".join(v.astype(types[name]).tobytes() for name, v in block.columns.items() if name not in text)
    return block.key, header, body, _sum(block.key, header, body)


def _decode(header: bytes, body: bytes) -> tuple[Columns, str]:
    about = json.loads(header)
    text = about["text"]
    numbers = iter(np.frombuffer(body, "<i8").reshape(len(about["columns"]) - len(text), -1))
    columns = {
        name: np.array(text[name], dtype=object) if name in text else next(numbers).view(kind)
        for name, kind in about["columns"].items()
    }
    return columns, about["note"]


def _sum(key: str, header: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(key.encode() + header))
