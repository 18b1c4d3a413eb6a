"""A note's text as HTML, with elements around spans that may nest and overlap."""

import heapq
from collections import Counter
from collections.abc import Iterable
from html import escape
from typing import NamedTuple
from unicodedata import bidirectional

_MAX_DEPTH = 20
"""Browsers flatten elements that are nested very deeply. A span below this depth is left empty."""


class Wrap(NamedTuple):
    """A `span` element around some of the text. An empty one is a label at that place."""

    begin: int
    end: int
    attributes: str
    """As HTML, already escaped."""


def label(place: int, layer: str, text: str = "", term: int | None = None) -> Wrap:
    """A label that the style sheet draws, so that it is not copied or searched with the text.

    One that belongs to the term with a given number is hidden with that term.
    """
    owner = "" if term is None else f' data-term="{term}"'
    return Wrap(place, place, f'class="label {layer}" data-label="{escape(text)}"{owner}')


def marked(text: str, wraps: Iterable[Wrap]) -> str:
    """The escaped text with its wraps. One that crosses the end of another is cut in two there."""
    # At one place, labels come first and then the longer wraps.
    waiting = [(b, e > b, -e, number, rest) for number, (b, e, rest) in enumerate(wraps)]
    heapq.heapify(waiting)
    parts: list[str] = []
    open_ends: list[int] = []
    position = 0

    def advance(place: int) -> None:
        nonlocal position
        while open_ends and open_ends[-1] <= place:
            parts.append(f"{_as_html(text[position : open_ends[-1]])}</span>")
            position = open_ends.pop()
        parts.append(_as_html(text[position:place]))
        position = place

    while waiting:
        begin, _, negative_end, number, attributes = heapq.heappop(waiting)
        end = -negative_end if len(open_ends) < _MAX_DEPTH else begin
        advance(begin)
        if open_ends and end > open_ends[-1]:
            heapq.heappush(waiting, (open_ends[-1], True, negative_end, number, attributes))
            end = open_ends[-1]
        parts.append(f"<span {attributes}>")
        open_ends.append(end)
    advance(max([len(text), *open_ends]))
    return "".join(parts)


def direction(text: str) -> str:
    """`rtl` if most letters are written from right to left, or else `ltr`.

    A browser would go by the first letter, which may belong to a patient's name.
    """
    letters: Counter[str] = Counter()
    for character, count in Counter(text).items():
        letters[bidirectional(character)] += count
    return "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"


def _as_html(text: str) -> str:
    # A browser drops a raw carriage return, which would shift every later offset.
    return escape(text, quote=False).replace("\r", "&#13;")
