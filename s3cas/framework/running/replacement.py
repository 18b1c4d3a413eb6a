"""Noticing that a pipeline has put its own concepts in place of those that its input had."""

from cassis import Cas

from s3cas.framework.annotations.foreign import CTAKES
from s3cas.framework.annotations.layers import layer
from s3cas.framework.cas import elements, metadata
from s3cas.framework.errors import plural

_CTAKES_MENTION = f"{CTAKES}.textsem.IdentifiedAnnotation"
OURS, OF_CTAKES = 1, 2
"""Whose concepts a document has lost. 0 is nobody's."""

Concepts = set[tuple[int, int, str]]


def concepts_in(cas: Cas) -> Concepts:
    return {row for row in layer(cas, "Mention").rows("begin", "end", "conceptId") if row[2]}


def replaced_in(cas: Cas, before: Concepts) -> int:
    """Whose concepts the annotated CAS no longer gives, if it came with those `before`."""
    after = concepts_in(cas)
    if before - after:
        return OURS
    if after - before and "ctakes" not in elements(metadata(cas).annotators):
        known = cas.typesystem.contains_type(_CTAKES_MENTION)
        mentions = cas.select(_CTAKES_MENTION) if known else []
        if any(elements(mention.ontologyConceptArr) for mention in mentions):
            return OF_CTAKES
    return 0


def warning(whose: int, documents: int, pipeline_name: str) -> str:
    kind, remedy = {
        OURS: ("concepts", "`-p convert` keeps them as they are"),
        OF_CTAKES: ("cTAKES's concepts", "`-p ctakes` chooses among cTAKES's instead"),
    }[whose]
    return (
        f"{plural(documents, 'document')} came with {kind}, which the pipeline '{pipeline_name}' "
        f"replaced with its own in the Mappings; {remedy}"
    )
