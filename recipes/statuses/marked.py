"""Texts whose mentions are marked with their readings, as in `No {fever=n} but has {gout}`."""

import re
from pathlib import Path
from typing import NamedTuple

from s3cas.assertion.gold import Gold, Label
from s3cas.assertion.readings import STATUS_OF

READING_OF = {
    "y": "present",
    "h": "chronic",
    "p": "past",
    "r": "resolved",
    "d": "done",
    "n": "absent",
    "u": "possible",
    "c": "hypothetical",
    "a": "allergy",
    "f": "family",
    "o": "other",
}
"""The letters after `=`. A mention without one is present."""
_MARK = re.compile(r"\{([^{}=]*)(?:=([^{}]*))?\}")


class Marked(NamedTuple):
    """A text, and for each labelled span its offsets and the readings that may be right."""

    name: str
    text: str
    spans: list[tuple[int, int, tuple[str, ...]]]

    def as_gold(self) -> Gold:
        labels = [Label(begin, end, {}, STATUS_OF[given[0]]) for begin, end, given in self.spans]
        return Gold(self.text, self.name, labels=labels)


def unmark(name: str, marked: str) -> Marked:
    pieces = _MARK.split(marked)
    text, spans = pieces[0], []
    for inside, letters, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        readings = tuple(READING_OF[letter] for letter in letters or "y")
        spans.append((len(text), len(text) + len(inside), readings))
        text += inside + after
    return Marked(name, text, spans)


def read_notes(path: Path) -> list[Marked]:
    """A file of whole notes, each under a line `==== name`."""
    pieces = re.split(r"(?m)^==== (\S+)\n", path.read_text(encoding="utf-8"))
    return list(map(unmark, pieces[1::2], pieces[2::2]))


def read_lines(path: Path) -> list[Marked]:
    r"""A file with one case to a line, in which `\n` is a line break."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [unmark(line, line.replace(r"\n", "\n")) for line in lines if line and line[0] != "#"]


def read_offsets(path: Path, texts: dict[str, str]) -> list[Marked]:
    """A table of note, begin, end and readings, for notes whose text may not be shipped."""
    notes: dict[str, Marked] = {}
    for line in path.read_text(encoding="utf-8").splitlines()[2:]:
        name, begin, end, readings = line.split("\t")
        note = notes.setdefault(name, Marked(name, texts[name], []))
        note.spans.append((int(begin), int(end), tuple(readings.split("|"))))
    return list(notes.values())
