"""Reading one XMI element: its type, its values and, for a Sofa, its view."""

from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from cassis import Cas

from s3cas.framework.cas import set_text

ID = "{http://www.omg.org/XMI}id"
PARSERS: dict[str, Callable[[str], Any]] = {
    "String": str,
    "Boolean": {"true": True, "false": False}.__getitem__,
    **dict.fromkeys(("Float", "Double"), float),
    **dict.fromkeys(("Byte", "Short", "Integer", "Long"), int),
}
"""By primitive type, the function that reads a value."""


def type_name(tag: str) -> str:
    """The full name of the type that a tag such as `{http:///uima/cas.ecore}Sofa` stands for."""
    name = tag.removeprefix("{http:///").replace("/", ".").replace("ecore}", "")
    return name.removeprefix("uima.noNamespace.")


def element_values(element: Element) -> dict[str, Any]:
    """An element's attributes, and for each name of child elements the list of their texts."""
    values: dict[str, Any] = element.attrib
    for child in element:
        if len(child) or not isinstance(texts := values.setdefault(child.tag, []), list):
            raise ValueError
        texts.append(child.text or "")
    return values


def parsed(column: list[Any], parse: Callable[[str], Any]) -> list[Any]:
    """Parse a column of attribute values, each distinct one once. Child elements raise
    TypeError."""
    known = {text: None if text is None else parse(text) for text in set(column)}
    return column if parse is str else list(map(known.__getitem__, column))


def primitive_items(kind: str, value: str | list[str]) -> list[Any]:
    """The items of an array or list of primitive values, from an attribute or child elements."""
    if kind == "Byte":
        return list(bytes.fromhex("".join(value)))
    return list(map(PARSERS[kind], item_texts(value)))


def item_texts(value: str | list[str]) -> list[str]:
    return value.split() if isinstance(value, str) else value


def add_view(cas: Cas, sofa: dict[str, str]) -> Cas:
    """Give the CAS the view that a Sofa element's attributes describe."""
    view = cas if sofa["sofaID"] == "_InitialView" else cas.create_view(sofa["sofaID"])
    made = view.get_sofa()
    made.xmiID, made.sofaNum = int(sofa[ID]), int(sofa["sofaNum"])
    made.mimeType, made.sofaURI = sofa.get("mimeType"), sofa.get("sofaURI")
    if "sofaString" in sofa:
        set_text(view, sofa["sofaString"])
    return view
