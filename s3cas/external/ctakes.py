"""The `ctakes` annotator."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cassis import Cas

from s3cas.external.segments import ensure_segments
from s3cas.framework.annotations.foreign import CTAKES, CTAKES_SENTENCE, CTAKES_TOKEN
from s3cas.framework.annotator import Annotator
from s3cas.framework.cas import Structure, annotate, arrays, elements, indexed, offsets, select
from s3cas.vocabulary.codes import standard_code
from s3cas.vocabulary.semantic_types import UNTYPED, abbreviation, is_type

_MENTION = f"{CTAKES}.textsem.IdentifiedAnnotation"
_NEGATED = {-1: True, 1: False}
"""By polarity. 0 is what a pipeline without an assertion step leaves."""


@dataclass
class Ctakes(Annotator):
    """Takes the concepts in cTAKES's XMI as candidates, with its sentences, tokens and tags."""

    reads = (f"{_MENTION}|{CTAKES_SENTENCE}|{CTAKES}.textspan.Segment",)
    writes = ("Sentence", "Token", "Token:pos", "Abbreviation", "Candidate")

    def process(self, cas: Cas) -> None:
        sentences, tokens = _with_text(cas, CTAKES_SENTENCE), _with_text(cas, CTAKES_TOKEN)
        if sentences and not indexed(cas, "Token"):
            annotate(cas, "Sentence", *offsets(sentences))
            tags = [token.partOfSpeech for token in tokens]
            annotate(cas, "Token", *offsets(tokens), pos=tags)
        ensure_segments(cas)
        _add_candidates(cas)


def _add_candidates(cas: Cas) -> None:
    # cTAKES repeats a span for each semantic group, and a concept for each code and type.
    repeats: dict[tuple[int, int, str], list[Structure]] = defaultdict(list)
    polarities: dict[tuple[int, int], set[int]] = defaultdict(set)
    for mention in _with_text(cas, _MENTION):
        concepts = list(filter(None, elements(mention.ontologyConceptArr)))
        for concept in concepts:
            # In our own export, a chosen concept without a CUI is followed by its standard codes.
            is_chosen = getattr(concept, "disambiguated", False)
            named = concepts[0] if is_chosen and _code(concept) else concept
            if identifier := getattr(concept, "cui", None) or named.code:
                repeats[mention.begin, mention.end, identifier].append(concept)
                polarities[mention.begin, mention.end].add(mention.polarity)
    if not repeats:
        return
    # cTAKES lists a span's concepts in no fixed order.
    keys = sorted(repeats)
    groups = [repeats[key] for key in keys]
    begins, ends, identifiers = zip(*keys, strict=True)
    cuis = [_first(group, "cui") for group in groups]
    negated = [_NEGATED.get(min(polarities[key[:2]] & {-1, 1}, default=0)) for key in keys]
    annotate(
        cas,
        "Candidate",
        begins,
        ends,
        conceptId=identifiers,
        codingScheme=[
            "UMLS" if cui else group[0].codingScheme or None
            for cui, group in zip(cuis, groups, strict=True)
        ],
        cui=cuis,
        finder=["ctakes"] * len(cuis),
        name=[_first(group, "preferredText") for group in groups],
        semanticTypes=arrays(cas, "String", map(_types, groups)),
        sources=arrays(cas, "String", (_values(group, "codingScheme") for group in groups)),
        codes=arrays(cas, "String", map(_codes, groups)),
        assessed=[None if each is None else True for each in negated],
        negated=negated,
    )


def _with_text(cas: Cas, type_name: str) -> list[Structure]:
    """The annotations of a type that cover more than white space. cTAKES has tokens for line
    breaks."""
    if not cas.typesystem.contains_type(type_name):
        return []
    text = cas.sofa_string
    return [each for each in select(cas, type_name) if text[each.begin : each.end].strip()]


def _values(concepts: Sequence[Structure], feature: str) -> list[str]:
    return sorted({value for each in concepts if (value := getattr(each, feature, None))})


def _first(concepts: Sequence[Structure], feature: str) -> str | None:
    return next(iter(_values(concepts, feature)), None)


def _code(concept: Structure) -> str | None:
    return standard_code(f"{concept.codingScheme}:{concept.code}")


def _codes(concepts: Sequence[Structure]) -> list[str]:
    return sorted(set(filter(None, map(_code, concepts))))


def _types(concepts: Sequence[Structure]) -> list[str]:
    codes = re.findall(r"\w+", " ".join(_values(concepts, "tui")))
    return list(dict.fromkeys(map(abbreviation, filter(is_type, codes)))) or [UNTYPED]
