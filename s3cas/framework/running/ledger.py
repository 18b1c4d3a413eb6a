"""Keeping an output folder true to its input: outdated results go, and people's work stays.

While a run lasts, the folder's record (see `provenance`) is a table in the journal, so memory
stays flat and a kill loses nothing.
"""

import json
import logging
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, plural
from s3cas.framework.output import restrict, write_whole
from s3cas.framework.running.journal import Journal
from s3cas.framework.running.provenance import (
    RECORD,
    Entry,
    InputPaths,
    read_entries,
    record_files,
    visible_files,
)
from s3cas.framework.running.shards import Shard
from s3cas.framework.store import file_checksum
from s3cas.framework.writer import Writer

log = logging.getLogger(__name__)


class Ledger:
    """The files that runs have written to one folder, and which of them this run has renewed."""

    def __init__(
        self,
        journal: Journal,
        folder: Path,
        inputs: list[Path],
        format: str,
        writer: type[Writer],
        shard: Shard,
    ) -> None:
        """`shard` is this run's share of the documents in `folder`."""
        self._journal, self._folder, self._shard = journal, folder, shard
        self._format, self._writer = format, writer
        self._inputs, self._first_input = InputPaths(inputs), inputs[0] if inputs else None
        self._document: Document | None = None
        self._written: set[Path] = set()
        self._taken_over = 0
        journal.execute(
            "CREATE TABLE IF NOT EXISTS files (file PRIMARY KEY, folded, document, entry, current)"
        )
        journal.execute("CREATE INDEX IF NOT EXISTS files_by_document ON files (document)")
        journal.execute("UPDATE files SET current = 0")
        # What a killed run noted is newer than any record, and a shard's record than the folder's.
        for record in reversed(record_files(folder)):
            self._store(read_entries(record), "IGNORE", current=False)

    def strangers(self) -> Iterator[Path]:
        """The files in the folder that no run is known to have written."""
        for path in visible_files(self._folder):
            if not any(self._entries("file = ?", os.fsencode(self._name(path)))):
                yield path

    def check_folder(self) -> None:
        """Before anything is written, refuse a folder that holds people's work in this format."""
        for path in self.strangers():
            if self._shard.has(self._name(path).removesuffix(self._writer.extension)):
                self._protect(path, untouched=False)
        for entry in self._entries("document = ''"):
            if not self._is_from_input(entry):
                self._protect(self._folder / entry.file, untouched=True)

    @contextmanager
    def writing(self, document: Document, file: Path | None) -> Iterator[None]:
        """Put the files written in this block down to the document, unless they would replace
        people's work. `file` is the one that the writer says it writes."""
        pattern = self._writer.pattern
        earlier = [
            entry
            for entry in self._entries("document = ?", document.name)
            if entry.format == self._format or (pattern and Path(entry.file).match(pattern))
        ]
        for entry in earlier:
            path, untouched = self._folder / entry.file, self._is_untouched(entry)
            if not (untouched and self._is_from_input(entry)):
                self._protect(path, untouched)
        self._document, self._written = document, set()
        try:
            yield
            if file and file not in self._written and file.is_file():
                restrict(file)  # A plug-in has written it by its own means.
                self.add(file, file)
        finally:
            self._document = None
        if not self._written:
            self._journal.execute("UPDATE files SET current = 1 WHERE document = ?", document.name)
        self._taken_over += any(
            self._folder / entry.file in self._written and not self._is_from_input(entry)
            for entry in earlier
            if entry.source
        )

    def add(self, path: Path, content: Path) -> None:
        """Note a file that the writer has written, whose bytes lie at `content`."""
        if not path.is_relative_to(self._folder):
            return
        document = self._document if self._writer.is_own_file(path) else None
        source = self._relative(document.source if document else self._first_input)
        name, written = (document.name, file_checksum(content)) if document else ("", 0)
        entry = Entry(self._name(path), name, source, self._format, self._writer.readable, written)
        self._store([entry], "REPLACE", current=True)
        if document:
            self._written.add(path)

    def keep(self, document: Document, file: Path, written: int) -> None:
        """Note that the document's file, whose checksum is `written`, needed no writing.

        The note may have come from another input file this time, such as tonight's export.
        """
        earlier = self._entries("file = ?", os.fsencode(self._name(file)))
        self._taken_over += any(each.source and not self._is_from_input(each) for each in earlier)
        name, source = document.name, self._relative(document.source)
        entry = Entry(self._name(file), name, source, self._format, self._writer.readable, written)
        self._store([entry], "REPLACE", current=True)
        self._journal.execute("UPDATE files SET current = 1 WHERE document = ?", name)

    def remove_outdated(self) -> int:
        """Delete the earlier results of these inputs that this run has not renewed, because their
        note is gone or has failed. Returns for how many documents."""
        self._journal.execute("CREATE INDEX IF NOT EXISTS files_by_folded ON files (folded)")
        candidates = self._entries("NOT current AND document != '' ORDER BY document")
        outdated = (
            entry
            for entry in candidates
            if entry.format == self._format
            and self._shard.has(entry.document)
            and self._is_from_input(entry)
            and (self._folder / entry.file).exists()
            and not self._is_renewed_as_other_spelling(entry)
        )
        removed = 0
        for _, group in groupby(outdated, key=lambda entry: entry.document):
            entries = list(group)
            if all(map(self._is_untouched, entries)):
                for entry in entries:
                    self._delete(entry.file)
                removed += 1
            else:
                log.warning(
                    f"{self._folder / entries[-1].file}: its note is gone or has failed, but "
                    "somebody has changed this earlier result, so it stays"
                )
        return removed

    def save(self) -> None:
        """Write the record. A shard writes its own, and the last one to finish merges them."""
        if self._taken_over:
            log.warning(
                f"{self._folder}: the results of {plural(self._taken_over, 'document')} from "
                "other inputs were replaced by documents of the same name"
            )
        if self._shard.total > 1:
            self._write(f"{RECORD}{self._shard.label}", self._shard.has)
            parts = [self._folder / f"{RECORD}{each.label}" for each in self._shard.siblings()]
            if not all(map(Path.exists, parts)):
                return
            for part in parts:
                self._store(read_entries(part), "REPLACE", current=True)
            if not all(map(Path.exists, parts)):
                return  # Another shard has just merged them.
        self._write(RECORD, lambda _: True)
        for part in self._folder.glob(f"{RECORD}-*"):
            part.unlink(missing_ok=True)

    def _write(self, name: str, is_wanted: Callable[[str], bool]) -> None:
        with write_whole(self._folder / name) as stream:
            for entry in self._entries("1 ORDER BY file"):
                if is_wanted(entry.document) and (self._folder / entry.file).exists():
                    stream.write(json.dumps(entry).encode() + b"\n")

    def _protect(self, path: Path, untouched: bool) -> None:
        if path.is_file() and (work := self._writer.work_in(path, untouched)):
            raise S3casError(f"{path} {work}, and is not replaced; choose another output folder")

    def _delete(self, file: str) -> None:
        (self._folder / file).unlink(missing_ok=True)
        with suppress(OSError):  # An emptied folder goes too, since its name may be a patient's.
            for parent in Path(file).parents[:-1]:
                (self._folder / parent).rmdir()

    def _is_from_input(self, entry: Entry) -> bool:
        return bool(entry.source) and self._inputs.hold(self._folder / entry.source)

    def _is_untouched(self, entry: Entry) -> bool:
        path = self._folder / entry.file
        return path.is_file() and file_checksum(path) == entry.checksum

    def _is_renewed_as_other_spelling(self, entry: Entry) -> bool:
        """On Windows and macOS, `A.xmi` of a renamed note is the file that is now `a.xmi`."""
        others = self._entries("current AND folded = ?", _folded(entry.file))
        return any((self._folder / entry.file).samefile(self._folder / e.file) for e in others)

    def _relative(self, source: Path | None) -> str:
        """The path from the folder to an input, with the slashes that every system reads."""
        try:
            return os.path.relpath(source, self._folder).replace(os.sep, "/") if source else ""
        except ValueError:  # On Windows, it is on another drive.
            return os.path.abspath(source or "")  # noqa: PTH100

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _entries(self, condition: str, *values: object) -> Iterator[Entry]:
        rows = self._journal.execute(f"SELECT entry FROM files WHERE {condition}", *values)
        return (Entry(*json.loads(entry)) for (entry,) in rows)

    def _store(self, entries: Iterable[Entry], on_conflict: str, current: bool) -> None:
        rows = (
            (os.fsencode(each.file), _folded(each.file), each.document, json.dumps(each), current)
            for each in entries
        )
        statement = f"INSERT OR {on_conflict} INTO files VALUES (?, ?, ?, ?, ?)"
        self._journal.execute_many(statement, rows)


def _folded(name: str) -> bytes:
    return os.fsencode(unicodedata.normalize("NFC", name).casefold())
