"""Mondo, DOID and HPO, each term typed by its ancestors."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from recipes.starter import lists
from s3cas.framework.files import open_text
from s3cas.vocabulary.concept import Concept
from s3cas.vocabulary.sources.obo import ontology_concept, read_terms, to_concept

_LEFT_OUT = "-"
_BRANCHES = [(branch, kind) for branch, kind, _ in lists.rows("ontology_types.tsv", 3)]


def read_json(path: Path) -> list[Concept]:
    """An ontology as INDRA stores it."""
    with open_text(path) as stream:
        terms = json.load(stream)
    concepts, parents = [], {}
    for term in terms:
        identifier = _prefixed(term["namespace"], term["id"])
        above = term.get("relations", {}).get("is_a", [])
        parents[identifier] = [_prefixed(term["namespace"], parent) for parent in above]
        xrefs = [_prefixed(xref["namespace"], xref["id"]) for xref in term.get("xrefs", [])]
        concepts.append(ontology_concept(identifier, term["name"], term.get("synonyms", []), xrefs))
    return _typed(concepts, parents)


def read_hpo(path: Path) -> list[Concept]:
    # An obsolete term has no parents, so it is in no branch.
    terms = [term for term in read_terms(path) if "is_a" in term]
    parents = {term["id"][0]: term["is_a"] for term in terms}
    return _typed([to_concept(term) for term in terms], parents)


def _prefixed(namespace: str, identifier: str) -> str:
    return identifier if ":" in identifier else f"{namespace.upper()}:{identifier}"


def _typed(concepts: list[Concept], parents: Mapping[str, Sequence[str]]) -> list[Concept]:
    @cache
    def lineage(identifier: str) -> frozenset[str]:
        return frozenset([identifier]).union(*map(lineage, parents.get(identifier, ())))

    kept = []
    for concept in concepts:
        above = lineage(concept.id)
        kind = next((kind for branch, kind in _BRANCHES if branch in above), _LEFT_OUT)
        if kind != _LEFT_OUT:
            concept.types, concept.parents = (kind,), tuple(parents[concept.id])
            kept.append(concept)
    return kept
