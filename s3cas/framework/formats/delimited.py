"""Delimited tables as people save them: any usual separator, a title, empty rows."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from s3cas.framework.errors import S3casError
from s3cas.framework.files import MAX_LINE, check_decoded, export_lines, suffix

SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
HEADER_WITHIN = 30  # lines
SELDOM_QUOTED = "\t|~^\x01"
"""The separators of files that are often written with no quoting at all."""
SEPARATORS = ",\t;|~^\x01"
_LONGEST_HEADER = 100_000
# What database shells print around the rows: a rule under the header, and a count at the end.
# A table copied from Markdown ends in a fence, and one from DOS in Ctrl-Z.
_TRIMMINGS = re.compile(
    r"\+?-{2,}[-+ ]*|\(\d+ (?:rows?|row\(s\)|Zeilen?)(?: affected| betroffen)?\)"
    r"|\d+ rows? (?:selected\.?|in set(?: \(.{,20}\))?)|Completion time: \d\S+|```|\x1a"
)
_RULE_OF_COLUMNS = re.compile(r"-+(?: -+)+\s*")
# A label, a number or date, or a sentence: these belong to a title or to data.
_NO_HEADING = re.compile(r".*:|\W*\d[\d\W]*|(?:\S+\s+){6}.*")

csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))


def column_key(name: str) -> str:
    """A column's name in a form that is the same for `Note ID`, `note_id` and `noteId`."""
    return re.sub(r"[\W_]+", "", name).lower()


def as_id(cell: str) -> str:
    """A cell as an id. A data frame writes the id 7 as `7.0` when another in its column is
    missing."""
    cell = cell.strip()
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def is_number(cell: str) -> bool:
    """Whether it is a whole number that fits 64 bits."""
    return cell.isdecimal() and len(cell) <= 18


def is_headings(cells: Iterable[str]) -> bool:
    """Whether each cell could be the name of a column."""
    return not any(_NO_HEADING.fullmatch(cell.strip()) for cell in cells)


def find_header(rows: Iterable[Sequence[list[str]]], expected: Collection[str]) -> tuple[int, int]:
    """Which row is the header, and which of that row's readings, by the `expected` column keys.

    A title such as `Report ID:,4711` has such a key too, so it must lose to the row below it.
    """
    best, best_rank = (-1, 0), (0.0, False, 0)
    for number, readings in enumerate(rows):
        for reading, cells in enumerate(readings):
            keys = {column_key(cell) for cell in cells} - {""}
            known = len(keys.intersection(expected)) * (1 if is_headings(cells) else 0.25)
            # Of two rows with as many known names, the later wins only by being wider.
            width = len(keys) if known >= 1 or number == best[0] or best[0] < 0 else 0
            rank = (known, len(keys) > 1, width)
            if keys and (best[0] < 0 or rank > best_rank):
                best, best_rank = (number, reading), rank
        if best_rank[0] >= 2:
            break  # What follows a plain header is data, whatever words it holds.
    return best


class Record(NamedTuple):
    """What the CSV rules take for one row."""

    line: int
    lines: list[str]
    cells: list[str]
    problem: str = ""


Overrun = Callable[[Record], tuple[Record, int]]
"""Given a record of several lines, says what it really is and how many of the lines it has."""


