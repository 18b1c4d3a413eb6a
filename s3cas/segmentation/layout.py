"""Boundaries that no period marks: headings, lists and tables, as against wrapped lines."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count

from s3cas.framework.codebook import Tabulated, tabulated
from s3cas.segmentation.lexicon import Lexicon
from s3cas.segmentation.tokens import Tokens, has_line_break, places_where

WRAP, LINE, PARAGRAPH = "wrap", "line", "paragraph"
"""Kinds of line break: one that merely wraps a sentence, one that ends a line which stands
alone, and one that is a boundary beyond doubt, such as a blank line or a bullet."""

_BULLET = re.compile(
    r"[-–—+](?![\d.,]+\s)(?!/-)|[•·▪■●○◦‣➢→\uf0b7\uf0a7]"
    r"|\*(?!\*[A-Z]+[\[\s])|[>#](?! ?\d+\s)|o[ \t]+[A-Z]"
    r"|\(?(?:\d\d?|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4})\.?\)|\[[ xX]?\]|[☐☑☒]|_{4}|=="
)
_LABEL = re.compile(r"[^\W\d_][\w/&'().-]*(?: [\w/&'()-]+){0,5} ?:(?!\d\d|//)")
_BLANK_LINE = re.compile(r"\u2029|(?:\r\n|\r(?!\n)|\n)[^\r\n]*[\r\n]")
_is_inline_mark: Tabulated[str] = tabulated(bool)(frozenset(":•▪■●◦‣").__contains__)
_UNFINISHED = frozenset([",", "-", "/", "(", "&", "+", "="])
_FULL_LINE, _NARROWEST, _WIDEST = 55, 30, 135
LONGEST_LABEL, _LABEL_WORDS = 60, 4


def is_label(text: str, begin: int) -> bool:
    """Whether a few words and a colon, such as `Blood pressure:`, start at this offset."""
    end = begin + LONGEST_LABEL
    return text.find(":", begin, end) > 0 and bool(_LABEL.match(text, begin, end))


def line_breaks(text: str, tokens: Tokens, lexicon: Lexicon) -> dict[int, str]:
    """The kind of each line break, by the place of the token after it."""
    words, gaps = tokens.words, tokens.gaps
    breaks = set(filter(has_line_break, set(gaps)))
    after_breaks = compress(count(), map(breaks.__contains__, gaps))
    firsts = [place for place in after_breaks if 0 < place < len(words)]
    if not firsts:
        return {}
    bounds = list(zip([0, *firsts], [*firsts, len(words)], strict=True))
    lines = [text[tokens.begins[first] : tokens.ends[stop - 1]] for first, stop in bounds]
    width = _wrap_width(lines, lexicon)
    blank = set(filter(_BLANK_LINE.search, breaks))
    kinds: dict[int, str] = {}
    listing = False
    for (start, place), line, following in zip(bounds, lines, lines[1:], strict=False):
        last, first = words[place - 1], words[place]
        if gaps[place] in blank or _BULLET.match(following):
            kinds[place], listing = PARAGRAPH, last == ":"
            continue
        # The line is full if the next word would not have fitted on it.
        full = len(line) + len(first) >= width
        linked = len(last) > 1 and last.lower() in lexicon.links and not last.istitle()
        unfinished = linked or (last in _UNFINISHED and (last != "+" or bool(gaps[place - 1])))
        may_open = not linked and (first[0].isupper() or not (full or unfinished))
        if last == ":" or (may_open and is_label(following, 0)):
            ends = True
        elif unfinished:
            ends = False
        elif _is_row(line, following) or not any(map(str.isalnum, line)):
            ends = True
        elif full:
            ends = _opens_sentence(first, lexicon) or (len(line) > _WIDEST and first[0].isupper())
        elif first[0].islower():
            # Items in small letters are short, and are no clauses.
            alone = kinds.get(start) != WRAP and (listing or line[0].islower())
            bare = following[-1] != "." and lexicon.links.isdisjoint(words[start:place])
            ends = (alone and bare and last != "no") or (line.isupper() and len(line) > 3)
        else:
            ends = not (first[0].isdigit() and last.islower() and _runs_on(following, listing))
        kinds[place] = LINE if ends else WRAP
        listing = last == ":" or (listing and ends and last != ".")
    return kinds


def inline_starts(tokens: Tokens, starts: Sequence[int], lexicon: Lexicon) -> Iterator[int]:
    """Where a label or bullet opens a segment in mid-line, given the starts known so far."""
    words, gaps = tokens.words, tokens.gaps
    marks = places_where(_is_inline_mark, tokens)
    yield from (place for place in marks if words[place] != ":")
    colons = [place for place in marks if words[place] == ":"]
    for earlier, colon in zip([-1, *colons], colons, strict=False):
        start = starts[bisect_right(starts, colon) - 1]
        floor = max(start, earlier + 1)
        if colon - floor < 2 or not words[colon - 1][0].isupper():
            continue
        # Go back over the label's words, which are in capitals or in title case.
        first, shouted = colon - 1, words[colon - 1].isupper()
        while first > max(floor, colon - _LABEL_WORDS) and gaps[first] == " ":
            before = words[first - 1]
            if not (before.isupper() if shouted else before.istitle() or before == "of"):
                break
            first -= 1
        if first == floor:  # All capitals since the last colon: "Name: Ann Lee Age: 61"
            first = colon - 1 if earlier >= start and not shouted else start
        before = words[first - 1]
        if first == start or not gaps[first] or not (before[-1].isalnum() or before in "%)"):
            continue
        in_form = earlier >= start and not (lexicon.capital_nouns and before.isalpha())
        free = before.lower() not in lexicon.links and words[first] != "of"
        if free and first - start > 1 and (in_form or gaps[first] != " "):
            yield first


def _wrap_width(lines: Sequence[str], lexicon: Lexicon) -> int:
    """How long a line must be, with the next word, to have been wrapped."""
    longest = max(map(len, lines))
    # A narrow margin shows in lines that reach it and go on in small letters or, in a note in
    # capitals, that break after a word such as "OF".
    wrapped = sum(
        len(line) > 0.75 * longest
        and line[-1].isalpha()
        and (following[0].islower() or (line.isupper() and _ends_in_link(line, lexicon)))
        for line, following in zip(lines, lines[1:], strict=False)
    )
    if longest > _WIDEST or longest < _NARROWEST or wrapped < 2:
        return _FULL_LINE + 5
    return int(0.85 * longest)


def _ends_in_link(line: str, lexicon: Lexicon) -> bool:
    """Whether the line ends in a word such as `of` or `and`, which cannot end a sentence."""
    last = line.rpartition(" ")[2]
    return len(last) > 1 and last.lower() in lexicon.links


def _is_row(line: str, following: str) -> bool:
    """Whether the line is a row of a table.

    Justified text has wide gaps too, so a long line with one counts only if the next has one.
    """
    if "\t" in line or "|" in line:
        return True
    return "   " in line and ("   " in following or len(line) < _FULL_LINE)


def _opens_sentence(word: str, lexicon: Lexicon) -> bool:
    """Whether the word has a capital that it would have only at the start of a sentence."""
    small = word.lower()
    return (
        word.istitle()
        and len(word) > 1
        and (small in lexicon.closed or small in lexicon.lower_case)
    )


def _runs_on(line: str, listing: bool) -> bool:
    """Whether a line that begins with a number reads as the rest of a sentence."""
    rest = line[:80].split()[1:2]
    return not listing and line[-1] == "." and all(map(str.islower, rest))
