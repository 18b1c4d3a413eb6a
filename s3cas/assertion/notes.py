"""Notes as `assertion` takes them, and a batch of them joined into one text."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from s3cas.assertion.natures import Nature
from s3cas.assertion.words import normalise, split
from s3cas.framework.annotations.columns import Places, as_array
from s3cas.framework.store import Array

Span = tuple[int, int]
Section = tuple[int, int, str | None]
"""Its begin, its end and its category."""

_AFTER_NOTE = "\n\n\n\0\n\n\n"
"""No rule looks across these blank lines. The sign is a word, so every offset has one after it."""


class Note(NamedTuple):
    """A text and what is known of it. Everything is in text order."""

    text: str
    begins: Places
    """Those of its mentions, as are `ends` and `natures`."""
    ends: Places
    natures: Sequence[Nature]
    sentence_begins: Places
    sentence_ends: Places
    sections: Sequence[Section]


class JoinedNotes:
    """Some notes as one text. Offsets count in that text, and mentions are numbered through it."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self.text = "".join(note.text + _AFTER_NOTE for note in notes)
        self.small = normalise(self.text)
        self.words = words = split(self.small)
        self.starts = [0, *accumulate(len(note.text) + len(_AFTER_NOTE) for note in notes)]
        """The offset of each note, and then the length of the text."""
        self.note_ends = [start - len(_AFTER_NOTE) for start in self.starts[1:]]
        self.begins = self._joined(note.begins for note in notes)
        self.ends = self._joined(note.ends for note in notes)
        self.natures = list(chain.from_iterable(note.natures for note in notes))
        self.sentence_begins = self._joined(note.sentence_begins for note in notes)
        self.sentence_ends = self._joined(note.sentence_ends for note in notes)
        self.sections = [
            (start + begin, start + end, category)
            for start, note in zip(self.starts, notes, strict=False)
            for begin, end, category in note.sections
        ]
        self.line_starts = np.append(0, np.flatnonzero(words.codes == ord("\n")) + 1)

    def _joined(self, columns: Iterable[Places]) -> Array:
        """Offsets in the whole text, from a column of offsets for each note."""
        arrays = list(map(as_array, columns))
        sizes = list(map(len, arrays))
        shifted = np.concatenate(arrays) + np.repeat(self.starts[:-1], sizes)
        # A foreign annotation may claim to lie beyond its text.
        return np.minimum(shifted, np.repeat(self.note_ends, sizes))

    def line_of(self, offsets: Array) -> Array:
        """The number of the line that each offset is in."""
        return self.line_starts.searchsorted(offsets, "right") - 1
