"""Reviewed Mappings, which are the gold standard for training and scoring."""

from collections.abc import Sequence

import numpy as np
from cassis import Cas

from s3cas.framework.cas import Structure, elements, is_reviewed, select
from s3cas.framework.store import Array
from s3cas.senses.codes import name_code
from s3cas.senses.terms import SETTLED


def reviewed_mappings(cas: Cas) -> list[Structure]:
    """The Mappings that a person decided."""
    return list(filter(is_reviewed, select(cas, "Mapping")))


def fitting(gold: Structure, candidates: Sequence[Structure]) -> list[bool]:
    """Which candidates are right: those with the gold concept's id or CUI.

    Failing that, a concept whose coding scheme is known, as a reviewer's is, can only be another
    scheme's concept of the same name. Gold with a type only, or with a corpus's ids that cannot be
    compared, takes the candidates of its type.
    """
    ids = {gold.conceptId, gold.cui} - {None}
    exact = [not ids.isdisjoint((each.conceptId, each.cui)) for each in candidates]
    if any(exact):
        return exact
    if gold.conceptId and gold.codingScheme:
        return [
            each.codingScheme != gold.codingScheme
            and bool(gold.name)
            and name_code(gold.name) == name_code(each.name)
            for each in candidates
        ]
    return [
        gold.semanticType in elements(each.semanticTypes) and not (gold.cui and each.cui)
        for each in candidates
    ]


def chosen_rivals(cas: Cas, terms: Sequence[Structure]) -> Array:
    """For each rival of each ambiguous term, whether a reviewer chose it."""
    gold = {(mapping.begin, mapping.end): mapping for mapping in reviewed_mappings(cas)}
    flags: list[bool] = []
    for term in terms:
        if term.test not in SETTLED:
            rivals, label = term.candidates.elements, gold.get((term.begin, term.end))
            flags += fitting(label, rivals) if label else [False] * len(rivals)
    return np.array(flags, bool)
