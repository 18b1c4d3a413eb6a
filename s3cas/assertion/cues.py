"""The kinds of cue, and the phrases that the rule files give for them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from s3cas.assertion.phrases import Trie
from s3cas.assertion.words import LETTERS
from s3cas.framework.formats.rules import Rules
from s3cas.framework.store import Array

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
HINT, LIST_FILLER, TASK = "hint", "list filler", "task"
COURSES = (CHRONIC := "chronic", EPISODIC := "episodic", ONGOING := "ongoing", DENIAL := "denial")
"""What a name says by itself: that a problem lasts or ends, that a procedure goes on, as dialysis
does, or that something is not there, as `no known allergies` does."""
HEADINGS = (
    *(f"{kind} {place}" for kind in KINDS for place in (*POSITIONS, ANSWER, LIST, SECTIONS)),
    *GRAMMAR,
    HINT,
    LIST_FILLER,
    TASK,
    *COURSES,
)

Role = tuple[str, str]
"""A kind, or nothing where it holds for every kind, and a position."""


class Cue(NamedTuple):
    """Words that say something of a mention."""

    kind: str
    text: str
    source: str


STATED = Cue(AFFIRMED, "", ANSWER)
"""For a mention that plainly holds, as a test does that has a value. No word needs showing."""


class Cues:
    """The phrases of the rule files, arranged for quick look-up.

    The arrays are tables, indexed by a node of `trie` or by the id of a word in it.
    """

    def __init__(self, rules: Rules) -> None:
        self.sections: dict[str, list[str]] = {}
        """The kinds that hold throughout a section of each category."""
        self.answers: dict[tuple[str, ...], list[str]] = {}
        """The kinds that each answer gives to the label or question before it."""
        self.tasks: set[str] = set()
        """The words that begin an item of a to-do list."""
        self._lists: dict[tuple[str, ...], list[str]] = {}
        self._fillers: set[str] = set()
        rules = [rule for rule in rules if rule[0] not in COURSES]
        self.trie = Trie([phrase for _, phrase in rules])
        self.roles: list[tuple[Role, ...]] = [()] * self.trie.node_count
        """The roles that the phrase at each node has within a sentence."""
        self.opens_answer, self.opens_title, self.is_hint = np.zeros(
            (3, self.trie.word_count), bool
        )
        for rule, node, opening in zip(rules, self.trie.nodes, self.trie.openings, strict=True):
            if node or rule[0].endswith(SECTIONS):
                self._add(*rule, node, opening)
        self.is_phrase = np.array(list(map(bool, self.roles)))
        self.looks_forward = self._having((BEFORE, JUST_BEFORE))
        self.looks_back = self._having((AFTER, JUST_AFTER))
        self.is_cue = self.looks_forward | self.looks_back

    def list_kinds(self, words: Sequence[str]) -> list[str]:
        """The kinds that a title such as `STOP taking these medications` gives to its list."""
        telling = tuple([word for word in words if word.isalpha() and word not in self._fillers])
        return self._lists.get(telling, [])

    def _having(self, positions: Iterable[str]) -> Array:
        """For each node, whether its phrase is a cue in one of these positions."""
        wanted = {(kind, position) for kind in KINDS for position in positions}
        return ~np.array(list(map(wanted.isdisjoint, self.roles)))

    def _add(self, heading: str, phrase: str, node: int, opening: int) -> None:
        kind, _, position = heading.partition(" ")
        if kind not in KINDS:
            kind, position = "", heading
        if position == SECTIONS:
            self.sections.setdefault(phrase, []).append(kind)
        elif position == ANSWER:
            self.answers.setdefault(tuple(LETTERS.findall(phrase)), []).append(kind)
            self.opens_answer[opening] = True
        elif position == LIST_FILLER:
            self._fillers.update(LETTERS.findall(phrase))
            self.opens_title[opening] = True
        elif position == LIST:
            self._lists.setdefault(tuple(LETTERS.findall(phrase)), []).append(kind)
            self.opens_title[opening] = True
        elif position == TASK:
            self.tasks.add(phrase)
        elif position == HINT:
            self.is_hint[opening] = True
        elif position == IGNORE:  # It drops earlier roles, so a user's file can switch a cue off.
            self.roles[node] = ((kind, position),)
            self.answers.pop(tuple(LETTERS.findall(phrase)), None)
        elif (kind, position) not in self.roles[node]:
            self.roles[node] += ((kind, position),)
