"""Writing what `s3` has decided into the CAS."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.senses import decision
from s3cas.senses.definitions import contradicted
from s3cas.senses.gold import reviewed_mappings
from s3cas.senses.patterns import describe_pattern
from s3cas.senses.terms import SETTLED, SINGLE, score
from s3cas.vocabulary.semantic_types import main_type

Outcome = tuple[int, float, str, list[float], str | None, Sequence[tuple[int, float]]]
"""For an open term: the winner's place or -1, the confidence, the method, every rival's
probability, the evidence, and the keys and probabilities of its patterns."""
Choice = tuple[Structure, Structure, float, str]
"""A term, its chosen candidate, the confidence and the method."""


def write_results(cas: Cas, terms: Sequence[Structure], outcomes: Iterator[Outcome]) -> None:
    """Takes one of the `outcomes` for each term that is not settled."""
    choices: list[Choice] = []
    open_terms, shares, patterns = [], [], []
    for term in terms:
        test, candidates = term.test, term.candidates.elements
        if test in SETTLED:
            confidence = 1.0 if test == SINGLE else _confidence(*map(score, candidates))
            choices.append((term, candidates[0], confidence, test))
            continue
        winner, confidence, method, probabilities, term.evidence, known = next(outcomes)
        open_terms.append(term)
        shares.append(probabilities)
        for key, probability in known:
            patterns.append((term.begin, term.end, probability, *describe_pattern(key)))
        if winner >= 0:
            choices.append((term, candidates[winner], confidence, test or method))
    for term, array in zip(open_terms, cases.arrays(cas, "Double", shares), strict=True):
        term.probabilities = array
    if patterns:
        begins, ends, odds, levels, formats, sequences, types = zip(*patterns, strict=True)
        cases.annotate(
            cas,
            "Pattern",
            begins,
            ends,
            level=levels,
            format=formats,
            types=cases.arrays(cas, "String", sequences),
            semanticType=types,
            probability=odds,
        )
    if excluded := contradicted(cas, terms):
        choices = [choice for choice in choices if choice[0].begin not in excluded]
    _write_mappings(cas, choices)


def _write_mappings(cas: Cas, choices: list[Choice]) -> None:
    if reviewed := reviewed_mappings(cas):
        choices = _outside(choices, reviewed)
    if not choices:
        return
    chosen_terms, winners, confidences, methods = zip(*choices, strict=True)
    mappings = cases.annotate(
        cas,
        "Mapping",
        *cases.offsets(chosen_terms),
        conceptId=[each.conceptId for each in winners],
        codingScheme=[each.codingScheme for each in winners],
        cui=[each.cui for each in winners],
        name=[each.name for each in winners],
        semanticType=[
            term.semanticType or main_type(cases.elements(winner.semanticTypes))
            for term, winner in zip(chosen_terms, winners, strict=True)
        ],
        confidence=confidences,
        method=methods,
        # What MetaMap or cTAKES said of negation stands until `assertion` runs.
        assessed=[each.assessed for each in winners],
        negated=[each.negated for each in winners],
        cue=[each.cue for each in winners],
    )
    _expand_abbreviations(cas, mappings)


@lru_cache(maxsize=1000)
def _confidence(*scores: int) -> float:
    # Each 40 points of score make a rival e times less likely.
    odds = sum(math.exp((each - scores[0]) / 40) for each in scores)
    return round(min(1 / odds, decision.MAX_CONFIDENCE), 3)


def _expand_abbreviations(cas: Cas, mappings: Sequence[Structure]) -> None:
    undefined = [each for each in cases.select(cas, "Abbreviation") if not each.expansion]
    at_begin = {mapping.begin: mapping for mapping in mappings} if undefined else {}
    for abbreviation in undefined:
        mapping = at_begin.get(abbreviation.begin)
        if mapping and mapping.end == abbreviation.end:
            abbreviation.expansion, abbreviation.inferred = mapping.name, True


def _outside(choices: list[Choice], reviewed: list[Structure]) -> list[Choice]:
    """The choices that overlap nothing a reviewer has decided."""
    begins, ends = cases.offsets(reviewed)
    reach = [0, *accumulate(ends, max)]
    return [c for c in choices if reach[bisect_right(begins, c[0].end - 1)] <= c[0].begin]
