"""A CAS's mentions as rows, which every flat export starts from."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.columns import as_tuple
from s3cas.framework.annotations.layers import Layer, layer
from s3cas.framework.annotations.mentions import FLAGS, STATUS_SOURCES, stated_status
from s3cas.framework.annotations.spans import pieces_column
from s3cas.framework.cas import REVIEWED, elements, metadata
from s3cas.framework.memo import memo
from s3cas.vocabulary.codes import COLUMNS, code_cells
from s3cas.vocabulary.semantic_types import GROUP

_CONCEPT = {
    "concept_id": "conceptId",
    "coding_scheme": "codingScheme",
    "cui": "cui",
    "name": "name",
    "semantic_type": "semanticType",
}
CODE_COLUMNS = tuple(COLUMNS.values())
_CHOICE = ("confidence", "method")
_STATUS = ("status", "status_confidence")
_SHAPE = ("nested", "fragments")
ASSERTION = (*FLAGS, "experiencer", "section", "cue")
MAPPING_COLUMNS = (
    *("begin", "end", "text"),
    *(*_CONCEPT, "group", *CODE_COLUMNS),
    *(*_CHOICE, "rivals"),
    *(*_STATUS, *ASSERTION, *_SHAPE),
)
DOCUMENT_COLUMNS = ("document", "document_id", "note_type")


def mapping_columns(cas: Cas) -> dict[str, Sequence[Any]]:
    found = layer(cas, "Mention")
    assertion = [found[name] for name in ASSERTION]
    if not all(assessed := found["assessed"]):
        assertion = [
            [value if known else None for value, known in zip(column, assessed, strict=True)]
            for column in assertion
        ]
    codes = code_columns(found["codes"])
    concept = *(found[name] for name in _CONCEPT.values()), _groups(found), *codes
    choice = *(found[name] for name in _CHOICE), _rivals(found)
    place = *found.offsets(), found.words(cas.sofa_string)
    # Java UIMA gives an unset confidence back as 0.
    status = statuses(found), [each or None for each in found["statusConfidence"]]
    columns = *place, *concept, *choice, *status, *assertion, *_shape(found)
    return dict(zip(MAPPING_COLUMNS, columns, strict=True))


def code_columns(codes: Sequence[Sequence[str] | None]) -> list[Sequence[str | None]]:
    """The columns in `CODE_COLUMNS`, from a column of the feature `codes`."""
    rows = [_code_row(tuple(each or ())) for each in codes]
    return list(zip(*rows, strict=True)) if rows else [()] * len(CODE_COLUMNS)


@memo
def _code_row(codes: tuple[str, ...]) -> tuple[str | None, ...]:
    return tuple(cell or None for cell in code_cells(codes))


def _groups(found: Layer) -> list[str | None]:
    """Each mention's semantic group. One that has no semantic type may still state its group."""
    return list(map(GROUP.get, found["semanticType"], found["group"]))


def document_cells(
    cas: Cas, name: str | None, taken: Collection[str] = MAPPING_COLUMNS
) -> tuple[dict[str, Any], dict[str, str]]:
    """The cells that say which document it is, and the input's other columns.

    One of those whose name is `taken` by the table gets `input_` before it.
    """
    about = metadata(cas)
    cells = (name or about.documentId, about.documentId, about.noteType)
    columns = {}
    for column in elements(about.columns):
        heading = column.name
        while heading in DOCUMENT_COLUMNS or heading in taken or heading in columns:
            heading = f"input_{heading}"
        columns[heading] = column.value
    return dict(zip(DOCUMENT_COLUMNS, cells, strict=True)), columns


def mentions(cas: Cas) -> Layer:
    """The mentions, without a reviewer's verdicts that no candidate fits."""
    found = layer(cas, "Mention")
    if all(found["conceptId"]):
        return found
    rows = found.rows("method", "conceptId", "semanticType", "group")
    return found.only(
        [p for p, (method, *said) in enumerate(rows) if method != REVIEWED or any(said)]
    )


def statuses(found: Layer) -> Sequence[str | None]:
    """The status of each mention, also where another tool gave it flags only."""
    if all(column := found["status"]):
        return column
    return list(map(stated_status, found.rows(*STATUS_SOURCES)))


def _rivals(found: Layer) -> list[tuple[str, ...]]:
    """For each mention, the ids of the candidates that were not chosen."""
    links = found.links("candidates")
    ids, bounds = links.column("conceptId"), as_tuple(links.bounds)
    return [
        tuple([each for each in ids[start:stop] if each and each != chosen])
        for chosen, (start, stop) in zip(found["conceptId"], pairwise(bounds), strict=True)
    ]


def _shape(found: Layer) -> tuple[list[bool], Sequence[str | None]]:
    """The columns `nested` and `fragments`. The latter has offsets, such as `0-6|19-25`."""
    nested = list(map(bool, found["nested"]))
    if not any(found["fragments"]):
        return nested, [None] * len(found)
    return nested, [
        "|".join(f"{begin}-{end}" for begin, end in span) if len(span) > 1 else None
        for span in pieces_column(found)
    ]
