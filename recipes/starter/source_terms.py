"""The public sources' terms as they were before merging, and the concept that each one is.

Merging is generous: it joins a term to a concept that is a little broader or narrower, which is
good enough for finding names. A code or a parent needs the very same thing. So they are not
pooled while merging, but taken afterwards from the terms whose names agree with the concept's.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum

from recipes.starter import lists, names
from recipes.starter.draft import Draft
from s3cas.vocabulary.concept import Concept

_EMPTY_WORDS = {"disease", "disorder", "syndrome", "infectious", "infection", "gland", "of", "the"}


class Agreement(IntEnum):
    """How sure it is that a source's term is a concept. The surest comes first."""

    SAME_NAME = 0
    SYNONYM = 1
    """The list gives the term's name to the concept, or each has the other's name as a synonym."""
    MERGED = 2
    """They were merged, and the term has the concept's name or id. That is enough for parents."""


def snapshot(sources: Iterable[Iterable[Concept]]) -> dict[str, Concept]:
    """A copy of every term by its id, which pruning and merging leave alone."""
    return {t.id: replace(t, synonyms=list(t.synonyms)) for source in sources for t in source}


class SourceTerms:
    def __init__(self, terms: dict[str, Concept], draft: Draft) -> None:
        self.terms = terms
        self.homes: dict[str, Concept] = {}
        """The concept that each term is, by the term's id. Some terms have none."""
        self.of_concept: defaultdict[str, list[tuple[Agreement, Concept]]] = defaultdict(list)
        """The terms that each concept is, by the concept's id."""
        merged_into = {key: c for c in draft.concepts for key in (*c.other_ids, c.id)}
        refused = {
            (draft.get(name, "DISO").id, names.key(other))
            for name, others in lists.rows("not_the_same.tsv", 2)
            for other in lists.values(others)
        }
        for term in terms.values():
            rivals = [
                (agreement, concept)
                for agreement, concept in _agreements(term, merged_into.get(term.id), draft, terms)
                if (concept.id, names.key(term.name)) not in refused
            ]
            if rivals:
                agreement, concept = min(rivals, key=lambda rival: rival[0])
                self.homes[term.id] = concept
                self.of_concept[concept.id].append((agreement, term))

    def surest(
        self, concept: Concept, source: str, at_least: Agreement = Agreement.SYNONYM
    ) -> list[tuple[Agreement, Concept]]:
        """The terms of one source that agree best with a concept."""
        found = [
            (agreement, term)
            for agreement, term in self.of_concept[concept.id]
            if term.sources[0] == source and agreement <= at_least
        ]
        return [pair for pair in found if pair[0] == min(agreement for agreement, _ in found)]


def _agreements(
    term: Concept, merged_into: Concept | None, draft: Draft, terms: dict[str, Concept]
) -> Iterator[tuple[Agreement, Concept]]:
    key = names.key(term.name)
    holders = [c for c in draft.holders(term.name) if names.group(c) == names.group(term)]
    for concept in filter(None, [merged_into, *holders]):
        listed = draft.listed_names.get(concept.id)
        if names.key(concept.name) == key:
            yield Agreement.SAME_NAME, concept
        elif names.is_only_a_tumour(term.name) and names.is_malignant(concept.name):
            continue  # MeSH gives `breast cancer` as a name of Breast Neoplasms.
        elif key in map(names.key, listed or ()) or (
            concept is merged_into and _are_synonyms(term, concept, terms.get(concept.id))
        ):
            yield Agreement.SYNONYM, concept
        elif concept is merged_into and (
            concept.id in (term.id, *term.xrefs)
            or names.key(concept.name) in map(names.key, term.synonyms)
        ):
            yield Agreement.MERGED, concept


def _are_synonyms(term: Concept, concept: Concept, origin: Concept | None) -> bool:
    """`origin` is the term whose id the concept has. Sources list narrower things as synonyms, so
    each must name the other, and neither name may just add a word to the other."""
    if term is origin:
        return names.key(concept.name) in map(names.key, term.names)
    if origin is None or names.key(concept.name) not in map(names.key, term.names):
        return False
    ours, theirs = (set(names.key(each.name).split()) - _EMPTY_WORDS for each in (concept, term))
    is_mutual = names.key(term.name) in map(names.key, origin.names)
    return ours == theirs or (is_mutual and not ours < theirs and not theirs < ours)
