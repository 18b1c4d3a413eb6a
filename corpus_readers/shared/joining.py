"""Joining the numbered rows into which a database has split a note."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, product

from s3cas.framework.errors import S3casError
from s3cas.framework.formats.delimited import as_id, column_key, is_number
from s3cas.framework.formats.kinds import kind_of

from .columns import Columns, counts_from_one
from .cuts import odds_of_space, splits_a_word, words_within

Row = dict[str, str]
_Joins = tuple[str, "_Joins"] | None

_WIDEST_LINE = 200  # Nothing wraps prose at more columns than this.
_NARROWEST_FIELD = 60
_FIELD_WIDTHS = (80, 255, 32_767, 65_535)  # Besides the round ones.
_TRIMMED = 4  # So many spaces may have been trimmed from a row that filled its field.
# The costs of a reading of trimmed rows, where going against a sure sign at one join costs 1.
_WRONG_LENGTH, _TWO_SPACES, _LOST_START = 10, 0.4, 0.05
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
    """The rows in the order of their numbers. A missing or repeated number is refused."""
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
    """Join the texts of a note's rows.

    Each row is a line, unless the rows were cut at a field's width or a space shows that one goes
    on.
    """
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
    """Whether the rows are lines that a field of fixed width has filled up with spaces."""
    same = len(set(map(len, pieces))) == 1
    return same and len(pieces[0]) <= _WIDEST_LINE and pieces[-1].endswith("  ")


def _joins_if_cut(pieces: list[str]) -> list[str] | None:
    """What goes between rows that were cut wherever a field ended, or None if they were not.

    Rows that were wrapped at words can fill the field by chance, and rows that were cut can lose
    the spaces at their ends. So the lengths only suggest a cut, and the words there decide.
    """
    width, lacking = _field(pieces)
    full = [not missing for missing in lacking]
    usual = width % 50 == 0 or width % 256 == 0 or width in _FIELD_WIDTHS
    if width < _NARROWEST_FIELD or not (usual or sum(full) > 1):
        return None
    pairs = list(pairwise(pieces))
    own_words = words_within(pieces)
    verdicts = [splits_a_word(*pair, own_words) for pair in pairs]
    # Where two full rows meet no space was trimmed, so two words there speak against a cut.
    tight = [before and after for before, after in pairwise([*full, len(pieces) == 2])]
    against = sum(
        is_tight and each is False for each, is_tight in zip(verdicts, tight, strict=True)
    )
    marked_up = kind_of(pieces[0]) is not None  # Its words say nothing.
    plainly = marked_up or ((usual or not against) and _cannot_be_wrapped(pieces, width))
    if all(full) and plainly and (marked_up or _has_white_edges(pieces)):
        return [""] * len(pairs)
    if verdicts.count(False) > 3 * verdicts.count(True) + verdicts.count(None) and not plainly:
        return None  # Most cuts fall within a word.
    likely = width > _WIDEST_LINE and 2 * sum(full) >= len(full)
    if verdicts.count(True) + likely <= against and not (all(full) and plainly):
        return None
    odds = [odds_of_space(*pair, own_words) for pair in pairs]
    return _trimmed_spaces(pieces, lacking, odds)


def _trimmed_spaces(pieces: list[str], lacking: list[int], odds: list[float]) -> list[str]:
    """The space or nothing at each join of rows that were cut and then trimmed.

    A row that is `lacking` some of its field's width lost a space at its end or at its start.
    Of the readings that fit all the lengths, the one that best fits the `odds` of a space wins.
    """
    starts_kept = any(piece[:1] == " " for piece in pieces[1:])
    # By whether the next row lost a space at its start: the lowest cost so far, and its joins.
    # These are a linked list, so that no step copies the earlier ones.
    best: dict[bool, tuple[float, _Joins]] = {False: (0.0, None)}
    for missing, for_space in zip(lacking, odds, strict=True):
        readings: dict[bool, tuple[float, _Joins]] = {}
        for lost_start, lost_end, next_lost_start in product(best, (False, True), (False, True)):
            lost, is_space = lost_start + lost_end, lost_end or next_lost_start
            cost, earlier = best[lost_start]
            cost += _WRONG_LENGTH * (lost > missing or (missing > 0 and not lost))
            cost -= for_space * is_space
            cost += next_lost_start * (_WRONG_LENGTH if starts_kept else _LOST_START)
            cost += _TWO_SPACES * (lost_end and next_lost_start)
            if next_lost_start not in readings or cost < readings[next_lost_start][0]:
                readings[next_lost_start] = cost, (" " * is_space, earlier)
        best = readings
    joins, link = [], min(best.values(), key=lambda reading: reading[0])[1]
    while link:
        join, link = link
        joins.append(join)
    return joins[::-1]


def _field(pieces: list[str]) -> tuple[int, list[int]]:
    """The width in characters or bytes that the rows nearly fill, and what each lacks of it."""
    found: list[tuple[int, list[int]]] = [(0, [])]
    for sizes in (list(map(len, pieces)), [len(p.encode(errors="replace")) for p in pieces]):
        width = max(sizes)
        if min(sizes[:-1]) >= width - _TRIMMED:
            found.append((width, [width - size for size in sizes[:-1]]))
    return max(found, key=lambda each: (each[1].count(0), each[0] % 5 == 0))


def _has_white_edges(pieces: list[str]) -> bool:
    """Whether the rows were plainly not trimmed, or have no spaces to lose."""
    return " " not in pieces[0] or any(piece[:1].isspace() for piece in pieces[1:])


def _cannot_be_wrapped(pieces: list[str], width: int) -> bool:
    """Whether rows that all fill their field were plainly cut, and not wrapped at words."""
    if len(pieces) > 5 or " " not in pieces[0]:
        return True
    if len(pieces) == 2 and width <= _WIDEST_LINE:
        return False
    return any(
        before[-1:].isspace() or re.match(r"\s\S|[,.;]\s", after)
        for before, after in pairwise(pieces)
    )
