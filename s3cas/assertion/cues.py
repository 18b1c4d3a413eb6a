"""Cue rules, and finding their phrases among a sentence's words."""

import re
from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from s3cas.framework.formats.rules import Rules

KINDS = (
    NEGATED := "negated",
    UNCERTAIN := "uncertain",
    HISTORICAL := "historical",
    CONDITIONAL := "conditional",
    RISK := "risk",
    CONSIDERED := "considered",
    PLANNED := "planned",
    RESOLVED := "resolved",
    STOPPED := "stopped",
    ALLERGY := "allergy",
    FAMILY := "family",
    OTHER := "other",
    AFFIRMED := "affirmed",
)
"""What a cue can say of a mention."""
POSITIONS = (
    BEFORE := "before",
    AFTER := "after",
    JUST_BEFORE := "just before",
    JUST_AFTER := "just after",
    STOP := "stop",
)
"""Where a phrase stands in a sentence, as seen from the mention."""
SOURCES = (
    SENTENCE := "sentence",
    ANSWER := "answer",
    LIST := "list",
    SECTIONS := "sections",
    PRONOUN := "pronoun",
)
"""How a cue came to reach a mention."""
GRAMMAR = (
    STOP,
    IGNORE := "ignore",
    NEW_CLAUSE := "new clause",
    OUTSIDE_LISTS := "stop outside lists",
    AND := "and",
    SPARES := "spares",
    PREDICATE := "predicate",
)
"""The roles of phrases that are no cues, but shape the scope of cues."""
HINT, LIST_FILLER = "hint", "list filler"
COURSES = (CHRONIC := "chronic", EPISODIC := "episodic", ONGOING := "ongoing")
"""Whether a problem lasts or ends, and whether a procedure goes on, as dialysis does."""
HEADINGS = (
    *(f"{kind} {place}" for kind in KINDS for place in (*POSITIONS, ANSWER, LIST, SECTIONS)),
    *GRAMMAR,
    HINT,
    LIST_FILLER,
    *COURSES,
)

# An apostrophe, or a hyphen inside a word, is a gap: "non-tender" is "non tender".
WORD = re.compile(r"(?! )([^\W_]+|[^\w\s'’-]|(?<!\w)-)")
YEAR = "yyyy"
"""The word that stands for any year, in rules and in the model."""
_YEAR = re.compile(r"(?:19|20)\d\d(?<!\w....)(?!\w| ?(?:mg|mcg|ml|cc|units?|iu|k?cal)\b)")
_JOINING_PLUS = re.compile(r"(?<=[^\W\d])\+(?=\w)|(?<=\w )\+(?= \w)")
# What exports and keyboards make of the apostrophe in "doesn't".
_MANGLED_APOSTROPHE = re.compile(r"[`´‘ʼ?\x92\ufffdâ](?<=n.)(?:€™)?(?=t\b)")
_SMALL_OR_SPACE = bytes(ord(c.lower()) if c.isalnum() else 32 for c in map(chr, range(256)))

Role = tuple[str, str]
"""A kind, or nothing where it holds for every kind, and a position."""
Phrase = tuple[int, int, Sequence[Role]]
"""The places of its first word and after its last, and its roles."""


class Cue(NamedTuple):
    """Words that say something of a mention."""

    kind: str
    text: str
    source: str


STATED = Cue(AFFIRMED, "", ANSWER)
"""For a mention that plainly holds, as a test does that has a value. No word needs showing."""


def normalise(text: str) -> str:
    """The text as cues are matched against it. Every character keeps its offset."""
    small = _YEAR.sub(YEAR, text.replace("İ", "I").lower())  # Only İ would grow longer.
    small = _MANGLED_APOSTROPHE.sub(lambda found: "'" * len(found[0]), small)
    return _JOINING_PLUS.sub("/", small) if "+" in small else small


