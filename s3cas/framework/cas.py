"""Making a cassis CAS and adding to it in bulk.

cassis's own calls cost several microseconds an annotation and a table entry for each character,
which is most of the time that a whole pipeline may take. These do the same in bulk. They are the
only code that uses the private parts of cassis and its sorted lists.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any

from cassis import Cas, TypeSystem
from sortedcontainers import SortedKeyList

from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.plugins import plugin
from s3cas.framework.typesystem import PACKAGE, full_name

Structure = Any
"""A cassis feature structure. Its class is made at run time, so checkers cannot see features."""

REVIEWED = "reviewed"
FORBIDDEN_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_BEYOND_BMP = re.compile("[\U00010000-\U0010ffff]")

_TEXT_ORDER = attrgetter("begin", "end", "xmiID")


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
    if not wide_characters(text):
        view.get_sofa()._sofaString = text  # Offsets are the same in UTF-16: no table is needed.
    else:
        view.sofa_string = text


@lru_cache(maxsize=1)
def wide_characters(text: str) -> list[int]:
    """The offsets of the characters that are two units long in UTF-16, and so in Java."""
    return [] if text.isascii() else [found.start() for found in _BEYOND_BMP.finditer(text)]


def annotate(
    cas: Cas, type_name: str, begins: Sequence[int], ends: Sequence[int], **features: Iterable[Any]
) -> list[Structure]:
    """Add one annotation for each span. Each feature is given as a column of values."""
    cas_type = type_named(cas, type_name)
    made = construct(cas_type, new_columns(cas, cas_type, begins, ends, features))
    add_to_index(cas, cas_type, made)
    return made


def new_columns(
    cas: Cas, cas_type: Any, begins: Sequence[int], ends: Sequence[int], features: dict[str, Any]
) -> dict[str, Any]:
    """All that new annotations are made from, with the next ids."""
    _, fields = _constructor(id(cas_type), cas_type)
    for name in features.keys() - fields:
        label = cas_type.name.removeprefix(f"{PACKAGE}.")
        raise unknown(f"{label} feature", name, (f.name for f in cas_type.all_features))
    for name, column in {"end": ends, **features}.items():
        if isinstance(column, str) or (isinstance(column, list) and len(column) != len(begins)):
            raise S3casError(f"'{name}' needs a list with one value for each of the spans")
    ids = cas._xmi_id_generator
    first, ids._next_id = ids._next_id, ids._next_id + len(begins)
    placing = {"sofa": [cas.get_sofa()] * len(begins), "begin": begins, "end": ends}
    return {"xmiID": range(first, ids._next_id), **placing, **features}


def construct(cas_type: Any, columns: dict[str, Any]) -> list[Structure]:
    constructor, fields = _constructor(id(cas_type), cas_type)
    given = fields[: max(map(fields.index, columns)) + 1]
    made = list(map(constructor, *(columns.get(name, repeat(None)) for name in given)))
    if len(made) != len(columns["xmiID"]):
        raise ValueError("a column is shorter than the list of spans")
    return made


def add_to_index(cas: Cas, cas_type: Any, made: Sequence[Structure]) -> None:
    index = cas._current_view.type_index
    if is_annotation_type(cas_type):
        index[cas_type.name] = SortedKeyList([*index[cas_type.name], *made], key=_TEXT_ORDER)
    else:
        index[cas_type.name].update(made)


def is_annotation_type(cas_type: Any) -> bool:
    return cas_type.typesystem.is_instance_of(cas_type, "uima.tcas.Annotation")


def index_later(cas: Cas, cas_type: Any, source: Any) -> None:
    """Let `source.structures()`, which are in text order, be the type's index once it is used."""
    cas._current_view.type_index[cas_type.name] = index = _LateIndex(key=_TEXT_ORDER)
    del index._lists, index._keys, index._maxes
    index.source, index._len = source, len(source)


