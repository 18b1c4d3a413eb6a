"""Writing a record to the CAS that has its text."""

import re

from cassis import Cas

from s3cas.external.metamap.record import Match, Record
from s3cas.external.segments import ensure_segments
from s3cas.framework.annotations.spans import Span, fragment_array
from s3cas.framework.cas import annotate, arrays, indexed
from s3cas.vocabulary.semantic_types import UNTYPED

_TOKEN = re.compile(
    r"\d+(?:[.:/]\d+)+|[^\W_]+(?:['’](?![sS]\b)[^\W_]+)*|(?<=\w)['’][sS]\b|_+|[^\s\ufeff]"
)


def add_record(cas: Cas, record: Record) -> None:
    """Write a record's annotations.

    Sentences and tokens that an earlier annotator has made stay, and get MetaMap's tags.
    """
    if record.complete and not indexed(cas, "Token"):
        _annotate(cas, "Sentence", record.sentences)
        _annotate(cas, "Token", [found.span() for found in _TOKEN.finditer(cas.sofa_string)])
    ensure_segments(cas)
    _annotate(cas, "Phrase", record.phrases)
    tags = {begin: (syntax, category) for begin, syntax, category in record.tags}
    for token in indexed(cas, "Token") if tags else ():
        token.syntaxType, category = tags.get(token.begin, (None, None))
        token.pos = token.pos or category
    _add_abbreviations(cas, record.abbreviations)
    if record.matches:
        _add_candidates(cas, record.matches)


def _annotate(cas: Cas, type_name: str, spans: list[Span], **features: list[str]) -> None:
    annotate(cas, type_name, [s[0] for s in spans], [s[1] for s in spans], **features)


def _add_abbreviations(cas: Cas, long_forms: dict[str, str]) -> None:
    """Mark every use of each short form, since MetaMap gives its definitions no offsets."""
    short_forms = sorted(filter(None, long_forms), key=len, reverse=True)
    if not short_forms:
        return
    known = {(each.begin, each.end): each for each in indexed(cas, "Abbreviation")}
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, short_forms))})(?!\w)"
    added = {}
    for found in re.finditer(pattern, cas.sofa_string):
        if found.span() in known:
            known[found.span()].expansion = long_forms[found[0]]
        else:
            added[found.span()] = long_forms[found[0]]
    _annotate(cas, "Abbreviation", list(added), expansion=list(added.values()))


def _add_candidates(cas: Cas, matches: list[Match]) -> None:
    spans, cuis, names, types, sources, matched, scores, negated, cues, _ = zip(
        *matches, strict=True
    )
    annotate(
        cas,
        "Candidate",
        [each[0][0] for each in spans],
        [each[-1][1] for each in spans],
        conceptId=cuis,
        codingScheme=["UMLS"] * len(cuis),
        cui=cuis,
        name=names,
        matchedName=matched,
        semanticTypes=arrays(cas, "String", (each or [UNTYPED] for each in types)),
        sources=arrays(cas, "String", sources),
        score=scores,
        fragments=[fragment_array(cas, tuple(each)) for each in spans],
        finder=["metamap"] * len(cuis),
        assessed=[None if each is None else True for each in negated],
        negated=negated,
        cue=cues,
    )
