"""The SQLite files that a run keeps in its output folder."""

import errno
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from s3cas.framework.errors import S3casError


class Database:
    """An SQLite file that survives a kill and belongs to one process at a time.

    Its lock ends with the process that held it. A damaged file, as after a power cut, is replaced
    by an empty one.
    """

    def __init__(self, path: Path, tables: str) -> None:
        """Open or make the file. `tables` is the SQL that creates what it lacks."""
        self.path, self._tables = path, tables
        try:
            self._open()
        except sqlite3.DatabaseError:
            self.start_over()

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self._errors():
            return self._connection.execute(statement, values)

    def execute_many(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        """Run SQL for each row, in one transaction."""
        with self._errors(), self._connection:
            self._connection.execute("BEGIN")
            self._connection.executemany(statement, rows)

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        """Make a Python function of one argument available to SQL."""
        self._connection.create_function(name, 1, function)

    def start_over(self) -> None:
        self.remove()
        self._open()

    def close(self) -> None:
        self._connection.close()

    def remove(self) -> None:
        self.close()
        remove_database(self.path)

    def _open(self) -> None:
        if not self.path.exists():
            # It can hold results, so it is its owner's alone. SQLite's other files take this mode.
            self.path.touch(0o600)
        with self._errors():
            self._connection = sqlite3.connect(self.path, timeout=0, isolation_level=None)
            self._connection.executescript(
                """PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;
                PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON; PRAGMA journal_mode = WAL;"""
                + self._tables
            )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            folder = self.path.parent
            if "locked" in str(error):
                problem = f"another run is writing to {folder}; wait, or choose another folder"
                raise S3casError(problem) from None
            if "full" in str(error):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder)) from None
            problem = f"cannot write the run's journal ({error})"
            raise OSError(errno.EIO, problem, str(folder)) from None


def remove_database(path: Path) -> None:
    """Delete an SQLite file that is not open, with its log of changes."""
    for ending in ("", "-wal"):
        Path(f"{path}{ending}").unlink(missing_ok=True)