class _LateIndex(SortedKeyList):  # type: ignore[misc]
    """All that a sorted list does, but for telling its length, begins by asking for one of the
    three attributes that this one lacks."""

    def __getattr__(self, name: str) -> Any:
        if name not in ("_lists", "_keys", "_maxes"):
            raise AttributeError(name)
        # What is in order already needs no sorting: one block of it is a valid sorted list.
        made = list(self.source.structures())
        keys = list(map(_TEXT_ORDER, made))
        self._lists, self._keys, self._maxes = [made], [keys], keys[-1:]
        return getattr(self, name)


def select(cas: Cas, type_name: str) -> list[Structure]:
    """The annotations of a type and its subtypes, in text order."""
    cas_type = type_named(cas, type_name)
    if has_subtypes(cas_type):
        return sorted(cas.select(cas_type), key=_TEXT_ORDER)
    return list(cas._current_view.type_index.get(cas_type.name, ()))


def has_subtypes(cas_type: Any) -> bool:
    return bool(cas_type._children)


def offsets(annotations: Sequence[Structure]) -> tuple[list[int], list[int]]:
    return [each.begin for each in annotations], [each.end for each in annotations]


def arrays(owner: Any, kind: str, values: Iterable[Iterable[Any]]) -> list[Structure]:
    """A column of UIMA arrays: `kind` is `FS`, `String`, `Double` and so on.

    `owner` is the CAS, or one of its types. Equal string arrays are one object, so replace such an
    array rather than change it.
    """
    cas_type = owner.typesystem.get_type(f"uima.cas.{kind}Array")
    constructor, _ = _constructor(id(cas_type), cas_type)
    if kind != "String":
        return list(map(constructor, repeat(None), map(list, values)))
    rows = list(map(tuple, values))
    unique = set(rows)
    distinct = dict(zip(unique, map(constructor, repeat(None), map(list, unique)), strict=True))
    return list(map(distinct.__getitem__, rows))


def elements(array: Structure | None) -> list[Any]:
    return (array.elements or []) if array is not None else []


def indexed(cas: Cas, type_name: str) -> Sequence[Structure]:
    """The structures of exactly this type; a subtype is somebody else's."""
    return cas._current_view.type_index.get(full_name(type_name), ())


def is_reviewed(structure: Structure) -> bool:
    return getattr(structure, "method", None) == REVIEWED


def drop(cas: Cas, type_name: str) -> None:
    """Remove the structures of exactly this type, except reviewed ones."""
    index = cas._current_view.type_index[full_name(type_name)]
    kept = [structure for structure in index if is_reviewed(structure)]
    index.clear()
    index.update(kept)


def metadata(cas: Cas) -> Structure:
    """The document's Metadata, which is added if it has none."""
    if not indexed(cas, "Metadata"):
        cas.add(cas.typesystem.get_type(full_name("Metadata"))())
    return indexed(cas, "Metadata")[0]


def source_file(cas: Cas) -> Path | None:
    """The file that a pipeline read the document from. It is never written out."""
    return getattr(cas, "source_file", None)


def next_id(cas: Cas) -> int:
    return cas._get_next_xmi_id()


def continue_ids(cas: Cas, last: int) -> None:
    """Number what is added from now on after what was loaded."""
    cas._xmi_id_generator._next_id = last + 1
    cas._sofa_num_generator._next_id = max(sofa.sofaNum for sofa in cas.sofas) + 1


def type_named(cas: Cas, name: str) -> Any:
    if (found := cas.typesystem._types.get(full_name(name))) is not None:
        return found
    if not cas.typesystem.contains_type(full_name(name)):
        known = (each.name.removeprefix(f"{PACKAGE}.") for each in cas.typesystem.get_types())
        raise unknown("type", name, known)
    return cas.typesystem.get_type(full_name(name))


@lru_cache(maxsize=1024)
def _constructor(_identity: int, cas_type: Any) -> tuple[type, list[str]]:
    """A type's class and its arguments in order. Types of two type systems compare equal, so the
    identity is part of the cache key."""
    constructor = type(cas_type())
    return constructor, [field.name for field in constructor.__attrs_attrs__]
