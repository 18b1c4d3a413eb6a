"""Each document's result, kept in the output folder so that a later run need not annotate it.

This serves a nightly run and a run that goes on after a kill alike. For a format that gives each
document a file, only that file's checksum is kept. For any other, such as a table, it is what the
writer rendered, and the writer is given that again. So it writes what a fresh run would.
"""

import ast
import os
import re
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from s3cas.framework.running.database import Database, remove_database
from s3cas.framework.running.provenance import KEPT
from s3cas.framework.store import file_checksum

Counts = tuple[int, ...]
Result = tuple[Any, Counts]
"""What the writer rendered for a document, and the counts for the run's summary."""

_TABLES = """CREATE TABLE IF NOT EXISTS results (name PRIMARY KEY, fingerprint, result);
    CREATE TEMP TABLE current (name PRIMARY KEY) WITHOUT ROWID;"""
_MESSAGEPACK, _LITERAL = b"m", b"l"
_GZIP = b"\x1f\x8b"


class KeptResults:
    """The results of one format in one folder, by each document's name and fingerprint."""

    def __init__(
        self, folder: Path, format: str, shard_label: str, takes_lists: bool, fresh: bool
    ) -> None:
        """`takes_lists` is the writer's. With `fresh`, the earlier results are forgotten."""
        self._takes_lists = takes_lists
        path = folder / f"{KEPT}{format}{shard_label}"
        _remove_other_splits(path, f"{KEPT}{format}")
        if fresh or not os.access(path, os.R_OK | os.W_OK):  # Those of another user are closed.
            remove_database(path)
        self._is_empty = not path.exists()
        self._database = Database(path, _TABLES)

    def recall(self, name: str, fingerprint: bytes, file: Path | None) -> Result | None:
        """The result, if this very document has one and its own `file` is as it was written."""
        if self._is_empty:
            return None
        query = "SELECT result FROM results WHERE name = ? AND fingerprint = ?"
        if not (rows := self._execute(query, name, fingerprint)):
            return None
        try:
            rendered, counts = _unpacked(rows[0][0])
            if file and rendered != file_checksum(file):
                return None
        except (OSError, ValueError, SyntaxError, TypeError, zlib.error):
            return None  # The file is gone, the row is damaged, or it holds the writer's objects.
        return rendered, tuple(counts)

    def keep(self, name: str, fingerprint: bytes, file: Path | None, result: Result) -> None:
        """Store a new result, in place of any earlier one."""
        rendered, counts = result
        if file and not file.is_file():
            return
        packed = _packed(file_checksum(file) if file else rendered, counts, self._takes_lists)
        self._execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", name, fingerprint, packed)
        self.renew(name)

    def renew(self, name: str) -> None:
        """Note that the document's result is part of this run's output."""
        self._execute("INSERT OR IGNORE INTO current VALUES (?)", name)

    def forget_others(self, stays: Callable[[str], bool]) -> None:
        """Erase the results that are no part of this run, except those whose name `stays`."""
        self._database.define("stays", stays)
        self._execute("DELETE FROM results WHERE name NOT IN current AND NOT stays(name)")

    def close(self) -> None:
        has_results = True
        with suppress(OSError):  # The error that is ending the run is the one to report.
            has_results = bool(self._execute("SELECT 1 FROM results LIMIT 1"))
        (self._database.close if has_results else self._database.remove)()

    def _execute(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(statement, *values).fetchall()
        except sqlite3.DatabaseError:  # The file is damaged, which only costs the work in it.
            self._database.start_over()
            return []


def _remove_other_splits(path: Path, stem: str) -> None:
    """Delete what was kept for another number of shards, which no run would bring up to date."""
    pattern = re.compile(re.escape(stem) + r"(?:-\d+-of-(\d+))?")
    own = pattern.fullmatch(path.name)
    for other in path.parent.glob(f"{stem}*"):
        if own and (found := pattern.fullmatch(other.name)) and found[1] != own[1]:
            remove_database(other)


def _packed(rendered: Any, counts: Counts, takes_lists: bool) -> bytes:
    """A result as bytes. MessagePack is quick, but only Python's own notation keeps a tuple."""
    result = [rendered, list(counts)]
    try:
        packed = msgspec.msgpack.encode(result)
        will_do = takes_lists or msgspec.msgpack.decode(packed) == result
    except Exception:  # A plug-in's objects may fail in any way, even when they are compared.
        will_do = False
    packed = _MESSAGEPACK + packed if will_do else _LITERAL + ascii(result).encode()
    is_compressed = isinstance(rendered, bytes) and rendered.startswith(_GZIP)
    return zlib.compress(packed, 0 if is_compressed else 1)


def _unpacked(stored: bytes) -> Any:
    packed = zlib.decompress(stored)
    if packed.startswith(_MESSAGEPACK):
        return msgspec.msgpack.decode(packed[1:])
    return ast.literal_eval(packed[1:].decode())
