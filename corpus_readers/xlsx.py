"""Exports saved as Excel workbooks."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from s3cas.framework.documents import Document, NotNotes, Reader, ReadOptions, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes, without_gz
from s3cas.framework.formats.delimited import HEADER_WITHIN, find_header
from s3cas.framework.formats.workbook import LAST_ROW, excel_errors, open_workbook

from .shared.columns import Columns, expected_keys, names_the_text
from .shared.rows import BadRow, Export, Rows, as_text, distinct, named_row

log = logging.getLogger(__name__)

_FULL_CELL = 32_767  # Excel cuts a longer text here without a word.


class XlsxReader(Reader):
    """One note in each row of each visible sheet that holds notes, or in several numbered rows"""

    suffixes = (".xlsx", ".xlsm")
    kinds = ("xlsx",)

    def read(self, path: Path) -> Iterator[Document]:
        with open_bytes(path) as stream, closing(open_workbook(stream)) as workbook:
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            sheets = [_Sheet(sheet, without_gz(path).stem, self.options) for sheet in visible]
            filled = [sheet for sheet in sheets if sheet.header()]
            # Beside a sheet that plainly holds notes, the others are covers, queries or totals.
            chosen = [sheet for sheet in filled if names_the_text(sheet.header(), self.options)]
            if not filled:
                raise NotNotes("the workbook is empty")
            if len(filled) == 1:
                yield from filled[0].notes()
                return
            for number, sheet in enumerate(sheets, 1):
                if sheet in (chosen or filled):
                    yield from sheet.notes_as(number)
                elif sheet in filled:
                    log.warning(f"{path}: sheet {number} passed over: it has no text column")


class _Sheet(Export):
    def __init__(self, sheet: Any, name: str, options: ReadOptions) -> None:
        super().__init__(name, options)
        self.sheet = sheet
        sheet.reset_dimensions()  # Many programs state them wrongly, which would lose rows.
        first = [list(map(_text, cells)) for cells in islice(self._cells(), HEADER_WITHIN)]
        self.above, _ = find_header(([cells] for cells in first), expected_keys(options))
        self._header = [cell.strip() for cell in first[self.above]] if self.above >= 0 else []

    def header(self) -> list[str]:
        return self._header

    def notes_as(self, number: int) -> Iterator[Document]:
        """The notes of one sheet among several. Its name is not shown, as it may be a patient's."""
        self.name += f"-{number}"
        try:
            for note in self.notes():
                note.origin = f"sheet {number}, {note.origin}"
                yield note
        except NotNotes as error:
            log.warning(f"{self.name}: sheet {number} passed over: {error}")
        except S3casError as error:
            yield Unreadable(origin=f"sheet {number}", problem=str(error))

    def rows(self, columns: Columns | None) -> Rows:
        header, names = self._header, distinct(self._header)
        text = names.index(columns.text) if columns else None
        for number, cells in islice(enumerate(self._cells(), 1), self.above + 1, None):
            values = list(map(_text, cells))
            if not any(map(str.strip, values)) or values == header:
                continue
            values += [""] * (len(header) - len(values))
            row, problem = named_row(names, header, values), ""
            if any(map(str.strip, values[len(header) :])):
                problem = "has cells beyond the last column, so its text may have been split"
            elif text is not None and text < len(cells) and cells[text].data_type == "e":
                problem = "Excel took its text for a formula, and kept only an error"
            elif columns and not columns.line and len(row[columns.text]) == _FULL_CELL:
                problem = f"Excel has cut its text at {_FULL_CELL:,} characters; export it as CSV"
            yield f"row {number}", BadRow(problem, row) if problem else row

    def _cells(self) -> Iterator[Any]:
        rows = islice(self.sheet.iter_rows(), LAST_ROW)
        while True:
            with excel_errors():
                cells = next(rows, None)
            if cells is None:
                return
            yield cells


def _text(cell: Any) -> str:
    """A cell as Excel shows it, but with dates in ISO form."""
    value = cell.value
    if isinstance(value, str):
        # A carriage return is stored as `_x000D_`.
        return re.sub("_x00([01][0-9A-F])_", lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    with excel_errors():
        padded = isinstance(value, int) and re.fullmatch("0+", cell.number_format or "")
    return as_text(value).zfill(len(padded[0])) if padded else as_text(value)
