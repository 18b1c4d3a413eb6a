"""Writing what `s3` has decided into the CAS."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, add_layer, layer, pick
from s3cas.framework.cas import offsets
from s3cas.framework.memo import memo
from s3cas.senses import decision
from s3cas.senses.gold import reviewed_mappings
from s3cas.senses.patterns import describe_pattern
from s3cas.senses.reading import Note
from s3cas.senses.terms import SCORE, SINGLE, Contenders, Rival, score
from s3cas.vocabulary.concept import CANDIDATE
from s3cas.vocabulary.semantic_types import main_type

Outcome = tuple[int, float, str, list[float], str | None, Sequence[tuple[int, float]]]
"""For an open term: the winner's place or -1, the confidence, the method, every rival's
probability, the evidence, and the keys and probabilities of its patterns."""


def write_results(read: Note, outcomes: Iterator[Outcome]) -> None:
    """Takes one of the `outcomes` for each term that is not settled."""
    cas, _, note, defined = read
    terms, bounds, size = note.terms, note.links.bounds, len(note.terms)
    winners, confidences, methods = list(bounds[:-1]), [1.0] * size, list(terms["test"])
    shares: list[Sequence[float] | None] = [None] * size
    reasons: list[str | None] = [None] * size
    patterns, unmapped = [], {each.term for each in defined if each.contradicted}
    for term, settled in enumerate(note.settled):
        if not settled:
            winner, confidences[term], method, shares[term], reasons[term], known = next(outcomes)
            winners[term] += winner
            methods[term] = methods[term] or method
            if winner < 0:
                unmapped.add(term)
            for key, probability in known:
                patterns.append((term, probability, *describe_pattern(key)))
        elif methods[term] != SINGLE:
            confidences[term] = _confidence(note.rivals_of(term))
    terms["probabilities"], terms["evidence"] = shares, reasons
    if patterns:
        places, odds, levels, formats, sequences, types = zip(*patterns, strict=True)
        add_layer(
            cas,
            "Pattern",
            pick(terms["begin"], places),
            pick(terms["end"], places),
            level=levels,
            format=formats,
            types=sequences,
            semanticType=types,
            probability=odds,
        )
    columns = [*terms.offsets(), terms["semanticType"], winners, confidences, methods]
    if unmapped := unmapped.union(_reviewed(cas, terms)):
        mapped = [term for term in range(size) if term not in unmapped]
        columns = [pick(column, mapped) for column in columns]
    _write_mappings(cas, note, *columns)


def _write_mappings(cas: Cas, note: Contenders, *columns: Sequence[Any]) -> None:
    begins, ends, known_types, winners, confidences, methods = columns
    if not winners:
        return
    chosen = dict(zip(CANDIDATE, zip(*pick(note.rivals, winners), strict=True), strict=True))
    # What MetaMap or cTAKES said of negation stands until `assertion` runs.
    said = filter(note.links.target.may_have, ("assessed", "negated", "cue"))
    mappings = add_layer(
        cas,
        "Mapping",
        begins,
        ends,
        semanticType=[
            known or main_type(types or ())
            for known, types in zip(known_types, chosen["semanticTypes"], strict=True)
        ],
        confidence=confidences,
        method=methods,
        **{name: chosen[name] for name in ("conceptId", "codingScheme", "cui", "name")},
        **{name: pick(note.links.column(name), winners) for name in said},
    )
    _expand_abbreviations(cas, mappings)


@memo
def _confidence(rivals: Sequence[Rival]) -> float:
    scores = [score(rival[SCORE]) for rival in rivals]
    # Each 40 points of score make a rival e times less likely.
    odds = sum(math.exp((each - scores[0]) / 40) for each in scores)
    return round(min(1 / odds, decision.MAX_CONFIDENCE), 3)


def _expand_abbreviations(cas: Cas, mappings: Layer) -> None:
    abbreviations, (begins, ends) = layer(cas, "Abbreviation"), mappings.offsets()
    expansions, inferred = list(abbreviations["expansion"]), list(abbreviations["inferred"])
    names = mappings["name"]
    for place, (begin, end) in enumerate(abbreviations.rows("begin", "end")):
        at = bisect_left(begins, begin)
        if not expansions[place] and at < len(begins) and (begins[at], ends[at]) == (begin, end):
            expansions[place], inferred[place] = names[at], True
    abbreviations["expansion"], abbreviations["inferred"] = expansions, inferred


def _reviewed(cas: Cas, terms: Layer) -> Iterator[int]:
    """The terms that overlap something a reviewer has decided."""
    begins, ends = offsets(reviewed_mappings(cas))
    reach = [0, *accumulate(ends, max)]
    for term, (begin, end) in enumerate(terms.rows("begin", "end") if begins else ()):
        if reach[bisect_right(begins, end - 1)] > begin:
            yield term
