"""Comparing and removing names."""

import re
from collections.abc import Callable
from functools import cache

from s3cas.vocabulary import words
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.index import readings
from s3cas.vocabulary.semantic_types import GROUP

_PREFIX = re.compile(r"\b(ante|anti|in|inter|intra|mid|non|peri|post|pre|re|sub)-", re.IGNORECASE)


@cache
def key(name: str) -> str:
    """The same for names that match the same text. An acronym is apart from the word it spells."""
    if words.is_acronym(name):
        return name
    return words.normal_form(_PREFIX.sub(r"\1", next(readings(name))[0]))


def group(concept: Concept) -> str:
    return GROUP[concept.types[0]]


def keep(concept: Concept, wanted: Callable[[str], bool]) -> bool:
    """Remove the other names, the preferred one too if need be. Tells whether any is left."""
    kept = list(filter(wanted, concept.names))
    if kept:
        concept.name, *concept.synonyms = kept
    return bool(kept)
