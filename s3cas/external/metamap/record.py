"""What MetaMap says about one text, whichever format it was written in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from s3cas.framework.annotations.spans import Span
from s3cas.framework.documents import check_length
from s3cas.framework.errors import S3casError

_PLACEHOLDER = re.compile(r"0*|USER")
_ID_ENDING = re.compile(r"\.te?xt?$", re.IGNORECASE)


class Match(NamedTuple):
    """One concept that MetaMap found for one span, which becomes a Candidate."""

    spans: Sequence[Span]
    cui: str
    name: str | None
    types: Sequence[str]
    sources: Sequence[str] = ()
    matched: str | None = None
    """The name of the concept that matched."""
    score: int | None = None
    negated: bool | None = None
    cue: str | None = None
    words: str = ""
    """In output without utterances, the words that matched. The offsets are checked by them."""


@dataclass
class Record:
    """What MetaMap found in one text."""

    id: str = ""
    """Empty if MetaMap was given none."""
    line: int = 1
    text: str = ""
    """Rebuilt from the offsets, with spaces wherever the output is silent."""
    complete: bool = True
    """Whether the output has utterances. If not, the text holds only the words that matched."""
    sentences: list[Span] = field(default_factory=list)
    phrases: list[Span] = field(default_factory=list)
    tags: list[tuple[int, str | None, str | None]] = field(default_factory=list)
    """Where a word begins, its syntax type and its lexical category."""
    matches: list[Match] = field(default_factory=list)
    abbreviations: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    """Why it could not be read. The records around it still can."""


def own_id(given: str | None) -> str:
    """The note's id within a record's, if it has one.

    MetaMap writes `00000000` where it has no id, and MetaMapLite adds `.tx` or `.txt`.
    """
    name = _ID_ENDING.sub("", (given or "").strip())
    return "" if _PLACEHOLDER.fullmatch(name) else name


def span(start: str | int, length: str | int) -> Span:
    """The span at a start and of a length as MetaMap writes them."""
    begin = int(start)
    end = begin + int(length)
    if not 0 <= begin <= end:
        raise S3casError(f"offset {begin} with length {end - begin} is not a span")
    check_length(end)
    return begin, end


def scattered_text(pieces: Sequence[tuple[Span, str]]) -> str:
    """A text of spaces with each piece in its span. Underscores stand for one that does not fit."""
    characters = [" "] * max((end for (_, end), _ in pieces), default=0)
    for (begin, end), words in sorted(pieces, key=lambda p: len(p[1]) == p[0][1] - p[0][0]):
        characters[begin:end] = words if len(words) == end - begin else "_" * (end - begin)
    return "".join(characters)
