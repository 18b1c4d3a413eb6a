"""What a note's page tells about one term, as plain data for its script."""

from typing import Any

from s3cas.framework.annotations.entries import Entry
from s3cas.framework.annotations.mentions import FLAGS, status_of
from s3cas.framework.cas import Structure, elements
from s3cas.vocabulary.codes import ICD10CM, LOINC, RXNORM, SNOMED, values_in
from s3cas.vocabulary.groups import group_of
from s3cas.vocabulary.semantic_types import GROUP, full_name, main_type

_FEATURES = ("name", "conceptId", "codingScheme", "cui", "confidence")
_ASSERTED = ("statusConfidence", "section", "cue")
_SYSTEMS = {SNOMED: "SNOMED CT", RXNORM: "RxNorm", ICD10CM: "ICD-10-CM", LOINC: "LOINC"}


def labelled_codes(codes: Any) -> list[tuple[str, str]]:
    """The name of each code system among these codes, with its codes."""
    found = ((name, values_in(system, codes)) for system, name in _SYSTEMS.items())
    return [(name, ", ".join(values)) for name, values in found if values]


def term_details(text: str, entry: Entry) -> dict[str, Any]:
    """The term's words, concept, status and rivals. What is not known is None."""
    details: dict[str, Any] = {
        "text": " … ".join(text[begin:end] for begin, end in entry.spans),
        "at": [entry.spans[0][0], entry.spans[-1][1]],
        "group": group_of(entry),
    }
    if mention := entry.mention:
        details |= {name: getattr(mention, name) for name in _FEATURES}
        details["type"] = mention.semanticType and full_name(mention.semanticType)
        details["codes"] = labelled_codes(elements(mention.codes)) or None
        details["status"] = status_of(mention)
        if mention.assessed:
            details |= {name: getattr(mention, name) for name in _ASSERTED}
            details["flags"] = [flag for flag in FLAGS if getattr(mention, flag)] or None
    if len(entry.candidates) > 1 or not (mention and mention.conceptId):
        shares = elements(entry.term and entry.term.probabilities)
        details["rivals"] = [
            _rival(candidate, shares[place] if place < len(shares) else None)
            for place, candidate in enumerate(entry.candidates)
            if candidate.conceptId or (candidate.semanticTypes and len(entry.candidates) > 1)
        ] or None
    return details


def _rival(candidate: Structure, probability: float | None) -> dict[str, Any]:
    kind = main_type(elements(candidate.semanticTypes))
    return {
        "id": candidate.conceptId,
        "name": candidate.name,
        "type": full_name(kind),
        "group": GROUP.get(kind, "NONE"),
        "score": candidate.similarity or candidate.score,
        "probability": probability,
    }
