"""Comparing and removing names."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from recipes.starter import lists
from s3cas.framework.files import open_text
from s3cas.vocabulary import words
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.index import readings
from s3cas.vocabulary.semantic_types import GROUP

_LETTERS = re.compile(r"[^\W\d_]+")
_PREFIX = re.compile(r"\b(ante|anti|in|inter|intra|mid|non|peri|post|pre|re|sub)-", re.IGNORECASE)
_TUMOUR = re.compile(r"neoplasm|tumou?r", re.IGNORECASE)
_MALIGNANT = re.compile(r"cancer|malignan|carcinoma", re.IGNORECASE)
_SIDED_TITLE = re.compile(r"(Pain|Stiffness|Effusion) (?:in|of) ((?:left|right) [a-z ]+)")


@cache
def key(name: str) -> str:
    """A key shared by the names that match the same text. `AIDS` and `aids` have different ones."""
    if words.is_acronym(name):
        return name
    return words.normal_form(_PREFIX.sub(r"\1", readings(name)[0][0]))


def group(concept: Concept) -> str:
    return GROUP[concept.types[0]]


def is_everyday(word: str) -> bool:
    return key(word.lower().replace("-", "")) in _everyday_words()


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(map(key, words.common_words() | words.FUNCTION_WORDS))


def ordinary_language(data: Path) -> Callable[[str], bool]:
    """A test of whether all the words of a brand are ordinary ones, as in `Sore Throat Relief`.

    The words of the general English corpus count in any case, so they include people's names.
    """
    known = set(map(key, lists.entries("ordinary_words.txt")))
    for path in sorted((data / "ewt").glob("*train*")):
        with open_text(path) as stream:
            known.update(key(word.lower()) for word in set(_LETTERS.findall(stream.read())))

    exceptions = set(lists.entries("plain_brands.txt"))

    def is_ordinary(name: str) -> bool:
        if name in exceptions:
            return False
        parts = _LETTERS.findall(name.lower())
        return all(len(part) < 3 or is_everyday(part) or key(part) in known for part in parts)

    return is_ordinary


def is_malignant(name: str) -> bool:
    return _MALIGNANT.search(name) is not None


def is_only_a_tumour(name: str) -> bool:
    """Whether a name says that something is a tumour, but not that it is malignant."""
    return _TUMOUR.search(name) is not None and not is_malignant(name)


def prefer_spoken_order(concept: Concept) -> None:
    """Name a concept as notes do: `Left knee pain` for `Pain in left knee`, and `Septic Shock`
    for `Shock, Septic`, if its source has that order too."""
    if title := _SIDED_TITLE.fullmatch(concept.name):
        concept.name, *concept.synonyms = f"{title[2]} {title[1]}".capitalize(), *concept.names
        concept.types = ("sosy",)  # The title's chapter makes it a disease.
    elif ", " in concept.name:
        spoken = key(" ".join(reversed(concept.name.split(", "))))
        if same := [name for name in concept.synonyms if "," not in name and key(name) == spoken]:
            concept.name, *concept.synonyms = dict.fromkeys([min(same, key=len), *concept.names])


def keep(concept: Concept, wanted: Callable[[str], bool]) -> bool:
    """Remove the other names, the preferred one too if need be. Tells whether any is left."""
    kept = list(filter(wanted, concept.names))
    if kept:
        concept.name, *concept.synonyms = kept
    return bool(kept)
