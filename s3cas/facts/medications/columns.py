"""A row of a pharmacy's table whose cells are wrapped, each within its column."""

import re
from bisect import bisect_right

from s3cas.facts.patterns import pattern

_CELL = pattern(r"\S+(?: \S+)*")
_NEW_ROW = pattern(r"\s*(?:$|[•*-]\s|\d+[.)]\s)")
_QUANTITY = pattern(r"\d+(?: [A-Za-z]+)?(?: \d+)?")
"""The cell for how many are dispensed, or for the refills."""


def unwrapped(text: str, column: int) -> tuple[str, list[int]] | None:
    """The row read cell by cell, with the offset in `text` of each of its characters.

    `text` begins at this column of the row's first line. None means that it is not such a row.
    """
    first, *others = text.split("\n")
    starts = [0, *(column + gap.end() for gap in re.finditer(r" {2,}(?=\S)", first))]
    cells: list[list[range]] = [[] for _ in starts]
    for cell in _CELL.finditer(first):
        cells[bisect_right(starts, column + cell.start()) - 1].append(range(*cell.span()))
    offset, aligned = len(first) + 1, False
    for line in others:
        if _NEW_ROW.match(line):
            break
        for cell in _CELL.finditer(line):
            aligned = aligned or cell.start() in starts[1:]
            place = bisect_right(starts, cell.start()) - 1
            cells[place].append(range(offset + cell.start(), offset + cell.end()))
        offset += len(line) + 1
    if not aligned:
        return None
    kept = [piece for pieces in cells[:2] for piece in pieces]
    later = (piece for pieces in cells[2:] for piece in pieces)
    kept += [piece for piece in later if not _QUANTITY.fullmatch(text, piece.start, piece.stop)]
    row = "".join(f"{text[piece.start : piece.stop]} " for piece in kept)
    return row, [each for piece in kept for each in (*piece, piece.stop)]
