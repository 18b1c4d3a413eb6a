"""UIMA JSON CAS, from s3cas, cassis, INCEpTION or Java UIMA. Foreign annotations are kept.

cassis's reader fails on empty arrays, checks no value, and can give a new annotation the id of
the text.
"""

import base64
import json
import re
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from cassis import Cas, TypeSystem
from lxml import etree
from lxml.builder import ElementMaker

from s3cas.framework.cas import FORBIDDEN_IN_XML, Structure, metadata
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, checked_size, open_text, suffix
from s3cas.framework.formats.kinds import kind_of_file
from s3cas.framework.formats.xmi.values import FORMATTERS
from s3cas.writers.json_cas import ARRAY, json_features

from .xmi import REMEDY, XmiDocument, XmiReader

Record = dict[str, Any]

_UIMA = "http://uima.apache.org/resourceSpecifier"
_XML = ElementMaker(namespace=_UIMA, nsmap={None: _UIMA})
_SOFA = "uima.cas.Sofa"
_UNITS: dict[str, tuple[re.Pattern[str], Callable[[str], int]]] = {
    "UTF-8": (re.compile(r"[^\0-\x7f]"), lambda each: len(each.encode(errors="surrogatepass"))),
    "UTF-16": (re.compile("[\U00010000-\U0010ffff]"), lambda _: 2),
    "UTF-32": (re.compile("(?!)"), lambda _: 1),
}
"""For each offset encoding, the characters that take several units, and how many one takes."""


class JsonCasReader(XmiReader):
    """One UIMA JSON CAS in each file, with its type system inside or in a TypeSystem.xml"""

    suffixes = (".json",)

    def accepts(self, path: Path) -> bool:
        return suffix(path) == ".json" and kind_of_file(path, self.options.encoding) == "json_cas"

    def read(self, path: Path) -> Iterator[Document]:
        size = checked_size(path)
        with _json_errors():
            embedded = _load(path, self.options.encoding).get("%TYPES")
            types = _as_file(_types_xml(embedded)) if embedded else self.types_for(path)
        yield JsonCasDocument(
            "", typesystem=types, path=path, size=size, encoding=self.options.encoding
        )


@dataclass
class JsonCasDocument(XmiDocument):
    """A JSON CAS file, which is parsed in the worker."""

    encoding: str | None = None

    def parse(self, types: TypeSystem) -> Cas:
        with _json_errors():
            return _Builder(types).build(_load(self.path, self.encoding))


class _Builder:
    """Builds a CAS from the records of a JSON CAS file."""

    def __init__(self, types: TypeSystem) -> None:
        self.cas = Cas(types)
        self.made: dict[int, Structure] = {}
        self.layouts: dict[str, tuple[Any, dict[str, tuple[str, str]]]] = {}
        self.offsets: dict[str, _Offsets] = {}
        """By view."""
        self.encoding = "UTF-16"
        self.replaced = 0

    def build(self, content: Record) -> Cas:
        self.encoding = (content.get("%HEADER") or {}).get("offset-encoding") or self.encoding
        if self.encoding not in _UNITS:
            raise S3casError(f"its offset-encoding is none of {', '.join(_UNITS)}")
        listed = content["%FEATURE_STRUCTURES"]
        if isinstance(listed, dict):
            listed = [record | {"%ID": int(number)} for number, record in listed.items()]
        for record in listed:
            if record["%ID"] in self.made:
                raise S3casError(f"the id {int(record['%ID'])} is given twice")
            is_sofa = record["%TYPE"] == _SOFA
            self.made[record["%ID"]] = self._sofa(record) if is_sofa else self._layout(record)[0]()
        for record in listed:
            self._fill(self.made[record["%ID"]], record)
        for name, view in content.get("%VIEWS", {}).items():
            self._view(name).add_all(self.made[number] for number in view.get("%MEMBERS", ()))
        if self.replaced:
            metadata(self.cas).replacedCharacters = self.replaced
        return self.cas

    def _view(self, name: str) -> Cas:
        exists = any(sofa.sofaID == name for sofa in self.cas.sofas)
        return self.cas.get_view(name) if exists else self.cas.create_view(name)

    def _sofa(self, record: Record) -> Structure:
        view = self._view(record["sofaID"])
        view.sofa_mime, view.sofa_uri = record.get("mimeType"), record.get("sofaURI")
        if record.get("sofaString") is not None:
            view.sofa_string, replaced = FORBIDDEN_IN_XML.subn(" ", record["sofaString"])
            self.replaced += replaced
            self.offsets[record["sofaID"]] = _Offsets(record["sofaString"], self.encoding)
        return view.get_sofa()

    def _layout(self, record: Record) -> tuple[Any, dict[str, tuple[str, str]]]:
        """The record's type, and for each key that it may have the attribute and its kind."""
        name = record["%TYPE"]
        if name not in self.layouts:
            if not self.cas.typesystem.contains_type(_range(name)):
                raise S3casError(f"type {name} is not declared; {REMEDY}")
            cas_type = self.cas.typesystem.get_type(_range(name))
            keys = {key: (attribute, kind) for attribute, key, kind in json_features(cas_type)}
            self.layouts[name] = cas_type, keys
        return self.layouts[name]

    def _fill(self, structure: Structure, record: Record) -> None:
        if record["%TYPE"] == _SOFA:
            structure.sofaArray = self._value(record.get("@sofaArray"), "")
            return
        cas_type, keys = self._layout(record)
        if array := ARRAY.fullmatch(cas_type.name):
            items, kind = record.get("%ELEMENTS") or [], array[1].removeprefix("FS")
            if kind == "Byte" and isinstance(items, str):
                structure.elements = list(base64.b64decode(items))
            else:
                structure.elements = [self._value(item, kind) for item in items]
            return
        for key, value in record.items():
            if key[0] != "%":
                if (known := keys.get(key.lstrip("#^"))) is None:
                    raise S3casError(f"feature '{key}' of {cas_type.name} is not declared")
                setattr(structure, known[0], self._value(value, known[1]))
        if "@sofa" in keys:
            structure.sofa = structure.sofa or self.cas.get_sofa()
            if "begin" in keys:
                structure.begin = self._offset(structure.begin or 0, structure.sofa)
                structure.end = self._offset(structure.end or 0, structure.sofa)

    def _value(self, value: Any, kind: str) -> Any:
        if value is None:
            return None
        if not kind:
            return self.made[value]
        if kind in ("Float", "Double"):
            return float(value)  # Which also reads "NaN" and "-Infinity".
        if type(value) is not {"String": str, "Boolean": bool}.get(kind, int):
            raise TypeError
        return value

    def _offset(self, units: int, sofa: Structure) -> int:
        offsets = self.offsets.get(sofa.sofaID)
        place = offsets.code_points(units) if offsets else units
        if place is None or place < 0:
            raise S3casError(f"offset {units} is outside the text or splits a character")
        return place


