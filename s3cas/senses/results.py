"""Writing what `s3` has decided into the CAS: Mentions, Patterns and each Term's probabilities."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.batch import slices
from s3cas.framework.annotations.columns import as_tuple, true_or_none
from s3cas.framework.annotations.layers import Layer, Rows, add_layer, layer, pick
from s3cas.framework.annotations.mentions import DISORDERS
from s3cas.framework.codebook import Coder, tabulated
from s3cas.framework.store import Array
from s3cas.senses.choices import Choices
from s3cas.senses.gold import reviewed_mappings
from s3cas.senses.patterns import describe_pattern
from s3cas.senses.reading import ReadNotes
from s3cas.senses.terms import TYPES, Rival
from s3cas.vocabulary.concept import CANDIDATE
from s3cas.vocabulary.semantic_types import main_type
from s3cas.vocabulary.wanted import Wanted

_COPIED = tuple(
    name if name in ("conceptId", "codingScheme", "cui", "name", "codes") else None
    for name in CANDIDATE
)
"""The features that a mention takes from its chosen candidate's row."""
# What MetaMap or cTAKES said of negation, which stands until `assertion` runs.
_COPIED_IF_SET = ("assessed", "negated", "cue")
_PATTERN = ("level", "format", "types", "semanticType")
_PATTERNS = Coder[tuple[Any, ...]]()
_FINDER = CANDIDATE.index("finder")
_IDENTITY = itemgetter(*map(CANDIDATE.index, ("conceptId", "cui", "semanticTypes")))
_is_context = tabulated(bool)(itemgetter(CANDIDATE.index("context")))


class Policy(NamedTuple):
    """Which of the chosen concepts get a Mapping; these are parameters of `s3`."""

    wanted: Wanted | None
    context_words: bool


def write_results(notes: ReadNotes, choices: Choices, policy: Policy) -> None:
    """Write what was chosen for the terms of some notes."""
    documents, terms, unmapped = notes.batch.documents, notes.terms, choices.unmapped.copy()
    for cas, own, part in zip(documents, terms.layers, terms.parts(), strict=True):
        unmapped[[part.start + term for term in _reviewed(cas, own)]] = True
    omitted = _omitted(notes, choices, policy) & ~unmapped
    shares, reasons, flags = choices.shares(), choices.reasons.tolist(), true_or_none(omitted)
    for own, part in zip(terms.layers, terms.parts(), strict=True):
        own["probabilities"], own["evidence"] = shares[part], reasons[part]
        own["omitted"] = flags[part]
    _write_patterns(notes, choices)
    mapped = ~unmapped & ~omitted
    # A Disorder where the finder `disorders` proposed the chosen concept, and else a Mapping.
    is_disorder = _is_disorder(notes.rivals[choices.winners])
    for disorders in _add_mentions("Disorder", notes, choices, mapped & is_disorder):
        _describe_rankings(disorders)
    _add_mentions("Mapping", notes, choices, mapped & ~is_disorder)


def _omitted(notes: ReadNotes, choices: Choices, policy: Policy) -> Array:
    """For each term, whether its concept only gives context, or is not among those asked for."""
    chosen = notes.rivals[choices.winners]
    omitted = _is_context(chosen) & (not policy.context_words)
    if wanted := policy.wanted:
        rows = zip(map(_IDENTITY, chosen), notes.terms.column("semanticType"), strict=True)
        kept = [wanted(concept, cui, own or [known]) for (concept, cui, own), known in rows]
        omitted |= ~np.array(kept, bool)
    return omitted


@tabulated(bool)
def _is_disorder(rival: Rival) -> bool:
    return rival[_FINDER] == "disorders"


@tabulated(object)
def _main_type(rival: Rival) -> str | None:
    return (rival[TYPES] and main_type(rival[TYPES])) or None


def _by_note(notes: ReadNotes, terms: Array) -> Iterator[tuple[int, slice, Array]]:
    """For each note that has any of these terms: its number, its part of them, and their places
    in its own layer."""
    for number, part in enumerate(slices(terms.searchsorted(notes.terms.bounds))):
        if part.start < part.stop:
            yield number, part, terms[part] - notes.terms.bounds[number]


def _write_patterns(notes: ReadNotes, choices: Choices) -> None:
    if not choices.patterns:
        return
    terms, keys, odds = map(np.concatenate, zip(*choices.patterns, strict=True))
    rows = _PATTERNS(map(describe_pattern, keys.tolist()))
    for number, part, places in _by_note(notes, terms):
        own = notes.terms.layers[number]
        add_layer(
            notes.batch.documents[number],
            "Pattern",
            own.array("begin")[places],
            own.array("end")[places],
            probability=odds[part],
            **Rows(_PATTERN, rows[part]).features(),
        )


def _add_mentions(type_name: str, notes: ReadNotes, choices: Choices, wanted: Array) -> list[Layer]:
    """Add a mention for each of the `wanted` terms, and return the layers of the notes with any."""
    if not len(terms := wanted.nonzero()[0]):
        return []
    winners, words = choices.winners[terms], notes.words[terms]
    chosen, methods = notes.rivals[winners], as_tuple(choices.methods[terms])
    confidences = choices.confidences[terms]
    confidences = np.where(np.isnan(confidences), np.array(None), confidences).tolist()
    known = pick(notes.terms.column("semanticType"), terms)
    types = [each or own for each, own in zip(known, _main_type(chosen).tolist(), strict=True)]
    added = []
    for number, part, places in _by_note(notes, terms):
        cas, own, links = (
            notes.batch.documents[number],
            notes.terms.layers[number],
            notes.links[number],
        )
        features = Rows(_COPIED, chosen[part]).features()
        for name in filter(links.target.may_have, _COPIED_IF_SET):
            first_rival = notes.bounds[notes.terms.bounds[number]]
            features[name] = pick(links.column(name), winners[part] - first_rival)
        for name in filter(own.may_have, ("fragments", "nested")):
            features[name] = pick(own[name], places)
        mentions = add_layer(
            cas,
            type_name,
            own.array("begin")[places],
            own.array("end")[places],
            words=words[part],
            semanticType=types[part],
            confidence=confidences[part],
            method=methods[part],
            candidates=links.only(places),
            **features,
        )
        _expand_abbreviations(cas, mentions)
        added.append(mentions)
    return added


def _describe_rankings(disorders: Layer) -> None:
    """Set the features that Disorders have beyond those of any Mention."""
    links = disorders.links("candidates")
    rows = links.rows("conceptId", "name", "similarity")
    scores, others = [], []
    for chosen, (start, stop) in zip(
        disorders["conceptId"], pairwise(as_tuple(links.bounds)), strict=True
    ):
        scores.append(next((row[2] for row in rows[start:stop] if row[0] == chosen), None))
        others.append([row for row in rows[start:stop] if row[0] not in (chosen, None)])
    disorders["group"], disorders["score"] = [DISORDERS] * len(scores), scores
    disorders["rivals"] = [[row[0] for row in each] for each in others]
    disorders["rivalNames"] = [[row[1] for row in each] for each in others]
    disorders["rivalScores"] = [[row[2] or 1.0 for row in each] for each in others]


def _expand_abbreviations(cas: Cas, mentions: Layer) -> None:
    """Give an abbreviation that the note does not define the name of its chosen concept."""
    abbreviations = layer(cas, "Abbreviation")
    if not abbreviations:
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
