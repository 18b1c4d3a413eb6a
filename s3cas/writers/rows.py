"""The tables that a CAS gives: mappings, medications, measurements, and one for any other type."""

from collections.abc import Callable, Sequence
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.features import primitive_kind
from s3cas.framework.annotations.layers import layer
from s3cas.framework.annotations.mentions import FLAGS
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.internals import find_type
from s3cas.framework.typesystem import full_name
from s3cas.writers import facts, mappings

Columns = dict[str, Sequence[Any]]
ColumnTypes = dict[str, str]
"""Each column's name with its type, as Arrow spells it. `strings` is a list of texts."""

_SHIPPED: dict[str, tuple[Sequence[str], Callable[[Cas], Columns]]] = {
    "mappings": (mappings.MAPPING_COLUMNS, mappings.mapping_columns),
    "medications": (facts.MEDICATION_COLUMNS, facts.medication_columns),
    "measurements": (facts.MEASUREMENT_COLUMNS, facts.measurement_columns),
}
TABLES = tuple(_SHIPPED)
_NOT_TEXT = {
    **dict.fromkeys(("begin", "end"), "int32"),
    **dict.fromkeys(("confidence", "status_confidence"), "double"),
    **dict.fromkeys(("times_per_day", "value", "value_high"), "double"),
    **dict.fromkeys((*FLAGS, "nested", "as_needed"), "bool"),
    "rivals": "strings",
}
_FEATURE_TYPES = {
    **dict.fromkeys(("Byte", "Short", "Integer", "Long"), "int64"),
    **dict.fromkeys(("Float", "Double"), "double"),
    **{"Boolean": "bool", "String": "string", "StringArray": "strings"},
}
_PLACE = {"begin": "int32", "end": "int32", "text": "string"}


def table_rows(cas: Cas, table: str, name: str | None = None) -> list[dict[str, Any]]:
    """The rows of `mappings`, `medications` or `measurements`, or of the type with this name."""
    if not isinstance(cas, Cas):
        raise S3casError(f"expected what a pipeline returns, not a {type(cas).__name__}")
    types, columns = column_types(table, cas.typesystem), table_columns(cas, table)
    document, others = mappings.document_cells(cas, name, columns)
    for column in (each for each, kind in types.items() if kind == "strings"):
        columns[column] = [list(value or ()) for value in columns[column]]
    return [
        {**document, **dict(zip(columns, row, strict=True)), **others}
        for row in zip(*columns.values(), strict=True)
    ]


def mapping_rows(cas: Cas, name: str | None = None) -> list[dict[str, Any]]:
    """One row for each mention. An assertion that was not assessed is None."""
    return table_rows(cas, "mappings", name)


def table_columns(cas: Cas, table: str) -> Columns:
    """A table's own columns, which are all but those of the document."""
    if table in _SHIPPED:
        return _SHIPPED[table][1](cas)
    found = layer(cas, table)
    columns = dict(zip(_PLACE, (*found.offsets(), found.words(cas.sofa_string)), strict=True))
    for column, feature in _features(found.type).items():
        values = found[feature.name]
        if primitive_kind(feature) not in _FEATURE_TYPES:
            values = [None if value is None else value.get_covered_text() for value in values]
        columns[column] = values
    return columns


def column_types(table: str, typesystem: Any = None) -> ColumnTypes:
    """The columns that `table_columns` gives. Only the table of a type needs the type system."""
    if table in _SHIPPED:
        return {name: _NOT_TEXT.get(name, "string") for name in _SHIPPED[table][0]}
    cas_type = find_type(typesystem, full_name(table))
    if cas_type is None or not is_annotation(cas_type):
        raise unknown("table or annotation type", table, TABLES)
    kinds = {name: primitive_kind(feature) for name, feature in _features(cas_type).items()}
    return _PLACE | {name: _FEATURE_TYPES.get(kind, "string") for name, kind in kinds.items()}


def arrow_fields(types: ColumnTypes) -> list[tuple[str, Any]]:
    """The columns as the fields of an Arrow schema."""
    import pyarrow

    strings = pyarrow.list_(pyarrow.string())
    return [(name, strings if kind == "strings" else kind) for name, kind in types.items()]


def is_annotation(cas_type: Any) -> bool:
    return bool(cas_type.typesystem.is_instance_of(cas_type.name, "uima.tcas.Annotation"))


def _features(cas_type: Any) -> dict[str, Any]:
    """The features that fit in a cell, by column. One that refers to a span gives its text."""
    taken = (*mappings.DOCUMENT_COLUMNS, *_PLACE)
    return {
        f"feature_{feature.name}" if feature.name in taken else feature.name: feature
        for feature in cas_type.all_features
        if feature.name not in ("begin", "end", "sofa")
        and (primitive_kind(feature) in _FEATURE_TYPES or is_annotation(feature.rangeType))
    }