class _Offsets:
    """Turns offsets in the units of an encoding into Python's."""

    def __init__(self, text: str, encoding: str) -> None:
        pattern, width = _UNITS[encoding]
        self._length = len(text)
        self._starts: list[int] = []
        """Where each character of several units starts, in units."""
        self._surplus = [0]
        """For each count of such characters, how many more units than characters they make."""
        self._ends = [0]
        for found in pattern.finditer(text):
            start, units = found.start() + self._surplus[-1], width(found[0])
            self._starts.append(start)
            self._ends.append(start + units)
            self._surplus.append(self._surplus[-1] + units - 1)

    def code_points(self, units: int) -> int | None:
        """None if the offset lies outside the text or within a character."""
        before = bisect_left(self._starts, units)
        place = units - self._surplus[before]
        return place if units >= self._ends[before] and place <= self._length else None


def _load(path: Path, encoding: str | None) -> Record:
    with open_text(path, encoding) as stream:
        return json.loads(check_decoded(stream.read()))


@contextmanager
def _json_errors() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise S3casError(
            f"the JSON is malformed or cut short at line {error.lineno}, column {error.colno}"
        ) from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise S3casError("not a valid JSON CAS: an id, reference or value is broken") from None


def _range(name: str) -> str:
    """The name of a feature's range. The format writes an array's as its items' with `[]`."""
    if not name.endswith("[]"):
        return name
    kind = name[:-2].removeprefix("uima.cas.")
    return f"uima.cas.{kind if kind in FORMATTERS else 'FS'}Array"


def _types_xml(types: dict[str, Record]) -> bytes:
    descriptions = [
        _XML.typeDescription(
            _XML.name(name),
            _XML.supertypeName(about["%SUPER_TYPE"]),
            _XML.features(*(_feature_xml(k, v) for k, v in about.items() if k[0] != "%")),
        )
        for name, about in types.items()
        if not name.startswith("uima.cas.") and name != "uima.tcas.Annotation"
    ]
    return etree.tostring(_XML.typeSystemDescription(_XML.types(*descriptions)))


def _feature_xml(name: str, about: Record) -> etree._Element:
    given, element = about["%RANGE"], about.get("%ELEMENT_TYPE")
    feature = _XML.featureDescription(_XML.name(name), _XML.rangeTypeName(_range(given)))
    if given.endswith("[]"):
        element = given[:-2] if _range(given) == "uima.cas.FSArray" else None
    if element:
        feature.append(_XML.elementType(element))
    if about.get("%MULTIPLE_REFERENCES_ALLOWED"):
        feature.append(_XML.multipleReferencesAllowed("true"))
    return feature


@cache
def _as_file(xml: bytes) -> Path:
    """A temporary file with this type system, since workers and writers take one as a file. It
    lasts as long as this process."""
    with tempfile.NamedTemporaryFile(dir=_scratch().name, suffix=".xml", delete=False) as file:
        file.write(xml)
    return Path(file.name)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="s3cas-embedded-types-")
