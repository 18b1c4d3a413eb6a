"""Writing what `s3` has decided into the CAS: Mentions, Patterns and each Term's probabilities."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count, islice, pairwise
from operator import itemgetter, not_
from typing import Any, NamedTuple

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, add_layer, layer, pick
from s3cas.framework.annotations.mentions import DISORDERS
from s3cas.framework.memo import memo
from s3cas.senses import decision
from s3cas.senses.gold import reviewed_mappings
from s3cas.senses.patterns import describe_pattern
from s3cas.senses.reading import ReadNote
from s3cas.senses.terms import ID, RANKED, SCORE, SINGLE, NoteTerms, Rival, score
from s3cas.vocabulary.concept import CANDIDATE
from s3cas.vocabulary.semantic_types import main_type
from s3cas.vocabulary.wanted import Wanted

Outcome = tuple[int, float, str, list[float], str | None, Sequence[tuple[int, float]]]
"""For an ambiguous term: the winner's place or -1, the confidence, the method, every rival's
probability, the evidence, and the keys and probabilities of its patterns."""

UNLISTED = "unlisted"
_CONTEXT = itemgetter(CANDIDATE.index("context"))
_COPIED = ("conceptId", "codingScheme", "cui", "name")
# The last three are what MetaMap or cTAKES said of negation, which stands until `assertion` runs.
_COPIED_IF_SET = ("codes", "assessed", "negated", "cue")


@dataclass
class _Choices:
    """For each term of a note: the number of the chosen rival, how sure that is, and why."""

    winners: list[int]
    confidences: list[float | None]
    methods: list[str | None]


class Policy(NamedTuple):
    """Which of the chosen concepts get a Mapping; these are parameters of `s3`."""

    wanted: Wanted | None
    context_words: bool
    threshold: float


def write_results(
    read: ReadNote, outcomes: Iterator[Outcome], doubts: Iterator[float], policy: Policy
) -> None:
    """Write one note's results.

    It takes one of `outcomes` for each ambiguous term, and for every term one of `doubts`, the
    probability of "none of these".
    """
    cas, _, note, defined = read
    terms, size = note.terms, len(note.terms)
    choices = _Choices(list(note.links.bounds[:-1]), [1.0] * size, list(terms["test"]))
    confidences, methods = choices.confidences, choices.methods
    shares: list[Sequence[float] | None] = [None] * size
    reasons: list[str | None] = [None] * size
    patterns, unmapped = [], {each.term for each in defined if each.contradicted}
    for term, settled in enumerate(note.settled):
        if not settled:
            winner, confidences[term], method, shares[term], reasons[term], known = next(outcomes)
            choices.winners[term] += winner
            methods[term] = methods[term] or method
            if winner < 0:
                unmapped.add(term)
            for key, probability in known:
                patterns.append((term, probability, *describe_pattern(key)))
        elif methods[term] not in (SINGLE, RANKED):
            confidences[term] = _confidence(note.rivals_of(term))
    own_doubts, explained = list(islice(doubts, size)), {each.term for each in defined}
    for term in compress(count(), own_doubts):
        if term not in explained and methods[term] != RANKED:
            listed = min(1 - own_doubts[term], decision.MAX_CONFIDENCE)
            confidences[term] = confidence = round((confidences[term] or 0) * listed, 3)
            if among_rivals := shares[term]:
                shares[term] = [round(share * listed, 3) for share in among_rivals]
            if confidence < policy.threshold:
                unmapped.add(term)
    _mark_unlisted(note, choices)
    if RANKED in methods:
        _take_over_rankings(note, choices)
    terms["probabilities"], terms["evidence"] = shares, reasons
    _write_patterns(cas, terms, patterns)
    unmapped.update(_reviewed(cas, terms))
    omitted: set[int] = set()
    if not policy.context_words:
        omitted.update(compress(count(), map(_CONTEXT, pick(note.rivals, choices.winners))))
    if policy.wanted:
        omitted.update(_unwanted(note, choices, policy.wanted))
    omitted -= unmapped
    terms["omitted"] = [True if term in omitted else None for term in range(size)]
    unmapped |= omitted
    mapped = [term for term in range(size) if term not in unmapped] if unmapped else range(size)
    _write_mentions(cas, note, choices, mapped)


def _unwanted(note: NoteTerms, choices: _Choices, wanted: Wanted) -> Iterator[int]:
    """The terms whose chosen concept is outside the groups and the value set that are asked for."""
    concepts = note.links.rows("conceptId", "cui", "semanticTypes")
    types = note.terms["semanticType"]
    for term, winner in enumerate(choices.winners):
        concept_id, cui, own_types = concepts[winner]
        if not wanted(concept_id, cui, own_types or [types[term]]):
            yield term


def _mark_unlisted(note: NoteTerms, choices: _Choices) -> None:
    """A term whose one candidate has a type and no concept is `unlisted`, with no confidence."""
    concepts = map(itemgetter(ID), pick(note.rivals, choices.winners))
    for term in compress(count(), map(not_, concepts)):
        if choices.methods[term] == SINGLE:
            choices.methods[term], choices.confidences[term] = UNLISTED, None


def _take_over_rankings(note: NoteTerms, choices: _Choices) -> None:
    """Where a finder has ranked a term's candidates, its method and confidence stand."""
    methods, confidences = note.links.column("method"), note.links.column("confidence")
    for term, winner in enumerate(choices.winners):
        if choices.methods[term] == RANKED:
            choices.methods[term], choices.confidences[term] = methods[winner], confidences[winner]


