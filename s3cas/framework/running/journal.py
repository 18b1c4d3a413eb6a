"""What a run has finished, kept in the output folder so that a killed run can go on.

It is an SQLite file, whose lock also keeps a second run out and ends with the process that held
it. It is removed when the run reaches its end.
"""

import ast
import errno
import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline

Counts = tuple[int, ...]


class Journal:
    """The documents that a run has finished, with what is needed to skip them next time."""

    def __init__(self, path: Path, pipeline: Pipeline, output: object) -> None:
        """Open or make the journal. `output` stands for the format and its options."""
        self._path, self._annotators = path, pipeline.annotators.values()
        self.is_new = not path.exists()
        """False if a run that was cut short has left it."""
        run = _run_fingerprint(pipeline, output)
        try:
            self._open(run)
        except sqlite3.OperationalError as error:
            raise self._explained(error) from None
        except sqlite3.DatabaseError:  # Damaged, as by a power cut: the work is done again.
            self.remove()
            self._open(run)

    def record(self, document: Document, counts: Counts, file: Path | None, rendered: Any) -> None:
        """Note the document's own file or, if it has none, what was rendered for it."""
        kept = stamp(file) if file else rendered if isinstance(rendered, bytes) else repr(rendered)
        row = (document.name, self._fingerprint(document), repr(counts), kept)
        self.execute("INSERT OR REPLACE INTO done VALUES (?, ?, ?, ?)", *row)

    def recall(self, document: Document, file: Path | None) -> tuple[Any, Counts] | None:
        """What was rendered and counted, if this very document is done and its file untouched."""
        if not self._resuming:
            return None
        query = "SELECT counts, kept FROM done WHERE name = ? AND input = ?"
        key = document.name, self._fingerprint(document)
        row = self._database.execute(query, key).fetchone()
        if row is None or (file and row[1] != stamp(file)):
            return None
        try:
            plain = file or isinstance(row[1], bytes)
            return row[1] if plain else ast.literal_eval(row[1]), ast.literal_eval(row[0])
        except (ValueError, SyntaxError):  # The writer renders objects of its own.
            return None

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        """Run SQL. The ledger keeps a table of its own here."""
        with self._errors():
            return self._database.execute(statement, values)

    def execute_many(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        """Run SQL for each row, in one transaction."""
        with self._errors(), self._database:
            self._database.execute("BEGIN")
            self._database.executemany(statement, rows)

    def close(self) -> None:
        self._database.close()

    def remove(self) -> None:
        self.close()
        for ending in ("", "-wal"):
            Path(f"{self._path}{ending}").unlink(missing_ok=True)

    def _fingerprint(self, document: Document) -> bytes | None:
        """A hash of the document's text, columns and files.

        It is None, which in SQL equals nothing, if some of those files are not known yet. A
        document without text is loaded from its file, so that file counts in place of the text.
        """
        files = [document.typesystem, None if document.text else document.source]
        for annotator in self._annotators if document.source else ():
            side = annotator.side_files(document.id, document.source or Path())
            if side is None or (annotator.imports and not document.text):  # Its id is in the file.
                return None
            files += side
        content = {name: value for name, value in vars(document).items() if name != "text"}
        described = repr((content, [stamp(path) for path in files if path])) + document.text
        return hashlib.blake2b(described.encode(errors="surrogatepass"), digest_size=16).digest()

    def _open(self, run: str) -> None:
        if not self._path.exists():
            # It can hold results, so it is its owner's alone. SQLite's other files take this mode.
            self._path.touch(0o600)
        self._database = database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
        database.executescript(
            """PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS run (settings, process);
            CREATE TABLE IF NOT EXISTS done (name PRIMARY KEY, input, counts, kept);"""
        )
        settings, process = database.execute("SELECT * FROM run").fetchone() or (None, None)
        self._resuming = settings == run
        if not self._resuming:
            database.execute("DELETE FROM done")
        database.execute("DELETE FROM run")
        database.execute("INSERT INTO run VALUES (?, ?)", (run, os.getpid()))
        for partial in self._path.parent.rglob(f".*.{int(process)}.partial") if process else ():
            partial.unlink(missing_ok=True)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise self._explained(error) from None

    def _explained(self, error: sqlite3.OperationalError) -> Exception:
        folder = self._path.parent
        if "locked" in str(error):
            return S3casError(f"another run is writing to {folder}; wait, or choose another folder")
        if "full" in str(error):
            return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        return OSError(errno.EIO, f"cannot write the run's journal ({error})", str(folder))


def _run_fingerprint(pipeline: Pipeline, output: object) -> str:
    """A hash of all but the input that a run's results depend on."""
    steps = pipeline.descriptor.annotators
    files = [stamp(v) for values in steps.values() for v in values.values() if isinstance(v, Path)]
    described = (version("s3cas"), pipeline.descriptor, files, output)
    return hashlib.sha256(repr(described).encode(errors="replace")).hexdigest()


def stamp(path: Path) -> str:
    """The sizes and times of a file, or of all in a folder, by which to notice a change."""
    try:
        found = map(Path.stat, sorted(path.rglob("*")) if path.is_dir() else [path])
        return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in found)
    except OSError:
        return ""
