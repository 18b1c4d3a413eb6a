"""What sort of thing a mention is, and whether it lasts.

`Stopped` means something for a drug and nothing for a disease, and diabetes in a medical history
is present where pneumonia is past.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from s3cas.assertion.cues import CHRONIC, COURSES, EPISODIC, ONGOING
from s3cas.framework.formats.rules import Rules
from s3cas.framework.memo import memo
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.semantic_types import GROUP, main_type

SORTS = (
    DISEASE := "disease",
    SYMPTOM := "symptom",
    DRUG := "drug",
    PROCEDURE := "procedure",
    STUDY := "study",
    TEST := "test",
    DEVICE := "device",
    UNKNOWN := "unknown",
    NEITHER := "neither",
)
"""A `study` is imaging or the like, and a `test` has a value. `neither` is a body part, say."""

_SORT_OF_TYPE = {
    **dict.fromkeys(("sosy", "fndg"), SYMPTOM),
    **dict.fromkeys(("bact", "virs", "fngs", "inbe"), DISEASE),
    **dict.fromkeys(("lbpr", "lbtr", "clna", "orga", "enzy"), TEST),
    **{"topp": PROCEDURE, "diap": STUDY, "food": DRUG, "enty": UNKNOWN},
}
_SORT_OF_GROUP = {"DISO": DISEASE, "CHEM": DRUG, "DEVI": DEVICE}
_COURSE_OF_TYPE = {"cgab": CHRONIC, "mobd": CHRONIC, "inpo": EPISODIC, "neop": EPISODIC}
_WORD = re.compile(r"[^\W_]+")
_LONGEST_PHRASE, _LONGEST_NAME = 4, 200


class Nature(NamedTuple):
    sort: str
    course: str | None = None
    """One of `COURSES`, if it is known."""


DESCRIPTION = ("semanticType", "group", "conceptId", "name")
Description = tuple[str, str | None, str | None, str | None, str | None]
"""A mention's text, and then its features of those names."""


class Natures:
    """Tells a mention's nature from its type, its names and the concepts above it.

    The starter vocabulary is asked whichever one found the mention, so that a document which was
    stored halfway gets the same result.
    """

    def __init__(self, rules: Rules) -> None:
        listed = [(course, phrase) for course, phrase in rules if course in COURSES]
        named = [(tuple(_WORD.findall(p)), course) for course, p in listed if p[0] != "*"]
        self._phrases = {words: course for words, course in named if course != ONGOING}
        self._ongoing = {words: course for words, course in named if course == ONGOING}
        self._endings = {phrase[1:]: course for course, phrase in listed if phrase[0] == "*"}
        self._suffixes = tuple(self._endings)
        self.of = memo(self._nature)
        """The Nature of a Description."""

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.open()

    def _nature(self, description: Description) -> Nature:
        text, semantic_type, group, concept_id, name = description
        text = text[:_LONGEST_NAME]
        if semantic_type not in GROUP and (hits := self._vocabulary.named(text)):
            concept = hits[0].concept  # Labelled corpora often give a span and no more.
            semantic_type, concept_id, name = main_type(concept.types), concept.id, concept.name
        group = GROUP.get(semantic_type or "", group)
        sort = _SORT_OF_TYPE.get(semantic_type or "") or _SORT_OF_GROUP.get(group or "")
        sort = sort or (NEITHER if group else UNKNOWN)
        names = f"{text} {name or ''}".lower()
        if sort == PROCEDURE:
            return Nature(sort, _first_listed(names, self._ongoing))
        if sort not in (DISEASE, SYMPTOM, UNKNOWN):
            return Nature(sort)
        course = _first_listed(names, self._phrases) or self._by_ending(names)
        course = course or _COURSE_OF_TYPE.get(semantic_type or "")
        if not course and sort == DISEASE and concept_id:
            course = self._by_ancestors(concept_id)
        return Nature(sort, course)

    def _by_ending(self, names: str) -> str | None:
        for word in _WORD.findall(names):
            if word.endswith(self._suffixes):
                return self._endings[max(filter(word.endswith, self._suffixes), key=len)]
        return None

    def _by_ancestors(self, concept_id: str) -> str | None:
        """The course that most of the concepts above it have, such as `Infections`."""
        above = filter(None, map(self._vocabulary.concept, self._vocabulary.ancestors(concept_id)))
        votes = Counter(_first_listed(concept.name.lower(), self._phrases) for concept in above)
        if votes[CHRONIC] == votes[EPISODIC]:
            return None
        return CHRONIC if votes[CHRONIC] > votes[EPISODIC] else EPISODIC


def _first_listed(names: str, courses: Mapping[tuple[str, ...], str]) -> str | None:
    """The course of the first listed phrase, since `chronic` or `gestational` comes first."""
    words = tuple(_WORD.findall(names))
    for first in range(len(words)):
        for stop in range(min(first + _LONGEST_PHRASE, len(words)), first, -1):
            phrase = words[first:stop]
            singular = (*phrase[:-1], phrase[-1].removesuffix("s"))
            if course := courses.get(phrase) or courses.get(singular):
                return course
    return None
