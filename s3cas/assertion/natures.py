"""What sort of thing a mention is, and whether it lasts.

`Stopped` means something for a drug and nothing for a disease, and diabetes in a medical history
is present where pneumonia is past.
"""

from collections import Counter
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from s3cas.assertion.cues import CHRONIC, COURSES, EPISODIC, ONGOING
from s3cas.assertion.words import LETTERS
from s3cas.framework.formats.rules import Rules
from s3cas.framework.memo import memo
from s3cas.vocabulary import Vocabulary, kinds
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
        named = [(course, phrase) for course, phrase in listed if phrase[0] != "*"]
        self._of_problem = _Courses([rule for rule in named if rule[0] != ONGOING]).first_in
        self._of_procedure = _Courses([rule for rule in named if rule[0] == ONGOING]).first_in
        self._of_concept = memo(self._by_name)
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
        if semantic_type == kinds.GENERAL_TYPE[kinds.PROCEDURE] and not concept_id:
            sort = PROCEDURE  # An unlisted one has only the most general type.
        sort = sort or (NEITHER if group else UNKNOWN)
        names = f"{text} {name or ''}".lower()
        if sort == PROCEDURE:
            return Nature(sort, self._of_procedure(names))
        if sort not in (DISEASE, SYMPTOM, UNKNOWN):
            return Nature(sort)
        course = self._of_problem(names) or self._by_ending(names)
        course = course or _COURSE_OF_TYPE.get(semantic_type or "")
        if not course and sort == DISEASE and concept_id:
            course = self._by_ancestors(concept_id)
        return Nature(sort, course)

    def _by_ending(self, names: str) -> str | None:
        for word in LETTERS.findall(names):
            if word.endswith(self._suffixes):
                return self._endings[max(filter(word.endswith, self._suffixes), key=len)]
        return None

    def _by_name(self, concept_id: str) -> str | None:
        concept = self._vocabulary.concept(concept_id)
        return self._of_problem(concept.name.lower()) if concept else None

    def _by_ancestors(self, concept_id: str) -> str | None:
        """The course that most of the concepts above it have, such as `Infections`."""
        votes = Counter(map(self._of_concept, self._vocabulary.ancestors(concept_id)))
        if votes[CHRONIC] == votes[EPISODIC]:
            return None
        return CHRONIC if votes[CHRONIC] > votes[EPISODIC] else EPISODIC


class _Courses:
    """Phrases that give a course to the names that they are in."""

    def __init__(self, rules: Rules) -> None:
        self._courses = {tuple(LETTERS.findall(phrase)): course for course, phrase in rules}
        self._openings = {words[0] + end for words in self._courses if words for end in ("", "s")}

    def first_in(self, names: str) -> str | None:
        """The course of the first listed phrase, since `chronic` or `gestational` comes first."""
        words = tuple(LETTERS.findall(names))
        for first in compress(count(), map(self._openings.__contains__, words)):
            for stop in range(min(first + _LONGEST_PHRASE, len(words)), first, -1):
                phrase = words[first:stop]
                singular = (*phrase[:-1], phrase[-1].removesuffix("s"))
                if course := self._courses.get(phrase) or self._courses.get(singular):
                    return course
        return None