class Cues:
    """The phrases of the rule files, arranged for quick look-up."""

    def __init__(self, rules: Rules) -> None:
        self.sections: dict[str, list[str]] = {}
        """The kinds that hold throughout a section of each category."""
        self.answers: dict[tuple[str, ...], list[str]] = {}
        """The kinds that each answer gives to the label or question before it."""
        self.answer_openings: set[str] = set()
        """The first word of each answer, as it is written."""
        self.title_openings: set[str] = set()
        """The words that the title of a list can begin with."""
        self.hints: set[str] = set()
        """Words that are no cues, but can be the reason for a status."""
        self._lists: dict[tuple[str, ...], list[str]] = {}
        self._fillers: set[str] = set()
        self._triggers: dict[bytes, tuple[set[bytes], set[bytes]]] = {}
        """A word of each cue, with the words that may be before it, and after it; empty for any."""
        self._signs: set[str] = set()
        """The same for the cues that are signs, or are not in Latin letters."""
        self._roles: dict[tuple[str, ...], list[Role]] = {}
        self._firsts: set[str] = set()
        self._stems: set[tuple[str, ...]] = set()
        for heading, phrase in rules:
            kind, _, position = heading.partition(" ")
            role = (kind, position) if kind in KINDS else ("", heading)
            if position == SECTIONS:
                self.sections.setdefault(phrase, []).append(kind)
            elif heading not in COURSES and (words := tuple(WORD.findall(phrase))):
                self._add(words, role)
                if position == ANSWER:
                    self.answer_openings.add(phrase.partition(" ")[0])

    def suspects(self, small: str) -> list[int]:
        """Offsets in a normalised text such that a sentence without any has no cue or hint."""
        # One byte a character keeps the offsets, and is several times faster than a pattern.
        spaced = b" " + small.encode("latin-1", "replace").translate(_SMALL_OR_SPACE)
        words, triggers = [*spaced.split(), b""], self._triggers
        places = [
            place
            for place in compress(count(), map(triggers.__contains__, words))
            for before, after in [triggers[words[place]]]
            if b"" in after or words[place + 1] in after or words[place - 1] in before
        ]
        blank = np.frombuffer(spaced, np.uint8) == ord(" ")
        offsets: list[int] = np.flatnonzero(blank[:-1] & ~blank[1:])[places].tolist()
        for sign in filter(small.__contains__, self._signs):
            offsets += [found.start() for found in re.finditer(re.escape(sign), small)]
        return offsets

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

    def list_kinds(self, words: Sequence[str]) -> list[str]:
        """The kinds that a title such as `STOP taking these medications` gives to its list."""
        telling = tuple([word for word in words if word.isalpha() and word not in self._fillers])
        return self._lists.get(telling, [])

    def _add(self, words: tuple[str, ...], role: Role) -> None:
        kind, position = role
        if position == ANSWER:
            self.answers.setdefault(words, []).append(kind)
        elif position == LIST_FILLER:
            self._fillers.update(words)
            self.title_openings.update(words)
        elif position == LIST:
            self._lists.setdefault(words, []).append(kind)
            self.title_openings.add(words[0])
        elif position == HINT:
            self.hints.update(words)
            for word in words:
                self._add_trigger((word,))
        else:
            roles = self._roles.setdefault(words, [])
            if position == IGNORE:  # So that a user's file can switch a cue off.
                roles.clear()
                self.answers.pop(words, None)
            if role not in roles:
                roles.append(role)
            self._firsts.add(words[0])
            self._stems.update(words[:stop] for stop in range(2, len(words) + 1))
            if kind and position != STOP:
                self._add_trigger(words)

    def _add_trigger(self, words: tuple[str, ...]) -> None:
        """Index a cue by its longest word, which is rare, and rarer still beside its neighbour."""
        letters = [word for word in words if word.isalnum()]
        if not letters or max("".join(letters)) > "\xff":
            self._signs.add(max(letters, key=len) if letters else "".join(words))
            return
        plain = [word.encode("latin-1") for word in letters]
        place = plain.index(max(plain, key=len))
        before, after = b"".join(plain[:place][-1:]), b"".join(plain[place + 1 : place + 2])
        neighbours = self._triggers.setdefault(plain[place], (set(), set()))
        if len(before) > len(after):
            neighbours[0].add(before)
        else:
            neighbours[1].add(after)
