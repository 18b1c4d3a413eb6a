"""What every tabular export shares: rows become notes, and numbered rows are joined."""

import json
import math
import sqlite3
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from s3cas.framework.documents import (
    MAX_CHARACTERS,
    TOO_LONG,
    Document,
    NotNotes,
    Reader,
    Unreadable,
)
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, without_gz
from s3cas.framework.formats.delimited import as_id

from .columns import Columns, choose_columns, is_patient

Row = dict[str, str]
Rows = Iterator[tuple[str, Row | S3casError]]
"""Each row, or what is wrong with it, and where it is: `line 7`."""

_SAMPLE, _SAMPLED_CELL = 100, 100_000
_NARROWEST_CUT = 80


class RowReader(Reader):
    @abstractmethod
    def header(self, path: Path) -> list[str]: ...

    @abstractmethod
    def rows(self, path: Path) -> Rows: ...

    def sample(self, path: Path) -> Iterator[Row]:
        rows = (row for _, row in islice(self.rows(path), _SAMPLE) if isinstance(row, dict))
        return ({name: cell[:_SAMPLED_CELL] for name, cell in row.items()} for row in rows)

    def read(self, path: Path) -> Iterator[Document]:
        header = self.header(path)
        if not header:
            raise NotNotes("the table is empty")
        columns = choose_columns(header, self.options, list(self.sample(path)))
        if self.options.line_column and not columns.id:
            raise S3casError("--line-column needs an id column; name it with --id-column")
        if columns.id and columns.line:
            yield from self._joined(path, columns)
            return
        for number, (place, row) in enumerate(self._checked(path, columns), 1):
            if isinstance(row, S3casError):
                yield Unreadable(origin=place, problem=str(row))
            else:
                yield _note(row, columns, place, f"{without_gz(path).stem}-{number}")

    def _checked(self, path: Path, columns: Columns) -> Rows:
        for place, row in self.rows(path):
            if isinstance(row, dict) and columns.text not in row:
                row = S3casError(f"has no '{columns.text}'")
            yield place, row

    def _joined(self, path: Path, columns: Columns) -> Iterator[Document]:
        """Find each note's last row first. The rows may then come in any order, and only notes
        that are still incomplete wait in memory."""
        lengths: Counter[int] = Counter()

        def ids() -> Iterator[str]:
            for _, row in self._checked(path, columns):
                if isinstance(row, dict):
                    lengths[len(row[columns.text])] += 1
                yield _id(row, columns) if isinstance(row, dict) else ""

        lasts = _last_places(ids())
        last = next(lasts, None)
        # Rows that fill a database field were cut wherever it ended, perhaps inside a word.
        longest = max(lengths, default=0)
        cut = longest >= _NARROWEST_CUT and (lengths[longest] > 1 or longest % 250 == 0)
        waiting: defaultdict[str, list[tuple[str, Row]]] = defaultdict(list)
        held: Counter[str] = Counter()
        for number, (place, row) in enumerate(self._checked(path, columns)):
            if complete := number == last:
                last = next(lasts, None)
            if isinstance(row, S3casError):
                yield Unreadable(origin=place, problem=f"{row}; its note lacks this row")
            elif not (note := _id(row, columns)):
                yield Unreadable(origin=place, problem="has no id, so it cannot be joined")
            elif held[note] <= MAX_CHARACTERS:
                waiting[note].append((place, row))
                held[note] += len(row[columns.text])
                if held[note] > MAX_CHARACTERS:
                    origin = f"{waiting.pop(note)[0][0]}, id {note}"
                    yield Unreadable(origin=origin, problem=TOO_LONG)
                elif complete:
                    del held[note]
                    yield _join(waiting.pop(note), columns, longest if cut else None)


def _last_places(ids: Iterable[str]) -> Iterator[int]:
    """Where each id last occurs, in rising order. Their hashes are kept on disk, so that memory
    stays flat."""
    hashes = (blake2b(each.encode(errors="surrogatepass"), digest_size=16).digest() for each in ids)
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE ids (place, id PRIMARY KEY) WITHOUT ROWID")
        database.executemany("INSERT OR REPLACE INTO ids VALUES (?, ?)", enumerate(hashes))
        yield from (place for (place,) in database.execute("SELECT place FROM ids ORDER BY place"))


def as_text(value: Any, encoding: str | None = None) -> str:
    """A typed cell as a CSV export would have it."""
    if isinstance(value, bytes):
        return check_decoded(value.decode(encoding or "utf-8", "surrogateescape"))
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # pandas makes floats of ids when one is missing.
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _join(rows: Sequence[tuple[str, Row]], columns: Columns, width: int | None) -> Document:
    place, first = rows[0]
    if len(rows) == 1:
        return _note(first, columns, place)
    origin = f"{place}, id {_id(first, columns)}"
    try:
        numbered = {float(row.get(columns.line or "", "")): row for _, row in rows}
    except ValueError:
        return Unreadable(origin=origin, problem=f"a value of '{columns.line}' is not a number")
    if len(numbered) < len(rows):
        return Unreadable(origin=origin, problem=f"two rows have the same '{columns.line}'")
    for name in filter(is_patient, first):
        patients = {row.get(name, "").strip() for _, row in rows} - {""}
        if len(patients) > 1 and name != columns.text:
            problem = f"its rows differ in '{name}', so they are not one note; see --id-column"
            return Unreadable(origin=origin, problem=problem)
    ordered = [numbered[number] for number in sorted(numbered)]
    texts = [row[columns.text] for row in ordered]
    pieces = texts[:1]
    for before, text in zip(texts, texts[1:], strict=False):
        continues = len(before) == width or before[-1:].isspace() or text[:1] in ("\r", "\n")
        pieces += [text] if continues else ["\n", text]
    # Exports often fill the other columns on one of a note's rows only.
    filled = {name: value for row in reversed(ordered) for name, value in row.items() if value}
    return _note(ordered[0] | filled | {columns.text: "".join(pieces)}, columns, place)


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


def _id(row: Row, columns: Columns) -> str:
    return as_id(row.get(columns.id, "")) if columns.id else ""
