"""What looking a name up gives: its concepts, each with a score."""

from dataclasses import replace
from typing import NamedTuple

from s3cas.framework.memo import Shared, memo
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.kinds import GENERAL_TYPE
from s3cas.vocabulary.semantic_types import GROUP

EXACT = 1000
"""The score of a name that differs at most in case, accents, hyphens, possessive or order."""
VARIANT = 880
"""The score of another inflection, spelling or phrasing, or of a plain word where capitals spell
an acronym."""
SIMILAR = 800
"""The highest score of a concept that is only similar. Any name that matches outranks it."""


class Hit(NamedTuple):
    concept: Concept
    score: int


@memo
def types_of(hits: tuple[Hit, ...]) -> frozenset[str]:
    """The semantic types of the concepts, leaving out those that only give context.

    The hits must be `Shared`, as all are that a vocabulary gives.
    """
    return frozenset(name for hit in hits if not hit.concept.context for name in hit.concept.types)


@memo
def groups_of(hits: tuple[Hit, ...]) -> frozenset[str]:
    """As `types_of`, but their semantic groups."""
    return frozenset(GROUP[name] for name in types_of(hits))


@memo
def as_context(hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """The same concepts, for a place where their name is no term."""
    return Shared([Hit(replace(concept, context=True), score) for concept, score in hits])


@memo
def unlisted(kind: str) -> tuple[Hit, ...]:
    """The hit for a term of which only the kind is known."""
    return Shared([Hit(Concept("", "", (GENERAL_TYPE[kind],), ()), 0)])


@memo
def ranked(case: tuple[tuple[Hit, ...], tuple[Hit, ...]]) -> tuple[Hit, ...]:
    """The favoured hits, and after them the other rivals with scores that cannot win."""
    favoured, rivals = case
    ids = {hit.concept.id for hit in favoured}
    others = [Hit(each, min(score, SIMILAR)) for each, score in rivals if each.id not in ids]
    return Shared([*(Hit(hit.concept, EXACT) for hit in favoured), *others])
