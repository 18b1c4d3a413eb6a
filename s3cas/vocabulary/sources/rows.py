"""Reading the rows of publishers' files, which can have tens of millions of them."""

import csv
import logging
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, check_decoded, open_text
from s3cas.framework.formats.delimited import Table, column_key

log = logging.getLogger(__name__)


def rrf_rows(path: Path, width: int, *holding: str) -> Iterator[list[str]]:
    """The fields of each line of an RRF file, or only of the lines that hold one of some texts.

    Looking for a text is far cheaper than splitting the line.
    """
    with blaming(path.name), open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if holding and not any(map(line.__contains__, holding)):
                continue
            try:
                row = check_decoded(line).rstrip().split("|")
                if len(row) >= width:
                    yield row
                elif line.strip():
                    raise S3casError(f"{len(row)} fields where RRF has at least {width}")
            except S3casError as error:
                raise S3casError(f"line {number}: {error}") from None


class Columns:
    """Two or more named columns of a table with a header. Their names are divided by spaces."""

    def __init__(self, path: Path, names: str, optional: str = "") -> None:
        with blaming(path.name):
            self._table = Table.open(path, set(map(column_key, names.split())))
            header = list(map(column_key, self._table.header))
            if missing := [name for name in names.split() if column_key(name) not in header]:
                raise S3casError(f"has no column {missing[0]}")
        self.path = path
        # An absent optional column reads the empty cell that `rows` puts last.
        keys = map(column_key, f"{names} {optional}".split())
        self._places = [header.index(key) if key in header else -1 for key in keys]

    def rows(self, holding: str = "") -> Iterator[tuple[str, ...]]:
        """The cells of these columns, in the lines that hold a text."""
        table, cells, width = self._table, itemgetter(*self._places), max(self._places) + 1
        short = 0
        with blaming(self.path.name), open_text(self.path) as stream:
            head = "".join(islice(stream, table.header_line))
            # Athena's and RF2's files have tabs and no quoting, and their names hold stray quotes.
            quoted = table.separator != "\t" or '"' in head
            quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
            lines = (line for line in stream if holding in line)
            for row in csv.reader(lines, delimiter=table.separator, quoting=quoting):
                if len(row) >= width:
                    row.append("")
                    yield tuple(map(str.strip, cells(row)))
                else:
                    short += any(map(str.strip, row))
        if short:
            log.warning(f"{self.path}: {short:,} rows with too few cells were passed over")
