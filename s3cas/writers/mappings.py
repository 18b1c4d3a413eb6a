"""A CAS's Mappings and Disorders as rows, which every flat export starts from."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.layers import Layer, layer
from s3cas.framework.annotations.mentions import FLAGS, is_disorder
from s3cas.framework.cas import elements, metadata
from s3cas.framework.errors import S3casError

_CONCEPT = {
    "concept_id": "conceptId",
    "coding_scheme": "codingScheme",
    "cui": "cui",
    "name": "name",
    "semantic_type": "semanticType",
    "confidence": "confidence",
    "method": "method",
}
ASSERTION = (*FLAGS, "experiencer", "section", "cue")
MAPPING_COLUMNS = ("begin", "end", "text", *_CONCEPT, "rivals", *ASSERTION)
DOCUMENT_COLUMNS = ("document", "document_id", "note_type")


def mapping_rows(cas: Cas, name: str | None = None) -> list[dict[str, Any]]:
    """One row for each Mapping or Disorder. An assertion that was not assessed is None."""
    if not isinstance(cas, Cas):
        raise S3casError(f"expected what a pipeline returns, not a {type(cas).__name__}")
    document, others = document_cells(cas, name)
    columns = mapping_columns(cas)
    columns["rivals"] = list(map(list, columns["rivals"]))
    return [
        {**document, **dict(zip(columns, row, strict=True)), **others}
        for row in zip(*columns.values(), strict=True)
    ]


def mapping_columns(cas: Cas) -> dict[str, Sequence[Any]]:
    found = layer(cas, "Mention")
    assertion = [found[name] for name in ASSERTION]
    if not all(assessed := found["assessed"]):
        assertion = [
            [value if known else None for value, known in zip(column, assessed, strict=True)]
            for column in assertion
        ]
    concept = [found[name] for name in _CONCEPT.values()]
    place = *found.offsets(), found.words(cas.sofa_string)
    columns = *place, *concept, _rivals(cas, found), *assertion
    return dict(zip(MAPPING_COLUMNS, columns, strict=True))


def document_cells(cas: Cas, name: str | None) -> tuple[dict[str, Any], dict[str, str]]:
    """The cells that say which document it is, and the input's other columns."""
    about = metadata(cas)
    cells = (name or about.documentId, about.documentId, about.noteType)
    columns = {}
    for column in elements(about.columns):
        heading = column.name
        while heading in DOCUMENT_COLUMNS or heading in MAPPING_COLUMNS or heading in columns:
            heading = f"input_{heading}"
        columns[heading] = column.value
    return dict(zip(DOCUMENT_COLUMNS, cells, strict=True)), columns


def mentions(cas: Cas) -> Layer:
    """The Mappings and Disorders, without a reviewer's verdicts that no candidate fits."""
    found = layer(cas, "Mention")
    if all(found["conceptId"]):
        return found
    kept = [
        place
        for place, each in enumerate(found.structures())
        if each.conceptId or each.semanticType or is_disorder(each)
    ]
    return found.only(kept)


def _rivals(cas: Cas, found: Layer) -> list[tuple[str, ...]]:
    """A Disorder's own, or else the other candidates of the term."""
    terms = layer(cas, "Term")
    links = terms.links("candidates")
    ids, bounds = links.column("conceptId"), pairwise(links.bounds)
    at = dict(zip(terms.rows("begin", "end"), bounds, strict=True))
    return [
        own or tuple([each for each in ids[start:stop] if each != chosen])
        for begin, end, chosen, own in found.rows("begin", "end", "conceptId", "rivals")
        for start, stop in [at.get((begin, end), (0, 0))]
    ]
