"""CSV and TSV exports."""

from collections import Counter
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_text, suffix
from s3cas.framework.formats.delimited import SUFFIXES, Table

from .shared.columns import expected_keys, heads_export
from .shared.rows import RowReader, Rows

# Database tools save exports under these names too.
_ALSO = (".txt", ".dat", ".rpt")
_LONGEST_HEADER = 10_000
# What they write for a missing value.
_NULLS = ("NULL", "\\N")


class DelimitedReader(RowReader):
    """One note in each row, or in several numbered rows"""

    suffixes = SUFFIXES

    def accepts(self, path: Path) -> bool:
        if self.options.text_column and suffix(path) in _ALSO:
            with open_text(path, self.options.encoding) as stream:
                return heads_export(stream.readline(_LONGEST_HEADER), self.options.text_column)
        return super().accepts(path)

    def header(self, path: Path) -> list[str]:
        return self._table(path).header

    def rows(self, path: Path) -> Rows:
        table = self._table(path)
        names = _distinct(table.header)
        for line, cells in table.rows():
            if isinstance(cells, S3casError):
                yield f"line {line}", cells
            else:
                values = ("" if cell in _NULLS else cell for cell in cells)
                named = zip(names, table.header, values, strict=False)
                yield f"line {line}", {name: cell for name, given, cell in named if given or cell}

    def _table(self, path: Path) -> Table:
        return Table.open(path, expected_keys(self.options), self.options.encoding)


def _distinct(header: list[str]) -> list[str]:
    """Names for columns with a repeated or empty heading, so that their cells are not lost."""
    seen: Counter[str] = Counter()
    names = []
    for number, name in enumerate(header, 1):
        seen[name] += 1
        names.append(name if name and seen[name] == 1 else f"{name or 'column'}_{number}")
    return names
