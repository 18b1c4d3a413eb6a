"""Cue rules, and finding their phrases among a sentence's words."""

import re
from collections.abc import Sequence
from itertools import compress, count

import numpy as np

from s3cas.framework.formats.rules import Rules

NEGATED, UNCERTAIN, HISTORICAL, CONDITIONAL, FAMILY, OTHER = KINDS = (
    "negated",
    "uncertain",
    "historical",
    "conditional",
    "family",
    "other",
)
BEFORE, AFTER, JUST_BEFORE, JUST_AFTER, ANSWER, STOP = POSITIONS = (
    "before",
    "after",
    "just before",
    "just after",
    "answer",
    "stop",
)
SECTIONS = "sections"
IGNORE, NEW_CLAUSE, OUTSIDE_LISTS, AND, SPARES, PREDICATE = _GENERAL = (
    "ignore",
    "new clause",
    "stop outside lists",
    "and",
    "spares",
    "predicate",
)
HEADINGS = (
    *(f"{kind} {position}" for kind in KINDS for position in (*POSITIONS, SECTIONS)),
    STOP,
    *_GENERAL,
)

# An apostrophe, or a hyphen inside a word, is a gap: "non-tender" is "non tender".
WORD = re.compile(r"(?! )([^\W_]+|[^\w\s'’-]|(?<!\w)-)")

Role = tuple[str, str]
"""A kind, or nothing where it holds for every kind, and a position."""
Phrase = tuple[int, int, Sequence[Role]]
"""The places of its first word and after its last, and its roles."""

_SMALL_OR_SPACE = bytes(ord(c.lower()) if c.isalnum() else 32 for c in map(chr, range(256)))


class Cues:
    def __init__(self, rules: Rules) -> None:
        self.sections: dict[str, list[str]] = {}
        """The kinds that hold throughout a section of each category."""
        self._triggers: dict[bytes, tuple[set[bytes], set[bytes]]] = {}
        """A word of each cue, with the words that may be before it, and after it; empty for any."""
        self._patterns: dict[str, re.Pattern[str]] = {}
        """For the cues that are signs, or are not in Latin letters."""
        self._roles: dict[tuple[str, ...], list[Role]] = {}
        self._firsts: set[str] = set()
        self._stems: set[tuple[str, ...]] = set()
        for heading, phrase in rules:
            kind, _, position = heading.partition(" ")
            role = (kind, position) if kind in KINDS else ("", heading)
            if position == SECTIONS:
                self.sections.setdefault(phrase, []).append(kind)
            elif words := tuple(WORD.findall(phrase)):
                self._add(words, role)

    def suspects(self, text: str) -> list[int]:
        """Offsets such that a sentence without any has no cue."""
        # One byte a character keeps the offsets, and is several times faster than a pattern.
        spaced = b" " + text.encode("latin-1", "replace").translate(_SMALL_OR_SPACE)
        words, triggers = [*spaced.split(), b""], self._triggers
        places = [
            place
            for place in compress(count(), map(triggers.__contains__, words))
            for before, after in [triggers[words[place]]]
            if b"" in after or words[place + 1] in after or words[place - 1] in before
        ]
        blank = np.frombuffer(spaced, np.uint8) == ord(" ")
        offsets = np.flatnonzero(blank[:-1] & ~blank[1:])[places].tolist()
        return offsets + [
            m.start() for each in self._patterns.values() for m in each.finditer(text)
        ]

    def find(self, words: tuple[str, ...]) -> dict[int, Phrase]:
        """The longest phrases from the left, which do not overlap, by their first place."""
        found: dict[int, Phrase] = {}
        reached, roles, stems = 0, self._roles, self._stems
        for first in compress(count(), map(self._firsts.__contains__, words)):
            if first >= reached:
                stop = first + 1
                while stop < len(words) and words[first : stop + 1] in stems:
                    stop += 1
                while stop > first and words[first:stop] not in roles:
                    stop -= 1
                if stop > first:
                    found[first], reached = (first, stop, roles[words[first:stop]]), stop
        return found

    def _add(self, words: tuple[str, ...], role: Role) -> None:
        roles = self._roles.setdefault(words, [])
        if role[1] == IGNORE:
            roles.clear()  # So that a user's file can switch a cue off.
        roles.append(role)
        self._firsts.add(words[0])
        self._stems.update(words[:stop] for stop in range(2, len(words) + 1))
        if role[0] and role[1] != STOP:
            self._add_trigger(words)

    def _add_trigger(self, words: tuple[str, ...]) -> None:
        """A cue's longest word is rare, and rarer still beside its neighbour."""
        letters = [word for word in words if word.isalnum()]
        if not letters or max("".join(letters)) > "\xff":
            word = max(letters, key=len) if letters else "".join(words)
            self._patterns[word] = re.compile(re.escape(word), re.IGNORECASE if letters else 0)
            return
        plain = [word.encode("latin-1") for word in letters]
        place = plain.index(max(plain, key=len))
        before, after = b"".join(plain[:place][-1:]), b"".join(plain[place + 1 : place + 2])
        neighbours = self._triggers.setdefault(plain[place], (set(), set()))
        if len(before) > len(after):
            neighbours[0].add(before)
        else:
            neighbours[1].add(after)