@dataclass(frozen=True)
class Table:
    """A CSV or TSV file, with its separator and header found."""

    path: Path
    encoding: str | None
    separator: str
    header: list[str]
    header_line: int
    spaced: bool = False
    """Whether a space follows each separator."""
    starts: tuple[int, ...] = ()
    """Where each column starts, if they have fixed widths as in a database shell's report."""

    @classmethod
    def open(cls, path: Path, expected: Collection[str], encoding: str | None = None) -> "Table":
        """Find the header and the separator, by the `expected` column keys."""
        first = islice(export_lines(path, encoding), HEADER_WITHIN)
        lines = [line[:_LONGEST_HEADER] for line in first]
        if lines and "\0" in lines[0]:
            raise S3casError("holds binary data, not text")
        table = cls.of(path, lines, expected, encoding)
        check_decoded("".join(table.header))
        return table

    @classmethod
    def of(
        cls, path: Path, lines: list[str], expected: Collection[str], encoding: str | None
    ) -> "Table":
        """The table that starts with these lines."""
        usual, start = "," if suffix(path) == ".csv" else "\t", "".join(lines)
        separators = [usual, *(each for each in SEPARATORS if each != usual and each in start)]
        widths = [_starts(below) for below in [*lines[1:], ""]]

        def readings(number: int) -> list[list[str]]:
            line = lines[number].replace("\0", " ")
            found = [next(csv.reader([line], delimiter=each)) for each in separators]
            return [*found, _sliced(line, widths[number])] if widths[number] else found

        number, reading = find_header(map(readings, range(len(lines))), expected)
        if number < 0:
            return cls(path, encoding, separators[0], [], 0)
        header = [cell.strip() for cell in readings(number)[reading]]
        if reading == len(separators):
            return cls(path, encoding, "\t", header, number + 1, starts=widths[number])
        line, separator = lines[number], separators[reading]
        spaced = 0 < line.count(separator) == line.count(f"{separator} ")
        return cls(path, encoding, separator, header, number + 1, spaced)

    def rows(self, quoted: bool = True) -> Iterator[tuple[int, list[str] | S3casError]]:
        """Each row that is not empty, or what is wrong with it, with the line that it starts on."""
        for record in self.records(quoted):
            if not self.is_filler(record):
                try:
                    yield record.line, self.checked(record)
                except S3casError as error:
                    yield record.line, error

    def records(self, quoted: bool = True, overrun: Overrun | None = None) -> Iterator[Record]:
        """Everything below the header, with empty and broken rows."""
        lines = _Lines(islice(export_lines(self.path, self.encoding), self.header_line, None))
        number = self.header_line + 1
        reader: Iterator[list[str]] = csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        )
        if self.starts:
            reader = (_sliced(line, self.starts) for line in lines)
        while True:
            taken = lines.taken = []
            try:
                record = Record(number, taken, next(reader))
            except StopIteration:
                return
            except csv.Error as error:
                record = self.broken(number, taken, str(error))
                if len(taken) == 1 and "expected after" in str(error):
                    record = self.unquoted(record)
            length = len(taken)
            if overrun and length > 1:
                record, length = overrun(record)
                lines.again.extendleft(reversed(taken[length:]))
            number += length
            yield record

    def split(self, line: str) -> list[str]:
        """The cells of a line if quotation marks mean nothing."""
        if self.starts:
            return _sliced(line, self.starts)
        return line.rstrip("\r\n").split(self.separator)

    def broken(self, number: int, lines: list[str], cause: str) -> Record:
        """A record whose quotation marks are wrong."""
        remedy = "put the cell in double quotes, and double those inside it"
        problem = f"broken quoting, up to line {number + len(lines) - 1} ({cause}); {remedy}"
        return Record(number, lines, self.split(lines[0]), problem)

    def unquoted(self, broken: Record) -> Record:
        """Mend a broken line of a file without quoting, whose note opens with a quotation."""
        cells = broken.cells
        whole = self.separator in SELDOM_QUOTED and len(cells) == len(self.header)
        if whole and not any(cell[:1] == cell[-1:] == '"' for cell in cells):
            return broken._replace(problem="")
        return broken

    def is_filler(self, record: Record) -> bool:
        """Whether it is an empty row, a rule, a count of rows or the header again."""
        if self.starts and _TRIMMINGS.fullmatch(record.lines[0].strip()):
            return True
        cells = filter(None, map(str.strip, record.cells))
        repeated = [cell.strip("\ufeff ") for cell in record.cells] == self.header
        return not record.problem and (repeated or all(map(_TRIMMINGS.fullmatch, cells)))

    def checked(self, record: Record) -> list[str]:
        """The cells of a record, unless something is wrong with it."""
        width = len(self.header)
        if record.problem:
            raise S3casError(record.problem)
        if any(map(str.strip, record.cells[width:])):
            raise S3casError(
                f"{len(record.cells)} cells under {width} columns; a cell that holds the separator "
                f"{self.separator!r} must be in double quotes"
            )
        return [check_decoded(cell) for cell in record.cells[:width]]


class _Lines:
    """An iterator of lines that remembers those it gave, and can be given some back."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.taken: list[str] = []
        self.again: deque[str] = deque()

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self.again.popleft() if self.again else next(self._lines))
        return self.taken[-1]


def _starts(rule: str) -> tuple[int, ...]:
    """Where the columns start, if this is the rule under a header of fixed widths."""
    if not _RULE_OF_COLUMNS.fullmatch(rule):
        return ()
    return tuple(dashes.start() for dashes in re.finditer("-+", rule))


def _sliced(line: str, starts: tuple[int, ...]) -> list[str]:
    ends = [*starts[1:], None]
    return [line[start:end].strip() for start, end in zip(starts, ends, strict=True)]
