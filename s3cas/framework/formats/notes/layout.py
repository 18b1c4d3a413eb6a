"""Laying out the words of a marked-up note as lines of plain text."""

import re
from typing import NamedTuple

_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
# No-break spaces and hyphens become ordinary ones, and soft hyphens go. Word's bullet is a
# private character of the Symbol font.
TYPOGRAPHY = str.maketrans({"\xa0": " ", "\u2011": "-", "\xad": None, "\uf0b7": "•"})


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
        self._gap = ""  # What goes before the next words, if any follow.
        self._at_line_start = True
        self._at_cell_start = False
        self._after_digit = False
        self._mark = ""
        self._cells = 0

    def write(self, text: str) -> None:
        """Add text with its white space as it is."""
        if text:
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
        return "".join(self._pieces).translate(TYPOGRAPHY).rstrip()

    def _space(self) -> None:
        if not self._gap and not self._at_line_start:
            self._gap = " "


def iso_date(stamp: str) -> str:
    """HL7's `20240302143000-0500` as `2024-03-02 14:30:00`, in the sender's local time."""
    found = re.match(r"(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?", stamp)
    if not found:
        return stamp
    year, month, day, hour, minute, second = found.groups()
    return f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second or '00'}" if hour else "")
