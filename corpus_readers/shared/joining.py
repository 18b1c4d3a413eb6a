"""Joining the numbered rows into which a database has split a note."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise

from s3cas.framework.errors import S3casError
from s3cas.framework.formats.delimited import as_id, column_key, is_number
from s3cas.framework.formats.kinds import kind_of
from s3cas.framework.store import SHIPPED, open_model

from .columns import Columns, counts_from_one

Row = dict[str, str]

_WIDEST_LINE = 200  # Nothing wraps prose at more columns than this.
_NARROWEST_FIELD = 60
_FIELD_WIDTHS = (80, 255, 32_767, 65_535)  # Besides the round ones.
_TRIMMED = 4  # So many spaces may have been trimmed from a row that filled its field.
_WORD_LISTS = ("common-words", "common-words-de")
# Columns that describe a row and not its note. Any other that differs may be the patient's.
_OF_THE_ROW = re.compile(
    r"(?:note|text)?(?:row|line|seq|segment|chunk|part)(?:id|key|sid|no|nr|num|number)?"
    r"|id|index|unnamed0|column1|(?:\w*text|row|line|char|blob)?(?:len|length|chars|count)"
    r"|\w*(?:etl|updt|update|insert|load)\w*(?:date|time|dttm|at|cnt|batchid)"
)


def joined_row(rows: Sequence[Row], columns: Columns, may_differ: Collection[str]) -> Row:
    """One row with the note's whole text. It depends on these rows alone."""
    ordered = _in_order(rows, columns.line or "")
    allowed = {column_key(name) for name in may_differ}
    # Exports often fill the other columns on one of a note's rows only.
    filled: Row = {}
    for row in ordered:
        for name, value in row.items():
            if value.strip() and as_id(filled.setdefault(name, value)) != as_id(value):
                key = column_key(name)
                own = name in (columns.text, columns.line) or _OF_THE_ROW.fullmatch(key)
                if not own and key not in allowed:
                    raise S3casError(
                        f"its rows differ in '{name}', so they may not be one note; choose "
                        "another --id-column, or allow that with --row-column"
                    )
    return ordered[0] | filled | {columns.text: _text([row[columns.text] for row in ordered])}


def _in_order(rows: Sequence[Row], column: str) -> list[Row]:
    cells = [as_id(row.get(column, "")) for row in rows]
    if len(rows) == 1 and not is_number(cells[0]):
        return list(rows)
    if not all(map(is_number, cells)):
        raise S3casError(f"a value of '{column}' is missing or is not a whole number")
    numbered = dict(zip(map(int, cells), rows, strict=True))
    if len(numbered) < len(rows):
        raise S3casError(f"two rows have the same '{column}'; see --id-column")
    numbers = sorted(numbered)
    step = 10 if len(rows) > 1 and not any(number % 10 for number in numbers) else 1
    first = min(numbers[0], step) if counts_from_one(column) else numbers[0]
    for place, number in enumerate(numbers):
        if number != first + place * step:
            raise S3casError(f"its row with '{column}' {first + place * step} is missing")
    return [numbered[number] for number in numbers]


def _text(pieces: list[str]) -> str:
    """Rows are lines, unless they were cut at a field's width or a space shows that one goes on."""
    if len(pieces) == 1:
        return pieces[0]
    if _is_padded(pieces):
        return "\n".join(piece.rstrip(" ") for piece in pieces)
    joins = _joins_if_cut(pieces) or [
        "" if before[-1:].isspace() or after[:1] in ("\r", "\n") else "\n"
        for before, after in pairwise(pieces)
    ]
    return "".join(piece + join for piece, join in zip(pieces, [*joins, ""], strict=True))


def _is_padded(pieces: list[str]) -> bool:
    """A field of fixed width fills each line up with spaces."""
    same = len(set(map(len, pieces))) == 1
    return same and len(pieces[0]) <= _WIDEST_LINE and pieces[-1].endswith("  ")


def _joins_if_cut(pieces: list[str]) -> list[str] | None:
    """What goes between rows that were cut wherever a field ended, or None if they were not.

    Rows that were wrapped at words can fill the field by chance, and rows that were cut can lose
    the spaces at their ends. So the lengths only suggest a cut, and the words there decide.
    """
    width, full = _field(pieces)
    usual = width % 50 == 0 or width % 256 == 0 or width in _FIELD_WIDTHS
    if width < _NARROWEST_FIELD or not (usual or sum(full) > 1):
        return None
    pairs = list(pairwise(pieces))
    verdicts = [_splits_a_word(*pair) for pair in pairs]
    against = sum(is_full and each is False for each, is_full in zip(verdicts, full, strict=True))
    marked_up = kind_of(pieces[0]) is not None  # Its words say nothing.
    plainly = marked_up or ((usual or not against) and _cannot_be_wrapped(pieces, width))
    if all(full) and plainly:
        return [""] * len(pairs)
    likely = width > _WIDEST_LINE and 2 * sum(full) >= len(full)
    if verdicts.count(True) + likely <= against:
        return None
    return [
        "" if verdict or (verdict is None and is_full) else " "
        for verdict, is_full in zip(verdicts, full, strict=True)
    ]


def _field(pieces: list[str]) -> tuple[int, list[bool]]:
    """The width, in characters or bytes, that all rows but the last nearly fill, and which do."""
    found: list[tuple[int, list[bool]]] = [(0, [])]
    for sizes in (list(map(len, pieces)), [len(p.encode(errors="replace")) for p in pieces]):
        width = max(sizes)
        if min(sizes[:-1]) >= width - _TRIMMED:
            found.append((width, [size == width for size in sizes[:-1]]))
    return max(found, key=lambda each: (sum(each[1]), each[0] % 5 == 0))


def _cannot_be_wrapped(pieces: list[str], width: int) -> bool:
    """Of rows that all fill their field: whether that is plainly no chance."""
    if len(pieces) > 5 or " " not in pieces[0]:
        return True
    if len(pieces) == 2 and width <= _WIDEST_LINE:
        return False
    return any(
        before[-1:].isspace() or re.match(r"\s\S|[,.;]\s", after)
        for before, after in pairwise(pieces)
    )


def _splits_a_word(before: str, after: str) -> bool | None:
    """Whether a word runs across the join, as far as the common words of the language tell."""
    left, right = re.search(r"[^\W\d_]{,40}\Z", before[-40:]), re.match(r"[^\W\d_]{,40}", after)
    start, end = (found[0].lower() if found else "" for found in (left, right))
    words = _common_words()
    if start and end:
        whole, parts = start + end in words, start in words and end in words
        return None if whole == parts else whole
    after_punctuation = end and re.search(r"\w\w[.,;:]\Z", before[-3:])
    before_number = len(start) > 1 and start in words and after[:1].isdigit()
    return False if after_punctuation or before_number else None


@cache
def _common_words() -> frozenset[str]:
    lists = (open_model(SHIPPED / name, "word list", 1) for name in _WORD_LISTS)
    return frozenset(word.lower() for each in lists for word in each.lines("words"))