def _write_patterns(cas: Cas, terms: Layer, patterns: Sequence[tuple[Any, ...]]) -> None:
    if not patterns:
        return
    places, odds, levels, formats, sequences, types = zip(*patterns, strict=True)
    add_layer(
        cas,
        "Pattern",
        *(pick(column, places) for column in terms.offsets()),
        level=levels,
        format=formats,
        types=sequences,
        semanticType=types,
        probability=odds,
    )


def _write_mentions(cas: Cas, note: NoteTerms, choices: _Choices, mapped: Sequence[int]) -> None:
    """A Disorder where the finder `disorders` proposed the chosen concept, or else a Mapping."""
    if not mapped:
        return
    finders = pick(note.links.column("finder"), choices.winners)
    if "disorders" in finders:
        disorders = [term for term in mapped if finders[term] == "disorders"]
        mapped = [term for term in mapped if finders[term] != "disorders"]
        _describe_rankings(_add_mentions(cas, "Disorder", note, choices, disorders))
    _add_mentions(cas, "Mapping", note, choices, mapped)


def _add_mentions(
    cas: Cas, type_name: str, note: NoteTerms, choices: _Choices, places: Sequence[int]
) -> Layer:
    """Add a mention for each of the terms at these places."""
    terms, links = note.terms, note.links

    def of_terms(column: Sequence[Any]) -> Sequence[Any]:
        return column if len(places) == len(column) else pick(column, places)

    winners = of_terms(choices.winners)
    rivals = zip(*pick(note.rivals, winners), strict=True) if winners else [()] * len(CANDIDATE)
    chosen = dict(zip(CANDIDATE, rivals, strict=True))
    types = zip(of_terms(terms["semanticType"]), chosen["semanticTypes"], strict=True)
    mentions = add_layer(
        cas,
        type_name,
        of_terms(terms["begin"]),
        of_terms(terms["end"]),
        semanticType=[known or (own and main_type(own)) or None for known, own in types],
        confidence=of_terms(choices.confidences),
        method=of_terms(choices.methods),
        candidates=links.only(places),
        **{name: chosen[name] for name in _COPIED},
        **{
            name: chosen.get(name) or pick(links.column(name), winners)
            for name in filter(links.target.may_have, _COPIED_IF_SET)
        },
        **{name: of_terms(terms[name]) for name in filter(terms.may_have, ("fragments", "nested"))},
    )
    _expand_abbreviations(cas, mentions)
    return mentions


def _describe_rankings(disorders: Layer) -> None:
    """Set the features that Disorders have beyond those of any Mention."""
    if not disorders:
        return
    links = disorders.links("candidates")
    rows = links.rows("conceptId", "name", "similarity")
    scores, others = [], []
    for chosen, (start, stop) in zip(disorders["conceptId"], pairwise(links.bounds), strict=True):
        scores.append(next((row[2] for row in rows[start:stop] if row[0] == chosen), None))
        others.append([row for row in rows[start:stop] if row[0] not in (chosen, None)])
    disorders["group"], disorders["score"] = [DISORDERS] * len(scores), scores
    disorders["rivals"] = [[row[0] for row in each] for each in others]
    disorders["rivalNames"] = [[row[1] for row in each] for each in others]
    disorders["rivalScores"] = [[row[2] or 1.0 for row in each] for each in others]


@memo
def _confidence(rivals: Sequence[Rival]) -> float:
    """The confidence in a term that its candidates' scores have settled."""
    scores = [score(rival[SCORE]) for rival in rivals]
    # Each 40 points of score make a rival e times less likely.
    odds = sum(math.exp((each - scores[0]) / 40) for each in scores)
    return round(min(1 / odds, decision.MAX_CONFIDENCE), 3)


def _expand_abbreviations(cas: Cas, mentions: Layer) -> None:
    """Give an abbreviation that the note does not define the name of its chosen concept."""
    abbreviations = layer(cas, "Abbreviation")
    if not (mentions and abbreviations):
        return
    begins, ends = mentions.offsets()
    expansions, inferred = list(abbreviations["expansion"]), list(abbreviations["inferred"])
    names = mentions["name"]
    for place, (begin, end) in enumerate(abbreviations.rows("begin", "end")):
        at = bisect_left(begins, begin)
        same = at < len(begins) and (begins[at], ends[at]) == (begin, end)
        if same and names[at] and not expansions[place]:
            expansions[place], inferred[place] = names[at], True
    abbreviations["expansion"], abbreviations["inferred"] = expansions, inferred


def _reviewed(cas: Cas, terms: Layer) -> Iterator[int]:
    """The terms that a reviewer has decided, or replaced by another span that overlaps them."""
    decided = {(each.begin, each.end) for each in reviewed_mappings(cas)}
    if not decided:
        return
    spans = list(terms.rows("begin", "end"))
    redrawn = sorted(decided.difference(spans))
    begins = [begin for begin, _ in redrawn]
    reach = [0, *accumulate((end for _, end in redrawn), max)]
    for term, (begin, end) in enumerate(spans):
        if (begin, end) in decided or reach[bisect_right(begins, end - 1)] > begin:
            yield term
