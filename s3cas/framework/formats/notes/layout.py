"""Laying out the words of a marked-up note as lines of plain text."""

import re
from itertools import pairwise
from typing import NamedTuple

from .symbols import PRIVATE_SYMBOLS

_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
# No-break spaces and hyphens become ordinary ones, and soft hyphens go.
TYPOGRAPHY = str.maketrans({"\xa0": " ", "\u2011": "-", "\xad": None}) | PRIVATE_SYMBOLS
_UNFINISHED = re.compile(
    r"(?i)(?:[^\w)%]|\b(?:no|not|non|nor|never|den(?:y|ies|ied)|without|negative|any|an?|the|and|or"
    r"|of|for|with|to|in|on|at|by|from|as|is|are|was|were|ha[sd]|have|her|his))\Z"
)
_FULL_LINE, _WIDEST_LINE = 50, 135


class Note(NamedTuple):
    """A note that says more of itself than its text, as a message or a clinical document does."""

    text: str
    id: str = ""
    type: str = ""
    patient: str = ""
    date: str = ""
    status: str = ""


class Layout:
    """Collects text. A block starts a line, a table's row is one line, and tabs part its cells."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._paragraph_ends: list[int] = []  # The places of those pieces that end a paragraph.
        self._gap = ""  # What goes before the next words, if any follow.
        self._at_line_start = True
        self._at_cell_start = False
        self._after_digit = False
        self._mark = ""
        self._cells = 0

    def write(self, text: str) -> None:
        """Add text with its white space as it is."""
        if text:
            if self._gap == "\n":
                self._paragraph_ends.append(len(self._pieces))
            power = self._after_digit and not self._gap and text.lstrip("-")[:1].isdigit()
            self._pieces += ["^" if power else self._gap, self._mark, text]
            self._after_digit, self._mark = False, ""
            self._gap, self._at_line_start, self._at_cell_start = "", text[-1] in "\r\n", False

    def flow(self, text: str) -> None:
        """Add text in which any run of white space counts as one space."""
        text = _WHITE_SPACE.sub(" ", text)
        if text.startswith(" "):
            self._space()
        self.write(text.strip(" "))
        if text.endswith(" "):
            self._space()

    def line_break(self) -> None:
        """End the line, even if it is empty."""
        self._gap = self._gap.strip(" \t")
        self._mark = ""
        self.write("\n")

    def block(self) -> None:
        """End the line, unless it is empty."""
        if not self._at_line_start and not self._at_cell_start and "\n" not in self._gap:
            self._gap = "\n"

    def item(self) -> None:
        """Start an item of a list. Its mark shows that a lead such as `Denies:` covers it."""
        self._gap = self._gap.replace("\n\n", "\n")  # An inner list has ended, but not this one.
        self.block()
        self._mark = "• "

    def end_list(self) -> None:
        """Leave an empty line, so that what follows is not taken for more of the last item."""
        self._mark = ""
        if self._pieces and not self._at_cell_start:
            self._gap = "\n" if self._at_line_start else "\n\n"

    def row(self) -> None:
        """Start or end a table's row."""
        self._at_cell_start, self._cells = False, 0
        self.block()

    def cell(self) -> None:
        """Start a cell. An empty one keeps its tab, so that the columns still match."""
        if self._cells:
            if self._at_cell_start:
                self._gap += "\t"
            else:
                self._gap = "" if self._at_line_start else "\t"
        self._cells += 1
        self._at_cell_start = True

    def superscript(self) -> None:
        """Start raised text. After a digit it may be a power: `10^9` must not become `109`."""
        self._after_digit = bool(self._pieces) and self._pieces[-1][-1].isdigit() and not self._gap

    def text(self) -> str:
        bounds = pairwise([-1, *self._paragraph_ends, len(self._pieces)])
        paragraphs = ("".join(self._pieces[before + 1 : end]) for before, end in bounds)
        return joined_paragraphs([each.translate(TYPOGRAPHY) for each in paragraphs]).rstrip()

    def _space(self) -> None:
        if not self._gap and not self._at_line_start:
            self._gap = " "


def joined_paragraphs(paragraphs: list[str]) -> str:
    """Paragraphs as lines, with an empty line after each that would pass for a wrapped line.

    Without it, the `No` of a paragraph `No fever` would reach a next one that says `gout`.
    """
    lines = [each.rpartition("\n")[2].strip() for each in paragraphs]
    longest = max(map(len, lines))
    # Text that was wrapped before it was pasted has a paragraph for each line.
    margin = 0.7 * longest if 30 < longest <= _WIDEST_LINE else longest + 1
    runs_on = [
        len(line) >= margin and following.lstrip()[:1].islower()
        for line, following in zip(lines, paragraphs[1:], strict=False)
    ]
    wrapped = sum(runs_on) > 1 or (any(runs_on) and paragraphs[-1].rstrip().endswith("."))
    pieces, listing = [paragraphs[0]], False
    for line, following in zip(lines, paragraphs[1:], strict=False):
        # An empty line would part a lead such as `Denies:` from its items.
        listing = line.endswith(":") or (listing and bool(line) and not line.endswith("."))
        is_wrap = wrapped and len(line) >= margin
        is_item = listing and not (following.rstrip().endswith(".") and following.count(" ") > 1)
        parted = not is_item and not is_wrap and _could_run_on(line, following.lstrip(" "))
        pieces += ["\n\n" if parted else "\n", following]
    return "".join(pieces)


def _could_run_on(line: str, following: str) -> bool:
    """Whether a line that may be complete could be read as one sentence with the next."""
    if not line or "\t" in line or _UNFINISHED.search(line[-12:]):
        return False
    could_be_full = _FULL_LINE < len(line) <= _WIDEST_LINE
    is_title_case = following[:2].istitle() and ":" not in following[:60]
    is_count = bool(re.match(r"\d+ [a-z]", following)) and line[-1].islower()
    return following[:1].islower() or is_count or (could_be_full and is_title_case)


def iso_date(stamp: str) -> str:
    """HL7's `20240302143000-0500` as `2024-03-02 14:30:00`, in the sender's local time."""
    found = re.match(r"(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?", stamp)
    if not found:
        return stamp
    year, month, day, hour, minute, second = found.groups()
    return f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second or '00'}" if hour else "")
