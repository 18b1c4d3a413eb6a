"""The lines of a note as units of meaning: wrapped items, and lists under an instruction."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

Span = tuple[int, int]

_SENTENCE_GAP = re.compile(r"(?:(?<=[.!?])\s+(?=[^\sa-z])|\n(?=[^a-z]))")
_BULLET = re.compile(r"[-–•*·▪●○◦>☐☒☑□\uf0b7]|\(?\w\w?[.)]\s|\[.?\]|o ")
_LABEL = re.compile(r"[^:\n]{1,40}:(?!\d)")
_LINE = re.compile(r"([ \t]*)([^\n]*)\n?")
_DOSED_LINE = re.compile(
    r"\d[^\n]{0,80}(?<![,/ ])(?<!\b(?:or|of|on|to))(?<!\b(?:and|nor|for))"
    r"(?<!with|from) *\r?\n[ \t]*$"
)
_FULL_LINE = 55
"""Characters. A shorter line did not end for want of room."""
_WIDEST_LINE = 200


def rough_sentences(text: str) -> list[Span]:
    """Sentences for a document that has none of its own."""
    gaps = [found.span() for found in _SENTENCE_GAP.finditer(text)]
    begins, ends = [0, *(end for _, end in gaps)], [*(begin for begin, _ in gaps), len(text)]
    return list(zip(begins, ends, strict=True))


def units(text: str, sentences: Sequence[Span], cuts: Sequence[int]) -> list[Span]:
    """The stretches that a cue can reach within.

    They are the sentences, joined where a line only wrapped, and divided at the sorted `cuts`.
    """
    joined: list[Span] = []
    for begin, end in sentences:
        if joined and text[joined[-1][1] - 1] not in ".:?!" and _wraps(text, joined[-1], begin):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((begin, end))
    begins = [begin for begin, _ in joined]
    inside: dict[int, list[int]] = {}
    for cut in cuts:
        number = bisect_left(begins, cut) - 1
        if number >= 0 and cut < joined[number][1]:
            inside.setdefault(number, []).append(cut)
    if not inside:
        return joined
    return [
        span
        for number, (begin, end) in enumerate(joined)
        for edges in [[begin, *inside.get(number, ()), end]]
        for span in pairwise(edges)
    ]


def _wraps(text: str, earlier: Span, begin: int) -> bool:
    """Whether the sentence at `begin` goes on with the one before, which no period closed."""
    gap = text[earlier[1] : begin]
    if gap.count("\n") != 1 or _BULLET.match(text, begin) or _LABEL.match(text, begin):
        return False
    line_start = text.rfind("\n", max(earlier[1] - _WIDEST_LINE, 0), earlier[1]) + 1
    if earlier[1] - line_start > _WIDEST_LINE:
        return False
    line = text[line_start : earlier[1]]
    content, indent = line.lstrip(), len(gap) - gap.index("\n") - 1
    if _BULLET.match(content) and indent > len(line) - len(content):
        return True  # A hanging indent.
    # In a note in capitals, only the width shows that a line was wrapped.
    return len(line) >= _FULL_LINE and line.isupper() and "   " not in content and not indent


def drug_lines(text: str, drugs: Sequence[int]) -> Iterator[int]:
    """Of the offsets of drugs, those that begin a new line of a medication list.

    Such lines are often in small letters, and would pass for one wrapped sentence.
    """
    for earlier, begin in pairwise(drugs):
        between = text[earlier : min(begin, earlier + _WIDEST_LINE)]
        if between.count("\n") == 1 and _DOSED_LINE.search(between):
            yield begin


def list_end(text: str, lead: Span, bounds: Sequence[int]) -> int:
    """Where the list ends that stands under the instruction or title at `lead`.

    It never passes one of the sorted `bounds`, which are the note's headings and titles.
    """
    following = bisect_right(bounds, lead[1])
    limit = bounds[following] if following < len(bounds) else len(text)
    lead_line = text[max(lead[0] - _WIDEST_LINE, 0) : lead[0]].rpartition("\n")[2]
    lead_indent, lead_marker = len(lead_line), _marker(text[lead[0] : lead[1]])
    end, last = lead[1], ""
    first: tuple[int, str] | None = None
    for indent, content, spaced, line_end in _lines(text, lead[1], limit):
        marker = _marker(content)
        if content.endswith(":"):
            break
        if first is None:
            sibling = marker and marker == lead_marker and indent <= lead_indent
            is_prose = not marker and indent <= lead_indent and _LABEL.match(content)
            if sibling or is_prose:
                break
            first = indent, marker
        elif not _goes_on(first, (indent, marker), spaced, last, bool(_LABEL.match(content))):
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
    found = _BULLET.match(content)
    return "" if not found else "1" if found[0].strip()[-1] in ".)" else found[0][0]


def _goes_on(
    first: tuple[int, str], line: tuple[int, str], spaced: bool, last: str, labelled: bool
) -> bool:
    """Whether a line belongs to a list, given its indent and marker and those of the first item."""
    if first[1]:
        wrapped = not spaced and (line[0] > first[0] or len(last) >= _FULL_LINE)
        return line[1] == first[1] or (wrapped and not (labelled and line[0] <= first[0]))
    if first[0]:
        return line[0] >= first[0] or (bool(line[1]) and not spaced)
    return not spaced and (line[0] > 0 or not (labelled or last.endswith(".")))


def within(begins: Sequence[int], begin: int, end: int) -> Collection[int]:
    """The numbers of the mentions that begin in this stretch."""
    return range(bisect_left(begins, begin), bisect_left(begins, end))
