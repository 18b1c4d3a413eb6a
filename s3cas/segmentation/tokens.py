"""Text to tokens. Hyphens and clitics are split off; numbers, dates and dotted forms are not."""

import re
from collections.abc import Container, Iterable
from functools import cache
from itertools import accumulate, chain, compress, count
from typing import Any, NamedTuple

_LETTER = r"[^\W\d_]"
_CLITIC = r"(?i:s|re|ve|ll|d|m)\b"
_TOKEN = rf"""(?=\S)(
      [A-Z]?[a-z]{{2,}}(?![\w'’:\u0300-\u036f\xad]) | [,;()] # most tokens, so they are tried first
    | (?:{_LETTER}|Ph|[A-Z][a-z](?=\.[a-z]\.))(?:\.{_LETTER}(?![\w'’-]))+\.?  # b.i.d.  St.p.
    | https?://[^\s<>"]*[\w/]
    | [A-Z]\d\d\.\d\d?\b                                   # C43.5
    | {_LETTER}[^\W_]*(?:[\u0300-\u036f\xad]+[^\W_]*|['’](?!{_CLITIC}){_LETTER}+)*
    | (?<![\w.])\.\d+
    | \d+(?:[.:/]\d+|,AFTER_COMMA)*(?:(?:st|nd|rd|th)\b)?  # 1,200  38.4  120/80  2nd
    | (?<=\w)['’]{_CLITIC}
    | \[\*\*[^\]\n]{{0,80}}\]                              # a de-identification placeholder
    | \.{{3,}} | -{{2,}} | _+ | ={{2,}} | \*{{2,}}
    | [^\s\u200b\ufeff]
    )"""
CLOSERS = frozenset(")]\"'”’“»«")


class Tokens(NamedTuple):
    """A text's tokens, as parallel lists. A token's index in them is called its place."""

    words: list[str]
    gaps: list[str]
    """The white space before each token, and one more after the last."""
    begins: list[int]
    ends: list[int]


def tokenize(text: str, decimal_comma: bool = False) -> Tokens:
    """Split a text into tokens. With `decimal_comma`, `1,5` is one number."""
    pieces = _pattern(decimal_comma).split(text)
    offsets = list(accumulate(map(len, pieces)))
    return Tokens(pieces[1::2], pieces[::2], offsets[:-1:2], offsets[1::2])


def attach_periods(tokens: Tokens, periods: list[int]) -> Tokens:
    """Make the periods at these places, in rising order, part of the token before."""
    if not periods:
        return tokens
    words, ends = list(tokens.words), list(tokens.ends)
    for place in periods:
        words[place - 1] += "."
        ends[place - 1] += 1
    bounds = list(zip([-1, *periods], [*periods, None], strict=True))

    def without(column: list[Any]) -> list[Any]:
        return list(chain.from_iterable(column[after + 1 : stop] for after, stop in bounds))

    return Tokens(without(words), without(tokens.gaps), without(tokens.begins), without(ends))


def places_of(wanted: Container[str], items: Iterable[str]) -> list[int]:
    """The places of the items that are among `wanted`. This is much faster than a Python loop."""
    return list(compress(count(), map(wanted.__contains__, items)))


def has_line_break(gap: str) -> bool:
    return "\n" in gap or "\r" in gap or "\u2028" in gap or "\u2029" in gap or "\x85" in gap


@cache
def _pattern(decimal_comma: bool) -> re.Pattern[str]:
    digits = r"\d+" if decimal_comma else r"\d{3}(?!\d)"
    return re.compile(_TOKEN.replace("AFTER_COMMA", digits), re.VERBOSE)
