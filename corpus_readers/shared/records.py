"""Finding where the rows of a carelessly written export really start and end.

Database tools often write notes with no quoting. A line break in a note then looks like a new row,
and a quotation mark like the start of a cell that runs on into other patients' rows. Both are told
by the row's key, which is its id or else its first cell: a real row's is like the first row's.
"""

import re
from collections.abc import Iterator, Sequence

from s3cas.framework.files import MAX_LINE
from s3cas.framework.formats.delimited import SELDOM_QUOTED, Record, Table, as_id

from .columns import Columns, is_summary

_MISSING = ("", "NULL", "\\N", "NA")


class Records:
    """The rows of an export, each with all of its own text and none of another's."""

    def __init__(self, table: Table, names: Sequence[str], columns: Columns) -> None:
        self.table, self.width = table, len(names)
        self.text = names.index(columns.text)
        self.id = names.index(columns.id) if columns.id else None
        # Separators within the text shift what follows, so a later key counts from the end.
        if self.id is not None and self.id < self.text:
            self.key = self.id
        else:
            self.key = 0 if self.text else (self.id or 1) - self.width
        self.first: list[str] = []
        """The cells of the first row that has a key."""
        self.mended = False

    def __iter__(self) -> Iterator[Record]:
        row: list[Record] = []  # A record, and the stray ones that follow it.
        between: list[Record] = []
        size = 0
        for record in self.table.records(overrun=self._overrun):
            size += sum(map(len, record.lines))
            if self.table.is_filler(record) or self._is_summary(row, record):
                between += [record] * (size < MAX_LINE)
                continue
            if row and self._continues(row, record):
                if size > MAX_LINE:  # The row will fail, so its middle need not be kept.
                    del row[1:]
                row += [*between, record]
            else:
                if row:
                    yield self._whole(row + self._last_lines(row, between), size > MAX_LINE)
                row, size = [record], 0
            if not self.first and self._key(record.cells):
                self.first = record.cells
            between = []
        if row:
            # Unless other notes have line breaks too, the last lines may as well be a footer.
            footer = len(row[0].cells) >= self.width and not self.mended
            yield self._whole(row, size > MAX_LINE, footer)

    def _is_summary(self, row: list[Record], record: Record) -> bool:
        """Whether a record is a total or footer, and not the end of a row that lacks cells."""
        if record.problem or not is_summary(record.cells):
            return False
        ends = row if len(row) < 3 else [row[0], row[-1]]  # The lines between have one cell.
        return not row or 1 + sum(len(each.cells) - 1 for each in ends) >= self.width

    def _last_lines(self, row: list[Record], skipped: list[Record]) -> list[Record]:
        """The skipped lines that belong to the row after all.

        Where more rows follow, a lone `Total: 15` was the end of a note and not a footer.
        """
        filled = [each for each in skipped if not self.table.is_filler(each)]
        if filled and len(filled[-1].cells) == 1 and self._continues(row, filled[-1]):
            return skipped[: skipped.index(filled[-1]) + 1]
        return []

    def _key(self, cells: list[str]) -> str:
        """The cell by which a row is known, or '' if these cells have none."""
        present = self.width > 1 and len(cells) > (self.key if self.key >= 0 else -self.key)
        key = as_id(cells[self.key].strip().strip('"')) if present else ""
        return "" if key in _MISSING else key

    def _continues(self, before: list[Record], record: Record) -> bool:
        """Whether a record is only a further line of the text of the row before it."""
        row, cells = before[0], record.cells
        complete, full = len(row.cells) >= self.width, len(cells) >= self.width
        if self.width == 1 or (complete and not row.problem and self._is_quoted(row)):
            return False
        if self._goes_on(before[-1]) and full and not self._key(cells):
            return True
        if self.key < 0:
            return not self._ends_a_row(before[-1], alone=len(before) == 1)
        if full and not record.problem and self._is_quoted(record):
            return False
        if len(cells) <= self.text:
            return True
        key, first = self._key(cells), self._key(self.first)
        if _is_like(key, first):
            return self._splits_a_number(cells) or not self._starts_a_row(cells, self.first)
        if not complete and not full:
            return True
        is_id = self.key == self.id
        if not key:  # A row without an id, or an indented line.
            spills = len(before) > 1 or self.mended or not complete or len(cells) > self.width
            return spills or (is_id and bool(self.table.starts))
        if " " in key and " " not in first:
            wordy = key.count(" ") > 1 or self._reads_as_prose(cells)
            return is_id or (wordy and _has_digit(first))
        odd = not _has_digit(key) or self._reads_as_prose(cells) or len(before) > 1
        return is_id and _has_digit(first) and odd

    def _goes_on(self, record: Record) -> bool:
        """Whether a record's text ends in the `+` with which psql marks a line break in a cell."""
        text = "".join(record.cells[self.text : self.text + 1])
        return self.table.separator == "|" and self.table.spaced and text.endswith("+")

    def _starts_a_row(self, cells: list[str], first: list[str]) -> bool:
        """Whether the cells up to the key are no prose, as those of `seen in, 2002, for` are."""
        for cell, usual in list(zip(cells, first, strict=False))[: self.key + 1]:
            wordier = cell.strip().count(" ") > 1 and " " not in usual.strip() and _has_digit(usual)
            if wordier or (cell[:1] == " " != usual[:1] and self.table.separator in ",;"):
                return False
        return True

    def _ends_a_row(self, record: Record, alone: bool) -> bool:
        """Whether a record has the key that follows the text, in a table with the text first."""
        if alone and len(record.cells) >= self.width:
            return True
        key = as_id("".join(record.cells[self.width + self.key :][:1])) if alone else ""
        key = key or self._key(record.cells)
        return _is_like(key, self._key(self.first) or key)

    def _is_quoted(self, record: Record) -> bool:
        """Whether the record's text was in quotation marks, and so has all its lines."""
        text = "".join(record.cells[self.text : self.text + 1]).replace('"', '""')
        return not self.table.starts and f'"{text}"' in "".join(record.lines)

    def _reads_as_prose(self, cells: list[str]) -> bool:
        """Whether a space follows the key's comma, as in `120/80, stable`. A row has none."""
        following = "".join(cells[self.key + 1 : self.key + 2]) if self.key >= 0 else ""
        return self.table.separator in ",;" and not self.table.spaced and following[:1] == " "

    def _splits_a_number(self, cells: list[str]) -> bool:
        """Whether the separator after the id is only the comma in a number, as in `1,000 mg`."""
        adjacent = self.table.separator == "," and self.text == self.key + 1
        return adjacent and bool(re.match(r"\d{1,3},\d{2}0 ?[a-zµI]", ",".join(cells[self.key :])))

    def _whole(self, row: list[Record], too_long: bool, footer: bool = False) -> Record:
        """Join a row and its stray lines into one record, which has a problem if that is unsure."""
        first, last = row[0], row[-1]
        if len(row) == 1:
            return first
        lines = [line for record in row for line in record.lines]
        if all(map(self._goes_on, row[:-1])) and len(last.cells) == self.width and not too_long:
            texts = [record.cells[self.text][:-1].rstrip() for record in row[:-1]]
            cells = first.cells.copy()
            cells[self.text] = "\n".join([*texts, last.cells[self.text]])
            return Record(first.line, lines, cells)
        cells = self.table.split("".join(lines))
        broken = [place for place, cell in enumerate(cells) if "\n" in cell or "\r" in cell]
        # The cells after the text show where it ends. So does a separator that prose lacks.
        ends = self.text < self.width - 1 or self.table.separator in SELDOM_QUOTED
        certain = ends and self.key >= 0 and not (too_long or footer) and not self.table.starts
        if certain and len(cells) == self.width and broken == [self.text]:
            short = len(first.cells) < self.width
            whole = self.table.unquoted(Record(first.line, lines, cells, first.problem))
            if not whole.problem and (_has_digit(self._key(self.first)) or not short):
                self.mended = True
                return whole
        problem = (
            f"its text seems to run on to line {last.line + len(last.lines) - 1}; a cell that "
            "holds a line break must be in double quotes"
            + ", and a footer must be deleted"
            * footer
        )
        return first._replace(problem=first.problem or problem)

    def _overrun(self, record: Record) -> tuple[Record, int]:
        """Stop a quotation mark in one note from swallowing the rows after it."""
        lines, table = record.lines, self.table
        first = self.first or table.split(lines[0])
        if not record.problem and not self._is_row(lines[-1], first):
            return record, len(lines)  # As nearly every note of a well-formed export does.
        is_row = [self._is_row(line, first) for line in lines]
        if record.problem:
            length = next((place for place in range(1, len(lines)) if is_row[place]), len(lines))
            record = table.broken(record.line, lines[:length], "a quotation is not closed")
            return table.unquoted(record) if length == 1 < len(lines) else record, length
        if (self.key < 0 and not is_row[0]) or '""' in "".join(lines):
            return record, len(lines)
        all_rows = all(row or not line.strip() for row, line in zip(is_row, lines, strict=True))
        if all_rows and self._is_no_list(lines):
            return table.unquoted(table.broken(record.line, lines[:1], "it is not closed")), 1
        return table.broken(record.line, lines, "the cell seems to hold other rows"), len(lines)

    def _is_row(self, line: str, first: list[str]) -> bool:
        """Whether a line would by itself pass for a row."""
        cells = self.table.split(line)
        if len(cells) < self.width or not _is_like(self._key(cells), self._key(first)):
            return False
        # The commas of `2,5 mg` and `1,5, then` are followed by what seldom starts a note.
        unlike_a_note = r"\d" if self.table.spaced else r"[\d ]"
        after_comma = self.table.separator == "," and self.text > 0
        if after_comma and re.match(unlike_a_note, cells[self.text]):
            return False
        leading = zip(cells[: self.text], first, strict=False)
        numbers = all(
            cell.isdecimal() or cell in _MISSING for cell, usual in leading if usual.isdecimal()
        )
        return numbers and not self._reads_as_prose(cells)

    def _is_no_list(self, lines: list[str]) -> bool:
        """Whether lines that look like rows cannot be a numbered list within one note.

        Under two columns such a list looks like rows, but its numbers start again from 1.
        """
        keys = [self._key(self.table.split(line)) for line in lines if line.strip()]
        order = [(len(key), key) for key in keys]
        return self.width > 2 or order == sorted(set(order))


def _has_digit(key: str) -> bool:
    return any(map(str.isdigit, key))


def _is_like(key: str, other: str) -> bool:
    """Whether two keys have one form, as `n7` and `n12` have, or two UUIDs."""
    if not key or len(key) > 100:
        return False
    if _has_digit(key) and _has_digit(other):
        return _form(key) == _form(other) or (len(key) == len(other) > 7 and " " not in key)
    return len(key) == len(other) == 1 and key.isalpha() and other.isalpha()


def _form(key: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", key))
