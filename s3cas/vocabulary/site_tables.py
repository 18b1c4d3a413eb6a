"""The small tables that people edit in a spreadsheet: a site's changes, and value sets."""

from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes, suffix
from s3cas.framework.formats.delimited import HEADER_WITHIN, Table, column_key, find_header
from s3cas.framework.formats.workbook import LAST_ROW, excel_errors, open_workbook
from s3cas.vocabulary.concept import tidy

WORKBOOKS = (".xlsx", ".xlsm")

Rows = Iterator[tuple[str, list[str] | S3casError]]


class SiteTable:
    """A delimited file or the first sheet of a workbook. `expected` columns tell its header."""

    def __init__(self, path: Path, expected: Collection[str], encoding: str | None = None) -> None:
        self._rows: Rows
        if suffix(path) in WORKBOOKS:
            header, self._rows = _first_sheet(path, expected)
        else:
            table = Table.open(path, expected, encoding)
            header = table.header
            self._rows = ((f"line {line}", cells) for line, cells in table.rows())
        self.columns = [column_key(cell) for cell in header]

    def __iter__(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The place of each row that is not empty, and its cells by column. It can be read once."""
        for place, cells in self._rows:
            if isinstance(cells, S3casError):
                raise S3casError(f"{place}: {cells}")
            yield place, dict(zip(self.columns, map(tidy, cells), strict=False))


def _first_sheet(path: Path, expected: Collection[str]) -> tuple[list[str], Rows]:
    with open_bytes(path) as stream, closing(open_workbook(stream)) as workbook, excel_errors():
        sheet = workbook.worksheets[0]
        sheet.reset_dimensions()  # Many programs state them wrongly, which would lose rows.
        values = islice(sheet.iter_rows(values_only=True), LAST_ROW)
        rows = [["" if value is None else str(value) for value in row] for row in values]
    above, _ = find_header(([cells] for cells in rows[:HEADER_WITHIN]), expected)
    below = islice(enumerate(rows, 1), above + 1, None)
    filled = ((f"row {number}", cells) for number, cells in below if any(map(str.strip, cells)))
    return rows[above] if above >= 0 else [], filled
