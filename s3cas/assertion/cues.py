"""Cue rules, and finding their phrases among a sentence's words."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count

from s3cas.framework.rules import Rules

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
"ignore", "new clause", "stop outside lists", "and", "spares", "predicate")
HEADINGS = (
    *(f"{kind} {position}" for kind in KINDS for position in (*POSITIONS, SECTIONS)),
    STOP,
    *_GENERAL,
)

# An apostrophe, or a hyphen inside a word, is a gap: "non-tender" is "non tender".
WORD = re.compile(r"([^\W_]+|[^\w\s'’-]|(?<!\w)-)")

Role = tuple[str, str]
"""A kind, or nothing where it holds for every kind, and a position."""
Phrase = tuple[int, int, Sequence[Role]]
"""The places of its first word and after its last, and its roles."""

_SMALL_OR_SPACE = bytes(ord(c.lower()) if c.isalnum() else 32 for c in map(chr, range(256)))


class Cues:
    def __init__(self, rules: Rules) -> None:
        self.sections: dict[str, list[str]] = {}
        """The kinds that hold throughout a section of each category."""
        self._triggers: set[str] = set()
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
        plain = {word for word in self._triggers if word.isalnum() and max(word) <= "\xff"}
        self._plain_triggers = {word.encode("latin-1") for word in plain}
        self._other_triggers = [
            re.compile(re.escape(word), re.IGNORECASE) for word in self._triggers - plain
        ]

    def suspects(self, text: str) -> Iterator[int]:
        """Offsets such that a sentence without any has no cue."""
        # One byte a character keeps the offsets, and is several times faster than a pattern.
        spaced = b" %s " % text.encode("latin-1", "replace").translate(_SMALL_OR_SPACE)
        for word in self._plain_triggers.intersection(spaced.split()):
            offset = spaced.find(b" %s " % word)
            while offset >= 0:
                yield offset
                offset = spaced.find(b" %s " % word, offset + 1)
        for pattern in self._other_triggers:
            yield from (found.start() for found in pattern.finditer(text))

    def find(self, words: tuple[str, ...]) -> dict[int, Phrase]:
        """The longest phrases from the left, which do not overlap, by their first place."""
        found, reached, roles, stems = {}, 0, self._roles, self._stems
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
        if role[0] and role[1] != STOP and self._triggers.isdisjoint(words):
            self._triggers.add(max(words, key=len))  # A long word is a rare one.
