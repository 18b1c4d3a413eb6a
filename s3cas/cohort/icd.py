"""Finding the concepts for an ICD-10-CM code that no concept has as its own.

Billing codes say more than notes do, so a query often names one that the vocabulary lacks.
"""

import re

from s3cas.vocabulary import Concept, Vocabulary
from s3cas.vocabulary.codes import ICD10CM, standard_code, values_in

# After a category, these digits mean "unspecified" or "without complications", as in J45.909.
_UNSPECIFIED = re.compile(r"\w{3}\.9(?:0[09]?)?")
_CATEGORY_LENGTH, _LENGTH_WITH_ENCOUNTER = len("S72"), len("S72.001A")


def icd_code(term: str) -> str | None:
    """The term as an ICD-10-CM code such as `E11.9`, or None if it is not written like one."""
    code = standard_code(term) or standard_code(f"{ICD10CM}:{term}") or ""
    return next((each for each in values_in(ICD10CM, [code]) if each[1].isdigit()), None)


def in_category(category: str, vocabulary: Vocabulary) -> list[Concept]:
    """The concepts with a code in a category, such as I48.91 in I48."""
    start = f"{ICD10CM}:{category}"
    concepts = vocabulary.concepts()
    return [each for each in concepts if any(code.startswith(start) for code in each.codes)]


def nearest_above(code: str, vocabulary: Vocabulary) -> tuple[str, list[Concept]]:
    """The longest start of the code that concepts have, and those concepts. There may be none."""
    for length in range(len(code) - 1, _CATEGORY_LENGTH - 1, -1):
        if hits := vocabulary.lookup(f"{ICD10CM}:{code[:length]}"):
            return code[:length], [hit.concept for hit in hits]
    return "", []


def is_same_problem(code: str, above: str) -> bool:
    """Whether a code adds nothing to the one above it that would describe other patients.

    That holds if it is the category's unspecified code, or adds only a seventh character, which
    tells the encounter.
    """
    if len(code) == _LENGTH_WITH_ENCOUNTER and code[-1].isalpha():
        code = code[:-1].rstrip("X")  # An X only fills the places before that character.
    return code == above or bool(above and _UNSPECIFIED.fullmatch(code))
