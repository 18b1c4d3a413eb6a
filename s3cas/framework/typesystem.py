"""The s3cas type system, and merging others into it."""

import warnings
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from cassis import TypeSystem, load_typesystem
from lxml import etree

import s3cas
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, open_bytes, xml_errors, xml_root

PACKAGE = "s3cas.type"
FORMAT_VERSION = 2
"""Of the types. `annotations/migration.py` brings an older document up to it."""
FILE_NAME = "TypeSystem.xml"
SHIPPED_FILE = Path(s3cas.__path__[-1], "typesystem", FILE_NAME)
_NS = "{http://uima.apache.org/resourceSpecifier}"


@lru_cache(maxsize=1024)
def full_name(name: str) -> str:
    """A type's full name: `s3cas.type.Token` for `Token`. A name with a package stays as it is."""
    return name if "." in name else f"{PACKAGE}.{name}"


@lru_cache(maxsize=32)
def typesystem(*others: Path) -> TypeSystem:
    """Our types together with those in the given files."""
    merged = merged_description(others)
    # cassis cannot load a value of a string subtype, and a plain string holds the same.
    strings = {
        _text(description, "name")
        for description in merged.iter(f"{_NS}typeDescription")
        if _text(description, "supertypeName") == "uima.cas.String"
    }
    for element in merged.iter(f"{_NS}rangeTypeName"):
        if (element.text or "").strip() in strings:
            element.text = "uima.cas.String"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # On features that cassis renames, such as `type`.
            return load_typesystem(etree.tostring(merged, encoding="unicode"))
    except KeyError as error:
        problem = f"type {error} is used but not declared; imports are not followed"
    except ValueError as error:
        problem = str(error)
    raise S3casError(f"{', '.join(map(str, others))}: {problem}")


def merged_description(others: Iterable[Path]) -> etree._Element:
    """The type system XML with every type and feature that any of the files declares.

    cassis's own merge would refuse two versions of a feature that differ only in description.
    """
    merged = _parse(SHIPPED_FILE)
    types = merged.find(f"{_NS}types")
    known = {_text(description, "name"): description for description in types}
    for path in others:
        with blaming(path):
            for description in list(_parse(path).iter(f"{_NS}typeDescription")):
                name = _text(description, "name")
                if known.setdefault(name, description) is description:
                    types.append(description)
                else:
                    _merge_type(known[name], description, _features(known, name))
    etree.indent(merged)
    return merged


def _features(known: dict[str, etree._Element], name: str) -> dict[str, etree._Element]:
    """A type's features by name, with those that it inherits.

    A later version of a type system may have moved a feature to a supertype.
    """
    features: dict[str, etree._Element] = {}
    visited = set()
    while name in known and name not in visited:
        visited.add(name)
        features |= {_text(f, "name"): f for f in known[name].iter(f"{_NS}featureDescription")}
        name = _text(known[name], "supertypeName")
    return features


def _merge_type(
    kept: etree._Element, other: etree._Element, features: dict[str, etree._Element]
) -> None:
    """Give `kept`, which has these `features`, the others that `other` declares."""
    name = _text(kept, "name")
    if _text(kept, "supertypeName") != _text(other, "supertypeName"):
        raise S3casError(f"type {name} has another supertype in a type system already in use")
    for feature in list(other.iter(f"{_NS}featureDescription")):
        twin = features.get(_text(feature, "name"))
        if twin is None:
            if kept.find(f"{_NS}features") is None:
                etree.SubElement(kept, f"{_NS}features")
            kept.find(f"{_NS}features").append(feature)
        elif _layout(twin) != _layout(feature):
            raise S3casError(
                f"feature {name}:{_text(feature, 'name')} is declared differently in a type "
                "system already in use"
            )


def _layout(feature: etree._Element) -> tuple[str, bool]:
    return _text(feature, "rangeTypeName"), _text(feature, "multipleReferencesAllowed") == "true"


def _parse(path: Path) -> etree._Element:
    if xml_root(path).tag != f"{_NS}typeSystemDescription":
        raise S3casError("not a UIMA type system description")
    parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True, remove_comments=True)
    with open_bytes(path) as stream, xml_errors():
        root = etree.parse(stream, parser).getroot()
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def _text(element: etree._Element, child: str) -> str:
    return (element.findtext(f"{_NS}{child}") or "").strip()
