"""What every tabular export shares: its rows become notes, and numbered rows are joined."""

import json
import math
import sqlite3
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import blake2b
from itertools import islice
from typing import Any
from unicodedata import normalize

from s3cas.framework.documents import (
    TOO_LONG,
    Document,
    NotNotes,
    ReadOptions,
    Unreadable,
)
from s3cas.framework.errors import S3casError
from s3cas.framework.files import MAX_LINE, decode
from s3cas.framework.formats.delimited import as_id
from s3cas.framework.formats.notes import text_of_file

from .columns import Columns, choose_columns, is_summary
from .joining import Row, joined_row

Rows = Iterator[tuple[str, "Row | BadRow"]]
"""Each row, or what is wrong with it, and where it is: `line 7`."""

_SAMPLE, _SAMPLED_CELL = 100, 100_000
_NULLS = ("NULL", "\\N")  # What database tools write for a missing value.


class BadRow(S3casError):
    """A row that cannot be read. Its `cells`, as far as known, say which note it spoils."""

    def __init__(self, problem: object, cells: Row | None = None) -> None:
        super().__init__(str(problem))
        self.cells = cells or {}


class Export(ABC):
    """A table of notes: a file, a sheet or a data frame. It is gone through more than once."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options

    @abstractmethod
    def header(self) -> list[str]:
        """The names of the columns."""

    @abstractmethod
    def rows(self, columns: Columns | None) -> Rows:
        """The rows. `columns` is None while they are sampled in order to choose those."""

    def sample(self) -> list[Row]:
        rows = (row for _, row in islice(self.rows(None), _SAMPLE) if isinstance(row, dict))
        return [{name: cell[:_SAMPLED_CELL] for name, cell in row.items()} for row in rows]

    def notes(self) -> Iterator[Document]:
        """Choose the columns, and give each row or each group of numbered rows as a note."""
        header = self.header()
        if not header:
            raise NotNotes("the table is empty")
        columns = choose_columns(header, self.options, self.sample())
        if self.options.line_column and not columns.id:
            raise S3casError("--line-column needs an id column; name it with --id-column")
        if columns.id and columns.line:
            yield from self._joined(columns)
            return
        for number, (place, row) in enumerate(self._checked(columns), 1):
            if isinstance(row, BadRow):
                yield Unreadable(origin=place, problem=str(row))
            else:
                yield _note(row, columns, place, f"{self.name}-{number}")

    def _checked(self, columns: Columns) -> Rows:
        for place, row in self.rows(columns):
            if isinstance(row, BadRow):
                yield place, row
            elif not is_summary(row.values()):
                lacking = columns.text not in row
                yield place, BadRow(f"has no '{columns.text}'", row) if lacking else row

    def _joined(self, columns: Columns) -> Iterator[Document]:
        """The notes of an export that splits each note over numbered rows.

        Each note's last row is found first. The rows may then come in any order, and only the notes
        that are still incomplete wait in memory.
        """
        lasts = _last_places(_id(row, columns) for _, row in self._checked(columns))
        last = next(lasts, None)
        waiting: defaultdict[str, list[tuple[str, Row]]] = defaultdict(list)
        held: Counter[str] = Counter()
        failed: set[str] = set()
        for number, (place, row) in enumerate(self._checked(columns)):
            note = _id(row, columns)
            if isinstance(row, BadRow):
                failed.add(note)
                yield Unreadable(origin=place, problem=f"{row}; its note is left out")
            elif not note:
                yield Unreadable(origin=place, problem="has no id, so it cannot be joined")
            elif note not in failed:
                waiting[note].append((place, row))
                held[note] += len(row[columns.text])
                if held[note] > MAX_LINE:
                    failed.add(note)
                    yield Unreadable(origin=f"{waiting[note][0][0]}, id {note}", problem=TOO_LONG)
            if note in failed:
                waiting.pop(note, None)
            if number == last:
                last = next(lasts, None)
                del held[note]
                failed.discard(note)
                if rows := waiting.pop(note, None):
                    yield self._note_of(rows, columns)

    def _note_of(self, rows: list[tuple[str, Row]], columns: Columns) -> Document:
        place, first = rows[0]
        try:
            row = joined_row([row for _, row in rows], columns, self.options.row_columns)
        except S3casError as error:
            return Unreadable(origin=f"{place}, id {_id(first, columns)}", problem=str(error))
        return _note(row, columns, place)


def _last_places(ids: Iterable[str]) -> Iterator[int]:
    """Where each id last occurs, in rising order. Their hashes are kept on disk, so that memory
    stays flat."""
    hashes = (blake2b(each.encode(errors="surrogatepass"), digest_size=16).digest() for each in ids)
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE ids (place, id PRIMARY KEY) WITHOUT ROWID")
        database.executemany("INSERT OR REPLACE INTO ids VALUES (?, ?)", enumerate(hashes))
        yield from (place for (place,) in database.execute("SELECT place FROM ids ORDER BY place"))


def distinct(header: Iterable[str]) -> list[str]:
    """Names for columns with a repeated or empty heading, so that their cells are not lost."""
    seen: Counter[str] = Counter()
    names = []
    for number, name in enumerate(header, 1):
        seen[name] += 1
        names.append(name if name and seen[name] == 1 else f"{name or 'column'}_{number}")
    return names


def named_row(names: list[str], header: list[str], cells: Iterable[str]) -> Row:
    """Cells under their `distinct` names. An empty one without a heading is left out."""
    values = ("" if cell in _NULLS else cell for cell in cells)
    named = zip(names, header, values, strict=False)
    return {name: cell for name, heading, cell in named if heading or cell}


def typed_row(
    record: dict[str, Any], columns: Columns | None, encoding: str | None
) -> Row | BadRow:
    """A row of typed values. Bytes in the text's column are a note's file."""
    row = {name: as_text(value, encoding) for name, value in record.items()}
    if columns and isinstance(record.get(columns.text), list | dict):
        return BadRow(f"its '{columns.text}' is a list or an object, not a text", row)
    if columns and isinstance(content := record.get(columns.text), bytes) and not columns.line:
        try:
            row[columns.text] = text_of_file(content, encoding)
        except S3casError as error:
            return BadRow(error, row)
    return row


def as_text(value: Any, encoding: str | None = None) -> str:
    """A typed cell as a CSV export would have it."""
    if isinstance(value, bytes):
        return decode(value, encoding).encode(errors="replace").decode()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # pandas makes floats of ids when one is missing.
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _note(row: Row, columns: Columns, place: str, fallback_id: str = "") -> Document:
    roles = (columns.text, columns.id, columns.type, columns.line if columns.id else None)
    identifier = _id(row, columns)
    return Document(
        row[columns.text],
        identifier or fallback_id,
        normalize("NFC", row.get(columns.type, "").strip()) or None if columns.type else None,
        {name: value for name, value in row.items() if name not in roles},
        origin=f"{place}, id {identifier}" if identifier else place,
    )


def _id(row: Row | BadRow, columns: Columns) -> str:
    cells = row.cells if isinstance(row, BadRow) else row
    return as_id(cells.get(columns.id, "").strip('"')) if columns.id else ""
