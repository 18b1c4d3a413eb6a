"""Splitting a batch of notes into words once, for all the kinds of matching."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.vocabulary import words

# A list's number is not part of the name after it.
_AFTER_NUMBER = re.compile(r"\.(?<=\d\.)\s")


class Text(NamedTuple):
    """A note in which to find names."""

    text: str
    tokens: tuple[Sequence[int], Sequence[int]] | None
    """The begins and the ends of its tokens. A match begins and ends where tokens do."""
    breaks: Sequence[int]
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
        text = "\n\n".join([note.text for note in notes])
        origins = [*accumulate((len(note.text) + 2 for note in notes), initial=0)]
        placed = zip(notes, origins, strict=False)
        breaks = [origin + offset for note, origin in placed for offset in (0, *note.breaks)]
        pieces = words.split(text)
        parts = pieces[1::2]
        offsets = np.fromiter(map(len, pieces), np.intp, len(pieces)).cumsum()
        begins, ends = offsets[:-1:2], offsets[1::2]
        gaps = np.fromiter(map(words.gap_kind, pieces[:-1:2]), np.uint8, len(parts))
        opens = np.append(gaps == words.BREAK, True)
        breaks += [found.end() for found in _AFTER_NUMBER.finditer(text)]
        opens[begins.searchsorted([0, *breaks])] = True
        return cls(notes, text, origins, parts, begins, ends, gaps, opens[:-1])
