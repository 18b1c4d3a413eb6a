"""Making a cassis CAS, and selecting and adding its annotations in bulk."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from cassis import Cas, TypeSystem

from s3cas.framework import internals
from s3cas.framework.annotations.features import check_feature, check_length
from s3cas.framework.errors import unknown
from s3cas.framework.internals import Structure as Structure
from s3cas.framework.plugins import plugin
from s3cas.framework.typesystem import FORMAT_VERSION, PACKAGE, full_name

REVIEWED = "reviewed"
FORBIDDEN_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_BEYOND_BMP = re.compile("[\U00010000-\U0010ffff]")


def _in_notebook(cas: Cas) -> str | None:
    ours = cas.typesystem.contains_type(full_name("Term")) and cas.sofa_string is not None
    return plugin("writer", "html").frame(cas) if ours else None


Cas._repr_html_ = _in_notebook  # Jupyter looks for this method, and cassis has none.


def new_cas(types: TypeSystem, text: str) -> Cas:
    cas = Cas(types)
    set_text(cas, text)
    cas.sofa_mime = "text/plain"
    return cas


def set_text(view: Cas, text: str) -> None:
    if wide_characters(text):
        view.sofa_string = text
    else:
        internals.set_text_without_offset_table(view, text)


@lru_cache(maxsize=1)
def wide_characters(text: str) -> list[int]:
    """The offsets of the characters that are two units long in UTF-16, and so in Java."""
    return [] if text.isascii() else [found.start() for found in _BEYOND_BMP.finditer(text)]


def annotate(
    cas: Cas, type_name: str, begins: Sequence[int], ends: Sequence[int], **features: Iterable[Any]
) -> list[Structure]:
    """Add one annotation for each span. Each feature is given as a column of values."""
    cas_type = type_named(cas, type_name)
    columns: dict[str, Any] = {"begin": begins, "end": ends}
    for name, values in features.items():
        check_feature(cas_type, name)
        columns[name] = values if isinstance(values, str) else list(values)
    for name, values in columns.items():
        check_length(name, values, len(begins))
    made = internals.construct(cas_type, placing(cas, len(begins)) | columns)
    internals.add_to_index(cas, cas_type, made)
    return made


def placing(cas: Cas, count: int) -> dict[str, Any]:
    """The columns `xmiID` and `sofa` for this many new annotations."""
    return {"xmiID": internals.take_ids(cas, count), "sofa": (cas.get_sofa(),) * count}


def select(cas: Cas, type_name: str) -> list[Structure]:
    """The annotations of a type and its subtypes, in text order."""
    cas_type = type_named(cas, type_name)
    if internals.has_subtypes(cas_type):
        return sorted(cas.select(cas_type), key=internals.TEXT_ORDER)
    return list(indexed(cas, cas_type.name))


def indexed(cas: Cas, type_name: str) -> Sequence[Structure]:
    """The structures of exactly this type, without those of its subtypes."""
    return internals.indexes(cas).get(full_name(type_name), ())


def offsets(annotations: Sequence[Structure]) -> tuple[list[int], list[int]]:
    return [each.begin for each in annotations], [each.end for each in annotations]


def arrays(owner: Any, kind: str, values: Iterable[Iterable[Any]]) -> list[Structure]:
    """A column of UIMA arrays: `kind` is `FS`, `String`, `Double` and so on.

    `owner` is the CAS, or one of its types. Equal string arrays are one object, so replace such an
    array rather than change it.
    """
    cas_type = owner.typesystem.get_type(f"uima.cas.{kind}Array")
    if kind != "String":
        return internals.construct(cas_type, {"elements": map(list, values)})
    rows = list(map(tuple, values))
    unique = set(rows)
    made = internals.construct(cas_type, {"elements": map(list, unique)})
    array_of = dict(zip(unique, made, strict=True))
    return list(map(array_of.__getitem__, rows))


def elements(array: Structure | None) -> list[Any]:
    """The elements of a UIMA array. One that is not set has none."""
    return (array.elements or []) if array is not None else []


def is_reviewed(structure: Structure) -> bool:
    return getattr(structure, "method", None) == REVIEWED


def drop(cas: Cas, type_name: str) -> None:
    """Remove the structures of exactly this type, except reviewed ones."""
    index = internals.indexes(cas)[full_name(type_name)]
    kept = [structure for structure in index if is_reviewed(structure)]
    index.clear()
    index.update(kept)


def metadata(cas: Cas) -> Structure:
    """The document's Metadata, which is added if it has none."""
    if not indexed(cas, "Metadata"):
        cas.add(type_named(cas, "Metadata")(formatVersion=FORMAT_VERSION))
    return indexed(cas, "Metadata")[0]


def source_file(cas: Cas) -> Path | None:
    """The file that a pipeline read the document from. It is never written out."""
    return getattr(cas, "source_file", None)


def type_named(cas: Cas, name: str) -> Any:
    """The type with this full name, or with this short name among the s3cas types."""
    found = internals.find_type(cas.typesystem, full_name(name))
    if found is None:
        known = (each.name.removeprefix(f"{PACKAGE}.") for each in cas.typesystem.get_types())
        raise unknown("type", name, known)
    return found
