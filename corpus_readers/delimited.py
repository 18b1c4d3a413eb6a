"""CSV and TSV exports, and the reports of database shells."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from s3cas.framework.documents import Document, Reader, ReadOptions
from s3cas.framework.errors import S3casError
from s3cas.framework.files import head, suffix, without_gz
from s3cas.framework.formats.delimited import HEADER_WITHIN, SUFFIXES, Table, is_headings
from s3cas.framework.formats.kinds import kind_of_file

from .shared.columns import (
    Columns,
    expected_keys,
    may_head_export,
    may_name_the_text,
    names_an_id,
    names_the_text,
)
from .shared.records import Records
from .shared.rows import BadRow, Export, Rows, distinct, named_row
from .text import TextReader


class DelimitedReader(Reader):
    """One note in each row, or in several numbered rows; also under another name, such as .txt"""

    suffixes = SUFFIXES
    kinds = ("table",)

    def accepts(self, path: Path) -> bool:
        if kind_of_file(path, self.options.encoding):
            return False
        if suffix(path) in self.suffixes:
            return True
        possible = suffix(path) == ".xls" or TextReader(self.options).accepts(path)
        return possible and self._holds_export(path)

    def read(self, path: Path) -> Iterator[Document]:
        return _Delimited(path, self.options).notes()

    def _holds_export(self, path: Path) -> bool:
        """Whether a file that could be one note has a header with rows under it."""
        lines = head(path, self.options.encoding).splitlines(keepends=True)
        if not may_head_export(lines[:HEADER_WITHIN], self.options):
            return False
        table = Table.of(path, lines[:HEADER_WITHIN], expected_keys(self.options), None)
        below = (line for line in lines[table.header_line :] if line.strip("-+|, \t\r\n"))
        widths = [len(table.split(line)) for line in islice(below, 5) if line[0] != "("]
        if len(table.header) < 2 or not is_headings(table.header) or not widths:
            return False
        # Prose can pass for a header: `phone, text, or mail`. Then its next lines are no rows.
        regular = not table.spaced and min(widths) >= len(table.header)
        has_text = names_the_text(table.header, self.options)
        has_id = names_an_id(table.header, has_text or bool(self.options.text_column))
        if regular and may_name_the_text(table.header) and names_an_id(table.header, True):
            return True
        return regular + has_text + has_id >= 2


class _Delimited(Export):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(without_gz(path).stem, options)
        self.table = Table.open(path, expected_keys(options), options.encoding)

    def header(self) -> list[str]:
        return self.table.header

    def rows(self, columns: Columns | None) -> Rows:
        table, names = self.table, distinct(self.table.header)
        for record in Records(table, names, columns) if columns else table.records():
            if not table.is_filler(record):
                place = f"line {record.line}"
                try:
                    yield place, named_row(names, table.header, table.checked(record))
                except S3casError as error:
                    yield place, BadRow(error, named_row(names, table.header, record.cells))
