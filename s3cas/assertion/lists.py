"""Lists that stand under a title or an instruction, such as `STOP taking these medications`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from s3cas.assertion.cues import LIST, RESOLVED, Cue, Cues
from s3cas.assertion.notes import JoinedNotes, Span
from s3cas.assertion.words import LETTERS
from s3cas.framework.store import Array

BULLET = re.compile(r"[-–•*·▪●○◦>☐☒☑□\uf0b7]|\(?\w\w?[.)]\s|\[.?\]|o ")
LABEL = re.compile(r"[^:\n]{1,40}:(?!\d)")
FULL_LINE = 55
"""Characters. A shorter line did not end for want of room."""
WIDEST_LINE = 200

_LINE = re.compile(r"([ \t]*)([^\n]*)\n?")
_SHORT_LINE = re.compile(
    r"[ \t#*=_]{0,40}(?P<title>[^\W\d_](?:[^\n.,]{0,100}[^\s.,*=_])?)[ \t*=_]{0,40}\r?\n"
)
_OF_DRUGS = re.compile(r"\b(?:med|drug|prescription)")
_ITEM_FOLLOWS = re.compile(r"[ \t\r]*\n[ \t\d•*-]")


class Lists:
    """The lines of a batch that say something of the list below them."""

    def __init__(self, batch: JoinedNotes, ids: Array, cues: Cues) -> None:
        """`ids` are those of the batch's words in the trie of `cues`."""
        self._text = text = batch.text
        self._categories = {begin: category for begin, _, category in batch.sections}
        self._leads: dict[int, tuple[Span, tuple[Cue, ...]]] = {}
        """By their ends."""
        self.bounds = {*self._categories, *batch.note_ends}
        """Where headings and titles begin, and where titles and notes end."""
        for line in _short_lines(batch, cues.opens_title[ids]):
            (begin, end), words = line.span("title"), line["title"]
            kinds = cues.list_kinds(LETTERS.findall(words))
            if _OF_DRUGS.search(words):  # What an inactive drug was for has not resolved.
                kinds = [kind for kind in kinds if kind != RESOLVED]
            # One bare word, such as "Discontinued", more likely describes the line above it.
            # Cerner's "Historical" is a title all the same.
            is_bare = (
                words.isalpha() and words != "historical" and not _ITEM_FOLLOWS.match(text, end)
            )
            if kinds and not is_bare and not cues.sections.get(self._categories.get(begin) or ""):
                title = text[begin:end].rstrip(":")
                self._leads[end] = (begin, end), tuple(Cue(kind, title, LIST) for kind in kinds)
                self.bounds.update((line.start(), end))

    def add_instruction(self, span: Span, cues: tuple[Cue, ...]) -> None:
        """Add a line that ends in a colon, unless it is a title, or the heading of a category."""
        if cues and self._categories.get(span[0]) in (None, "other", "instructions"):
            self._leads.setdefault(span[1], (span, cues))

    def governed(self) -> Iterator[tuple[int, int, Cue]]:
        """Each list's offsets, with each cue that it gets."""
        bounds, reached = sorted(self.bounds), 0
        for end, (span, cues) in sorted(self._leads.items()):
            if end > reached:
                reached = _list_end(self._text, span, bounds)
                yield from ((end, reached, cue) for cue in cues)


def _short_lines(batch: JoinedNotes, may_open: Array) -> Iterator[re.Match[str]]:
    """The lines that may be titles. `may_open` says for each word whether a title can begin so."""
    words, starts = batch.words, batch.line_starts
    starts = starts[:-1][np.diff(starts) < WIDEST_LINE]
    places = np.flatnonzero(~words.is_sign)
    if len(places):
        openings = places.take(words.begins[places].searchsorted(starts), mode="clip")
        for start in starts[may_open[openings]].tolist():
            if line := _SHORT_LINE.match(batch.small, start):
                yield line


def _list_end(text: str, lead: Span, bounds: Sequence[int]) -> int:
    """Where the list ends that stands under the instruction or title at `lead`.

    It never passes one of the sorted `bounds`, which are the note's headings and titles.
    """
    following = bisect_right(bounds, lead[1])
    limit = bounds[following] if following < len(bounds) else len(text)
    lead_line = text[max(lead[0] - WIDEST_LINE, 0) : lead[0]].rpartition("\n")[2]
    lead_indent, lead_marker = len(lead_line), _marker(text[lead[0] : lead[1]])
    end, last = lead[1], ""
    first: tuple[int, str] | None = None
    for indent, content, spaced, line_end in _lines(text, lead[1], limit):
        marker = _marker(content)
        if content.endswith(":"):
            break
        if first is None:
            sibling = marker and marker == lead_marker and indent <= lead_indent
            is_prose = not marker and indent <= lead_indent and LABEL.match(content)
            if sibling or is_prose:
                break
            first = indent, marker
        elif not _goes_on(first, (indent, marker), spaced, last, bool(LABEL.match(content))):
            break
        if marker and not first[1]:
            first = indent, marker  # The line before was a row of column names.
        end, last = line_end, content
    return end


def _lines(text: str, begin: int, end: int) -> Iterator[tuple[int, str, bool, int]]:
    """Each line with words: its indent, its content, whether a blank line precedes, its end."""
    spaced = False
    for number, line in enumerate(_LINE.finditer(text, begin, end)):
        content = line[2].rstrip()
        if any(map(str.isalnum, content)):
            yield len(line[1].expandtabs()), content, spaced, line.end()
            spaced = False
        else:
            spaced = spaced or (number > 0 and not content)


def _marker(content: str) -> str:
    """A line's bullet. All numbers count as one."""
    found = BULLET.match(content)
    return "" if not found else "1" if found[0].strip()[-1] in ".)" else found[0][0]


def _goes_on(
    first: tuple[int, str], line: tuple[int, str], spaced: bool, last: str, labelled: bool
) -> bool:
    """Whether a line belongs to a list, given its indent and marker and those of the first item."""
    if first[1]:
        wrapped = not spaced and (line[0] > first[0] or len(last) >= FULL_LINE)
        return line[1] == first[1] or (wrapped and not (labelled and line[0] <= first[0]))
    if first[0]:
        return line[0] >= first[0] or (bool(line[1]) and not spaced)
    return not spaced and (line[0] > 0 or not (labelled or last.endswith(".")))


def within(begins: Sequence[int], begin: int, end: int) -> range:
    """The numbers of the mentions that begin in this stretch."""
    return range(bisect_left(begins, begin), bisect_left(begins, end))
