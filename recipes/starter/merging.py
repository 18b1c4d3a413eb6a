"""Merging the public sources, so that each name is left with one concept.

Sources repeat a name on a disease, its parent, its inherited form and its phenotype. No context
could tell those apart, and truly ambiguous terms get their senses from the model-written list.
"""

import re
from functools import partial

from recipes.starter import names
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.merge import absorb, merge

_RARE_FORM = re.compile(r"familial|hereditary|inherited|congenital|autosomal|linked|\d", re.I)


def merge_public(sources: list[list[Concept]]) -> list[Concept]:
    """One list of concepts from the `sources`, of which the most trusted comes first."""
    concepts = [concept for source in sources for concept in source]
    _drop_common_names_of_rare_forms(concepts)
    claims = _claims(concepts)
    merged = _fold_namesakes(merge(sources, by_name=True))
    holders: dict[str, list[Concept]] = {}
    for concept in merged:
        for key in set(map(names.key, concept.names)):
            holders.setdefault(key, []).append(concept)

    def owns(concept: Concept, name: str) -> bool:
        key = names.key(name)
        return concept is min(
            holders[key],
            key=lambda c: (names.key(c.name) != key, claims[key] not in (c.id, *c.xrefs)),
        )

    # Decided for all before any is changed, since losing a name may change the preferred one.
    owned = [set(filter(partial(owns, concept), concept.names)) for concept in merged]
    return [c for c, kept in zip(merged, owned, strict=True) if names.keep(c, kept.__contains__)]


def _drop_common_names_of_rare_forms(concepts: list[Concept]) -> None:
    """Take a common problem's name, such as `ventriculomegaly`, from its inherited forms."""
    common = {names.key(c.name) for c in concepts if not _RARE_FORM.search(c.name)}
    for concept in concepts:
        if _RARE_FORM.search(concept.name) and concept.sources[0] in ("MONDO", "DOID"):
            concept.synonyms = [n for n in concept.synonyms if names.key(n) not in common]


def _claims(concepts: list[Concept]) -> dict[str, str]:
    """For each name, the id of the first concept that prefers it, or else that has it."""
    claims: dict[str, str] = {}
    for concept in concepts:
        claims.setdefault(names.key(concept.name), concept.id)
    for concept in concepts:
        for name in concept.synonyms:
            claims.setdefault(names.key(name), concept.id)
    return claims


def _fold_namesakes(concepts: list[Concept]) -> list[Concept]:
    """Join concepts of one group and preferred name, which `merge` may have kept apart."""
    first: dict[tuple[str, str], Concept] = {}
    for concept in concepts:
        twin = first.setdefault((names.group(concept), names.key(concept.name)), concept)
        if twin is not concept:
            absorb(twin, concept)
    return list(first.values())
