"""Joining the numbered rows into which a database has split a note."""

import re
from collections.abc import Collection, Sequence

from s3cas.framework.errors import S3casError
from s3cas.framework.formats.delimited import as_id, column_key, is_number

from .columns import Columns, counts_from_one

Row = dict[str, str]

_WIDEST_LINE = 200  # Nothing wraps prose at more columns than this.
_FIELD_WIDTHS = (255, 32_767, 65_535)
# Columns that describe a row and not its note. Any other that differs may be the patient's.
_OF_THE_ROW = re.compile(
    r"(?:note|text)?(?:row|line|seq|segment|chunk|part)(?:id|key|sid|no|nr|num|number)?"
    r"|id|index|unnamed0|column1|(?:\w*text|row|line|char)?(?:len|length|chars|count)"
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
        raise S3casError(f"two rows have the same '{column}'")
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
    if _were_cut(pieces):
        return "".join(pieces)
    parts = pieces[:1]
    for before, piece in zip(pieces, pieces[1:], strict=False):
        continues = before[-1:].isspace() or piece[:1] in ("\r", "\n")
        parts += [piece] if continues else ["\n", piece]
    return "".join(parts)


def _is_padded(pieces: list[str]) -> bool:
    """A field of fixed width fills each line up with spaces."""
    same = len(set(map(len, pieces))) == 1
    return same and len(pieces[0]) <= _WIDEST_LINE and pieces[-1].endswith("  ")


def _were_cut(pieces: list[str]) -> bool:
    """Whether every row but the last fills a field, and so may end within a word."""
    full = pieces[:-1]
    for sizes in (list(map(len, pieces)), [len(p.encode(errors="replace")) for p in pieces]):
        width = max(sizes)
        if set(sizes[:-1]) != {width}:
            continue
        if width > _WIDEST_LINE:
            return len(full) > 1 or width % 50 == 0 or width % 256 == 0 or width in _FIELD_WIDTHS
        # Wrapped lines can be equally long by chance, but not many, and they lack these signs.
        unwrapped = (
            any(piece[-1:].isspace() or "\n" in piece for piece in full)
            or any(re.match(r" \S|[,.;]\s", piece) for piece in pieces[1:])
            or not any(" " in piece for piece in full)
        )
        return width >= 60 and (len(full) >= 5 or (len(full) > 1 and unwrapped))
    return False
