"""Text to tokens. Hyphens and clitics are split off; numbers, dates and dotted forms are not."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from s3cas.framework.codebook import WORDS, Coded, Tabulated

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
    begins: Sequence[int]
    ends: Sequence[int]
    """These two are views of arrays, which read single items as fast as a list does."""
    coded: Coded[str]
    """The words again, with their codes."""


def tokenize(text: str, decimal_comma: bool = False) -> Tokens:
    """Split a text into tokens. With `decimal_comma`, `1,5` is one number."""
    pieces = _pattern(decimal_comma).split(text)
    offsets = np.fromiter(map(len, pieces), np.intp, len(pieces)).cumsum()
    words = pieces[1::2]
    return Tokens(words, pieces[::2], offsets[:-1:2].data, offsets[1::2].data, WORDS(words))


def attach_periods(tokens: Tokens, periods: list[int]) -> Tokens:
    """Make the periods at these places part of the token before."""
    if not periods:
        return tokens
    book, codes, ends = tokens.coded.book, tokens.coded.codes.copy(), np.array(tokens.ends)
    words, kept = list(tokens.words), np.ones(len(codes), bool)
    for place in periods:
        words[place - 1] += "."
        codes[place - 1] = book[words[place - 1]]
        ends[place - 1] += 1
        kept[place] = False
    is_kept = [*kept.tolist(), True]
    words, gaps = list(compress(words, is_kept)), list(compress(tokens.gaps, is_kept))
    begins = np.asarray(tokens.begins)[kept]
    return Tokens(words, gaps, begins.data, ends[kept].data, Coded(book, codes[kept]))


def places_where(test: Tabulated[str], tokens: Tokens) -> list[int]:
    """The places of the words that pass a test."""
    return test(tokens.coded).nonzero()[0].tolist()


def has_line_break(gap: str) -> bool:
    return "\n" in gap or "\r" in gap or "\u2028" in gap or "\u2029" in gap or "\x85" in gap


@cache
def _pattern(decimal_comma: bool) -> re.Pattern[str]:
    digits = r"\d+" if decimal_comma else r"\d{3}(?!\d)"
    return re.compile(_TOKEN.replace("AFTER_COMMA", digits), re.VERBOSE)
