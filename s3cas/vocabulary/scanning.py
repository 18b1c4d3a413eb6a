"""Splitting a batch of notes into words once, for all the kinds of matching."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from s3cas.framework.annotations.batch import SEPARATOR
from s3cas.framework.annotations.columns import Places, as_array
from s3cas.framework.store import Array
from s3cas.vocabulary import words

# A list's number is not part of the name after it.
_AFTER_NUMBER = re.compile(r"\.(?<=\d\.)\s")


class Text(NamedTuple):
    """A note in which to find names."""

    text: str
    tokens: tuple[Places, Places] | None
    """The begins and the ends of its tokens. A match begins and ends where tokens do."""
    breaks: Places
    """Offsets that no match crosses."""


@dataclass
class Scan:
    """Notes joined into one text, since NumPy's time on a single note is mostly overhead."""

    notes: Sequence[Text]
    text: str
    origins: list[int]
    """Where each note begins in `text`, and where one more would."""
    words: list[str]
    begins: Array
    ends: Array
    gaps: Array
    """For each word, the kind of gap before it."""
    opens: Array
    """For each word, whether a name cannot reach from it to the one before."""
    hashes: Array | None = None
    """For each word, the hash to look up in place of its own, as after spelling repair."""

    @classmethod
    def of(cls, notes: Sequence[Text]) -> "Scan":
        text = SEPARATOR.join([note.text for note in notes])
        origins = [*accumulate((len(note.text) + len(SEPARATOR) for note in notes), initial=0)]
        pieces = words.split(text)
        parts = pieces[1::2]
        offsets = np.fromiter(map(len, pieces), np.intp, len(pieces)).cumsum()
        begins, ends = offsets[:-1:2], offsets[1::2]
        gaps = np.frombuffer(bytes(map(words.gap_kind, pieces[:-1:2])), np.uint8)
        opens = np.append(gaps == words.BREAK, True)
        breaks = [as_array(note.breaks) + at for note, at in zip(notes, origins, strict=False)]
        after_numbers = [found.end() for found in _AFTER_NUMBER.finditer(text)]
        opens[begins.searchsorted(np.concatenate([origins + after_numbers, *breaks]))] = True
        return cls(notes, text, origins, parts, begins, ends, gaps, opens[:-1])

    def token_edges(self) -> Array:
        """Two rows that say, for each offset, whether a token begins and whether one ends there.

        In a note without tokens, every offset is both.
        """
        edges = np.zeros((2, self.origins[-1]), bool)
        for note, origin in zip(self.notes, self.origins, strict=False):
            own = edges[:, origin : origin + len(note.text) + 1]
            if note.tokens is None:
                own[:] = True
            else:
                own[0, as_array(note.tokens[0])] = own[1, as_array(note.tokens[1])] = True
        return edges
