"""Delimited tables as people save them: any usual separator, a title, empty rows."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from s3cas.framework.errors import S3casError
from s3cas.framework.files import MAX_LINE, check_decoded, open_text, suffix

SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_HEADER_WITHIN = 30  # lines
_LONGEST_HEADER = 100_000
# What database shells print around the rows: a rule under the header, and a count at the end.
_TRIMMINGS = re.compile(r"-{2,}[-+]*|\(\d+ rows?(?: affected)?\)")

csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))


def column_key(name: str) -> str:
    """`Note ID`, `note_id` and `noteId` name the same column."""
    return re.sub(r"[\W_]+", "", name).lower()


def as_id(cell: str) -> str:
    """A data frame writes the id 7 as `7.0` when another in its column is missing."""
    cell = cell.strip()
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def is_number(cell: str) -> bool:
    """Whether it is a whole number that fits 64 bits."""
    return cell.isdecimal() and len(cell) <= 18


@dataclass(frozen=True)
class Table:
    path: Path
    encoding: str | None
    separator: str
    header: list[str]
    header_line: int
    spaced: bool = False
    """Whether a space follows each separator."""

    @classmethod
    def open(cls, path: Path, expected: Collection[str], encoding: str | None = None) -> "Table":
        """Find the header: the first line with the most of the `expected` column keys."""
        with open_text(path, encoding) as stream:
            lines = [line[:_LONGEST_HEADER] for line in islice(stream, _HEADER_WITHIN)]
        if lines and "\0" in lines[0]:
            raise S3casError("holds binary data, or is UTF-16 without a mark (see --encoding)")
        usual = "," if suffix(path) == ".csv" else "\t"
        best, best_rank = cls(path, encoding, usual, [], 0), (0, False, 0, 0)
        for number, line in enumerate(lines, 1):
            for separator in dict.fromkeys(usual + ",\t;|"):
                cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
                keys = {column_key(cell) for cell in cells} - {""}
                rank = (len(keys.intersection(expected)), len(keys) > 1, -number, len(keys))
                if keys and (not best.header or rank > best_rank):
                    spaced = 0 < line.count(separator) == line.count(f"{separator} ")
                    best, best_rank = cls(path, encoding, separator, cells, number, spaced), rank
            if best_rank[:2] >= (1, True):
                break  # What follows a plain header is data, whatever words it holds.
        check_decoded("".join(best.header))
        return best

    def rows(self, quoted: bool = True) -> Iterator[tuple[int, list[str] | S3casError]]:
        """Each row that is not empty, or what is wrong with it, with the line that it starts on."""
        with open_text(self.path, self.encoding) as stream:
            taken: list[str] = []
            reader = csv.reader(
                _noting(islice(stream, self.header_line, None), taken),
                delimiter=self.separator,
                skipinitialspace=self.spaced,
                strict=True,
                quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            )
            while True:
                line = self.header_line + reader.line_num + 1
                taken.clear()
                try:
                    row = self._next(reader, taken)
                    cells = filter(None, map(str.strip, row))
                    if not all(map(_TRIMMINGS.fullmatch, cells)) and row != self.header:
                        yield line, self._checked(row)
                except StopIteration:
                    return
                except csv.Error as error:
                    last = self.header_line + reader.line_num
                    remedy = "put the cell in double quotes, and double those inside it"
                    yield line, S3casError(f"broken quoting, up to line {last} ({error}); {remedy}")
                except S3casError as error:
                    yield line, error

    def _next(self, reader: Iterator[list[str]], taken: list[str]) -> list[str]:
        try:
            return next(reader)
        except csv.Error as error:
            # Tabs and bars are often written with no quoting, and a note may open with a quotation.
            row = taken[0].rstrip("\r\n").split(self.separator)
            whole = (
                len(taken) == 1 and len(row) == len(self.header) and "expected after" in str(error)
            )
            if whole and self.separator in "\t|" and not any(c[:1] == c[-1:] == '"' for c in row):
                return row
            raise

    def _checked(self, row: list[str]) -> list[str]:
        width = len(self.header)
        if any(map(str.strip, row[width:])):
            raise S3casError(
                f"{len(row)} cells under {width} columns; a cell that holds the separator "
                f"{self.separator!r} must be in double quotes"
            )
        return [check_decoded(cell) for cell in row[:width]]


def _noting(lines: Iterable[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        if len(taken) < 2:  # Enough to tell a row of one line.
            taken.append(line)
        yield line
