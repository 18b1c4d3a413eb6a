"""Units: the stretches of text that a cue can reach within, and that the model reads at a time.

They are the sentences, joined where a line only wrapped, and divided at headings and at the items
of a form or a medication list.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from s3cas.assertion.lists import BULLET, FULL_LINE, LABEL, WIDEST_LINE
from s3cas.assertion.notes import JoinedNotes
from s3cas.framework.store import Array

_SENTENCE_GAP = re.compile(r"(?:(?<=[.!?])\s+(?=[^\sa-z])|\n(?=[^a-z]))")
_DOSED_LINE = re.compile(
    r"\d[^\n]{0,80}(?<![,/ ])(?<!\b(?:or|of|on|to))(?<!\b(?:and|nor|for))"
    r"(?<!with|from) *\r?\n[ \t]*$"
)
_UNFINISHED = re.compile(
    r"(?:[,/(&+-]|\b(?:and|n?or|of|for|with(?:out)?|to|no|not|any|denies|in|on|an?|the|und|oder))$"
)
_FILLED = 0.9
"""A line counts as full at this share of the longest one."""
_NARROWEST = 30
"""Characters. No text is wrapped at a narrower margin."""
_CLOSES = np.isin(np.arange(128), list(b".:?!"))


def rough_sentences(text: str) -> tuple[Sequence[int], Sequence[int]]:
    """The begins and ends of sentences, for a document that has none of its own."""
    gaps = [found.span() for found in _SENTENCE_GAP.finditer(text)]
    return [0, *(end for _, end in gaps)], [*(begin for begin, _ in gaps), len(text)]


class Units:
    """The units of a batch, and where its mentions lie among their words."""

    def __init__(self, batch: JoinedNotes, cuts: Iterable[int]) -> None:
        """`cuts` are offsets that divide a sentence."""
        words, begins, ends = batch.words, batch.sentence_begins, batch.sentence_ends
        wrapped = _wrapped(batch)
        offsets = [np.delete(begins, wrapped), np.delete(ends, wrapped - 1)]
        offsets.append(np.array([*cuts, *_jotted_lines(batch), *batch.starts, *batch.note_ends]))
        is_bound = np.zeros(len(words.begins) + 1, bool)
        is_bound[words.begins.searchsorted(np.concatenate(offsets))] = True
        self.bounds = np.flatnonzero(is_bound)
        """The place of each unit's first word, and then the number of words."""
        self.of_word = is_bound[:-1].cumsum() - 1
        self.firsts = words.ends.searchsorted(batch.begins, "right")
        """The place of each mention's first word."""
        self.of_mention = self.of_word[self.firsts]
        stops = np.minimum(words.begins.searchsorted(batch.ends), self.bounds[self.of_mention + 1])
        self.stops = np.maximum(stops, self.firsts + 1)
        """The place after each mention's last word in its unit."""
        self.mention_bounds = self.firsts.searchsorted(self.bounds)
        """The number of each unit's first mention, and then the number of mentions."""

    def __len__(self) -> int:
        return len(self.bounds) - 1


def _wrapped(batch: JoinedNotes) -> Array:
    """The sentences, by number, that only go on with the one before."""
    begins, ends = batch.sentence_begins[1:], batch.sentence_ends[:-1]
    is_open = ~_CLOSES.take(batch.words.codes[ends - 1], mode="clip")
    numbers = np.flatnonzero(is_open)
    lines = batch.line_of(ends[numbers])
    follows = batch.line_of(begins[numbers]) == lines + 1
    numbers, line_starts = numbers[follows], batch.line_starts[lines[follows]]
    rows = zip(line_starts.tolist(), ends[numbers].tolist(), begins[numbers].tolist(), strict=True)
    return numbers[np.array([_wraps(batch.text, *row) for row in rows], bool)] + 1


def _wraps(text: str, line_start: int, line_end: int, begin: int) -> bool:
    """Whether the sentence at `begin` goes on with the line above, which no period closed."""
    if line_end - line_start > WIDEST_LINE or BULLET.match(text, begin) or LABEL.match(text, begin):
        return False
    line = text[line_start:line_end]
    content, indent = line.lstrip(), begin - text.rindex("\n", line_end, begin) - 1
    if BULLET.match(content) and indent > len(line) - len(content):
        return True  # A hanging indent.
    # In a note in capitals, only the width shows that a line was wrapped.
    return len(line) >= FULL_LINE and line.isupper() and "   " not in content and not indent


def _jotted_lines(batch: JoinedNotes) -> Iterator[int]:
    """The offsets of lines in small letters that pass for part of a sentence, but stand alone.

    No period closes such a sentence, and its lines end where the next word would have fitted.
    """
    begins, ends = batch.sentence_begins, batch.sentence_ends
    is_open = ~_CLOSES.take(batch.words.codes[ends - 1], mode="clip")
    firsts, lasts = batch.line_of(begins[is_open]), batch.line_of(ends[is_open])
    several = firsts < lasts
    for first, last in zip(firsts[several].tolist(), lasts[several].tolist(), strict=True):
        starts = batch.line_starts[first : last + 2].tolist()
        lines = [batch.small[start:stop].rstrip() for start, stop in pairwise(starts)]
        width = max(_FILLED * max(map(len, lines)), _NARROWEST)
        for start, (line, following) in zip(starts[1:], pairwise(lines), strict=False):
            had_room = len(line) + len(following.partition(" ")[0]) < width
            is_indented = following[:1].isspace()
            if had_room and not is_indented and not _UNFINISHED.search(line[-9:]):
                yield start


def drug_lines(batch: JoinedNotes, drugs: Array) -> Iterator[int]:
    """Of the offsets of drugs, those that begin a new line of a medication list.

    Such lines are often in small letters, and would pass for one wrapped sentence.
    """
    numbers = np.flatnonzero(np.diff(batch.line_of(drugs)) == 1)
    for earlier, begin in zip(drugs[numbers].tolist(), drugs[numbers + 1].tolist(), strict=True):
        if begin - earlier <= WIDEST_LINE and _DOSED_LINE.search(batch.text, earlier, begin):
            yield begin
