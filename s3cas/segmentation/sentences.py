"""Tokens to sentences, by punctuation and layout."""

import re

from s3cas.segmentation.periods import LIST_NUMBER, ends_sentence, has_line_break
from s3cas.segmentation.tokens import Tokens
from s3cas.vocabulary.words import FUNCTION_WORDS

_CLOSERS = frozenset(")]\"'”’")
_BULLET = re.compile(
    rf"[-–—*•·▪●○◦‣>#+](?![\d.]+\s)|\(?(?:{LIST_NUMBER.pattern})(?:\)|\.(?!\d|\w\.)(?! [a-z]{{3}}))"
    r"|\d\d?\.(?!\d)|\[[ xX]?\]|[_=]{2}"
)
_LABEL = re.compile(r"[^\W\d_][\w/&'()-]*(?: [\w/&'()-]+){0,5} ?:(?!\d\d)")
_BLANK_LINE = re.compile(r"\u2029|(?:\r\n|\r(?!\n)|\n)[^\r\n]*[\r\n]")
_TABLE_ROW = re.compile(r"\S(?:\t| {3,}| ?\| ?)\S")
# Words on which a line can end only because it was wrapped.
_LINKS = FUNCTION_WORDS - {
    "no",
    "none",
    "all",
    "it",
    "her",
    "him",
    "them",
    "off",
    "up",
    "out",
    "am",
}
_FULL_LINE = 55
"""A line this long may have been wrapped."""


def sentence_starts(text: str, tokens: Tokens) -> list[int]:
    """The place of each sentence's first token."""
    words, gaps = tokens.words, tokens.gaps
    if not words:
        return []
    # A boundary can lie only after closing punctuation or in unusual white space.
    places = [
        place
        for place, (before, gap) in enumerate(zip(words, gaps[1:-1], strict=False), 1)
        if before[-1] in ".!?" or (gap and gap != " ")
    ]
    starts, line_start = [0], 0
    for place in places:
        if place <= starts[-1]:
            line_start = place if has_line_break(gaps[place]) else line_start
            continue
        ended = words[place - 1][-1] in ".!?" and ends_sentence(tokens, place - 1, starts[-1])
        if has_line_break(gaps[place]) or "\u2029" in gaps[place]:
            ended = ended or _breaks_line(text, tokens, line_start, place)
            line_start = place
        while ended and place < len(words) and not gaps[place] and words[place] in _CLOSERS:
            place += 1
        if ended and place < len(words) and not (words[place] in ",;" and not gaps[place]):
            starts.append(place)
    return starts


def _breaks_line(text: str, tokens: Tokens, line_start: int, place: int) -> bool:
    """Whether the line break before `place` ends a segment, as opposed to wrapping a sentence."""
    begin, last, first = tokens.begins[place], tokens.words[place - 1], tokens.words[place]
    line = text[tokens.begins[line_start] : tokens.ends[place - 1]]
    if _BLANK_LINE.search(tokens.gaps[place]) or _BULLET.match(text, begin):
        return True
    unfinished = last in (",", "-", "/", "(", "&") or (len(last) > 1 and last.lower() in _LINKS)
    label = _LABEL.match(text, begin, begin + 80)
    if last == ":" or (label and (first[0].isupper() or len(line) < _FULL_LINE and not unfinished)):
        return True
    if unfinished:
        return False
    if _TABLE_ROW.search(line) or not any(map(str.isalnum, line)):
        return True
    if len(line) >= _FULL_LINE:
        # After a full line, a capital says little unless the word is one that opens sentences.
        return first.istitle() and (len(line) > 2 * _FULL_LINE or first.lower() in FUNCTION_WORDS)
    return not first[0].islower() or (line.isupper() and len(line) > 3)
