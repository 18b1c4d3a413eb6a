"""A CAS as UIMA JSON CAS 0.4.0, for any type system.

cassis's serializer takes quadratic time, and cannot read back the empty arrays that it writes.
The tests hold this one to cassis's reader.
"""

import base64
import json
import math
import re
from bisect import bisect_left
from functools import lru_cache
from typing import Any

from cassis import Cas, TypeSystem

from s3cas.framework.cas import Structure, elements, wide_characters
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.xmi.features import feature_name
from s3cas.framework.formats.xmi.values import FORMATTERS
from s3cas.framework.output import write_file
from s3cas.framework.writer import Writer

ARRAY = re.compile(r"uima\.cas\.(\w+)Array")
_encode = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")
).encode


class JsonCasWriter(Writer):
    """OUT/<document>.json, as UIMA JSON CAS with its type system inside"""

    pattern, extension = "*.json", ".json"

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        return to_json_cas(cas)

    def write(self, document: Document, rendered: bytes) -> None:
        write_file(self.folder, f"{document.name}{self.extension}", rendered)


def to_json_cas(cas: Cas) -> bytes:
    """The CAS as JSON, with offsets in UTF-16 units as Java UIMA counts them."""
    serializer = _Serializer(cas)
    views = {
        view.sofa.sofaID: {
            "%SOFA": serializer.number(view.sofa),
            "%MEMBERS": list(map(serializer.number, view.get_all_fs())),
        }
        for view in cas.views
    }
    # The list grows while it is walked, by the structures that are only referred to.
    records = [serializer.record(*each) for each in enumerate(serializer.structures, 1)]
    return (
        f'{{"%TYPES":{_types(cas.typesystem)},\n'
        f'"%FEATURE_STRUCTURES":{_encode(records)},\n"%VIEWS":{_encode(views)}}}\n'
    ).encode(errors="replace")


def json_features(cas_type: Any) -> list[tuple[str, str, str]]:
    """Each feature's name in cassis, its name in the file, and its primitive kind if any."""
    return [
        (each.name, name, kind) if kind in FORMATTERS else (each.name, f"@{name}", "")
        for each in cas_type.all_features
        for name in [feature_name(each)]
        for kind in [each.rangeType.name.removeprefix("uima.cas.")]
    ]


def _unshared_arrays(cas_type: Any) -> set[str]:
    """The features whose array is declared to belong to one structure alone."""
    return {
        each.name
        for each in cas_type.all_features
        if ARRAY.fullmatch(each.rangeType.name) and not each.multipleReferencesAllowed
    }


class _Serializer:
    def __init__(self, cas: Cas) -> None:
        self.cas = cas
        self.structures: list[Structure] = []
        self.numbers: dict[int, int] = {}
        self.features: dict[str, list[tuple[str, str, str]]] = {}
        self.unshared: dict[str, set[str]] = {}
        self.wide = {s.sofaID: wide_characters(s.sofaString or "") for s in cas.sofas}
        for sofa in cas.sofas:
            self.number(sofa)

    def number(self, structure: Structure | None) -> int | None:
        if structure is None or structure.xmiID == 0:  # XMI's null
            return None
        if id(structure) not in self.numbers:
            self.numbers[id(structure)] = self.copy(structure)
        return self.numbers[id(structure)]

    def copy(self, structure: Structure) -> int:
        """Give the structure a new record, even if it has one."""
        self.structures.append(structure)
        return len(self.structures)

    def record(self, number: int, structure: Structure) -> dict[str, Any]:
        name = structure.type.name
        record = {"%ID": number, "%TYPE": name}
        if ARRAY.fullmatch(name):
            return record | {"%ELEMENTS": self._elements(name, elements(structure))}
        if name not in self.features:
            self.features[name] = json_features(structure.type)
            self.unshared[name] = _unshared_arrays(structure.type)
        for attribute, key, kind in self.features[name]:
            if (value := getattr(structure, attribute)) is None:
                continue
            if not kind:
                # Equal arrays are one object in our CAS, but Java would let a change to one
                # annotation's array show in all the others.
                is_own = attribute in self.unshared[name] and value.xmiID != 0
                record[key] = self.copy(value) if is_own else self.number(value)
            elif kind in ("Float", "Double"):
                record[key if math.isfinite(value) else f"#{key}"] = _real(value)
            else:
                record[key] = value
        if hasattr(structure, "sofa"):
            self._place(structure, record)
        return record

    def _place(self, structure: Structure, record: dict[str, Any]) -> None:
        sofa = structure.sofa or self.cas.get_sofa()
        record["@sofa"] = self.number(sofa)
        if not hasattr(structure, "begin"):
            return
        begin, end, wide = structure.begin, structure.end, self.wide[sofa.sofaID]
        if not 0 <= begin <= end <= (end if sofa.sofaString is None else len(sofa.sofaString)):
            raise S3casError(f"{structure.type.name} at {begin}-{end} does not lie within the text")
        if wide:
            record["begin"], record["end"] = (n + bisect_left(wide, n) for n in (begin, end))

    def _elements(self, type_name: str, elements: list[Any]) -> Any:
        if type_name == "uima.cas.FSArray":
            return list(map(self.number, elements))
        if type_name == "uima.cas.ByteArray":
            return base64.b64encode(bytes(byte & 0xFF for byte in elements)).decode()
        if type_name in ("uima.cas.FloatArray", "uima.cas.DoubleArray"):
            return list(map(_real, elements))
        return elements


def _real(value: float) -> float | str:
    return float(value) if math.isfinite(value) else FORMATTERS["Double"](value)


@lru_cache(maxsize=32)
def _types(types: TypeSystem) -> str:
    declared = {
        each.name: {"%NAME": each.name, "%SUPER_TYPE": each.supertype.name}
        | {feature_name(feature): _declaration(feature) for feature in each.features}
        for each in sorted(types.get_types(), key=lambda each: each.name)
        # UIMA has this type built in, but a type system may add to its one feature.
        if each.name != "uima.tcas.DocumentAnnotation" or len(list(each.features)) > 1
    }
    return _encode(declared)


def _declaration(feature: Any) -> dict[str, Any]:
    declaration: dict[str, Any] = {"%NAME": feature_name(feature), "%RANGE": feature.rangeType.name}
    element = feature.elementType.name if feature.elementType else "uima.cas.TOP"
    if feature.rangeType.name == "uima.cas.FSArray":
        declaration["%RANGE"] = f"{element}[]"
    elif array := ARRAY.fullmatch(feature.rangeType.name):
        declaration["%RANGE"] = f"uima.cas.{array[1]}[]"
    elif feature.elementType:
        declaration["%ELEMENT_TYPE"] = element
    if feature.multipleReferencesAllowed:
        declaration["%MULTIPLE_REFERENCES_ALLOWED"] = True
    return declaration
