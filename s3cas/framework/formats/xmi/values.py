"""Feature values as XMI text. Most values recur, so each is formatted once."""

import math
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from operator import index
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.annotations.columns import Places, as_tuple
from s3cas.framework.cas import FORBIDDEN_IN_XML
from s3cas.framework.codebook import Coded, tabulated
from s3cas.framework.memo import CACHED, memo
from s3cas.framework.store import Array

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    character: f"&#{ord(character)};" for character in "\t\n\r\x85\u2028"
}
_SPECIAL = re.compile(f"[{''.join(_ESCAPES)}]|{FORBIDDEN_IN_XML.pattern}")
_BITS = {"Byte": 8, "Short": 16, "Integer": 32, "Long": 64}
_LARGEST_TABLE = 1 << 17


def escape(text: str) -> str:
    if str.isalnum(text) or not _SPECIAL.search(text):
        return text
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], " "), text)


def _integer(bits: int, value: int) -> str:
    if isinstance(value, bool) or not -(1 << bits - 1) <= index(value) < 1 << bits - 1:
        raise TypeError
    return str(value)


def _real(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


FORMATTERS: dict[str, Callable[[Any], str]] = {
    "String": escape,
    "Boolean": lambda value: "true" if value else "false",
    "Float": _real,
    "Double": _real,
    **{kind: partial(_integer, bits) for kind, bits in _BITS.items()},
}
"""By primitive type. Each raises TypeError for a value that Java would refuse."""


STRINGS = "Strings"
"""The kind of an array or list of strings, which XMI has as child elements."""


class Field(NamedTuple):
    """A feature to be written, and the place of its value in a row."""

    place: int
    name: str
    kind: str


@lru_cache(maxsize=256)
def run_formatter(
    fields: tuple[Field, ...], width: int, tag: str | None
) -> Callable[[Iterable[Any]], list[str]]:
    """A function that writes some features as XML attributes, for each of many structures.

    It takes a row of `width` values for each structure, or a plain value if that is 1. With `tag`,
    the child elements and the element's end follow.
    """
    attributes = [(place, _attribute_formatter(name, kind)) for place, name, kind in fields]
    children = [(p, _children_formatter(name)) for p, name, kind in fields if kind == STRINGS]

    def format_row(values: tuple[Any, ...]) -> str:
        text = "".join([each(values[place]) for place, each in attributes])
        inner = "".join([each(values[place]) for place, each in children]) if children else ""
        return f"{text}>{inner}</{tag}>\n" if inner else f"{text}/>\n" if tag else text

    format = format_row if width > 1 else lambda value: format_row((value,))
    by_code = tabulated(object)(format)
    by_value = memo(format) if width > 1 else _cached(fields[0].kind, format)

    def format_all(column: Iterable[Any]) -> list[str]:
        return by_code(column).tolist() if type(column) is Coded else [*map(by_value, column)]

    return format_all


@lru_cache(maxsize=256)
def _attribute_formatter(name: str, kind: str) -> Callable[[Any], str]:
    if kind == STRINGS:
        return lambda values: f' {name}=""' if values == () else ""
    format = FORMATTERS[kind]

    def attribute(value: Any) -> str:
        return "" if value is None else f' {name}="{format(value)}"'

    return attribute if kind == "String" else _cached(kind, attribute)


def _children_formatter(name: str) -> Callable[[Any], str]:
    def children(values: tuple[str | None, ...] | None) -> str:
        return "".join([f"<{name}>{escape(value or '')}</{name}>" for value in values or ()])

    return _cached(STRINGS, children)


def _cached(kind: str, format: Callable[[Any], str]) -> Callable[[Any], str]:
    # A whole number is cached by type as well, so that 1 does not answer for 1.0 or True.
    return lru_cache(CACHED, typed=True)(format) if kind in _BITS else memo(format)


@cache
def item_formatter(kind: str) -> Callable[[Any], str]:
    """The function that writes one item of an array or list of this kind."""
    formatter = (lambda byte: f"{byte & 0xFF:02X}") if kind == "Byte" else FORMATTERS[kind]
    return memo(formatter)


def numerals(numbers: Places, largest: int) -> list[str]:
    """Ids or offsets from 0 to `largest` as text. Looking them up is five times as fast as str."""
    if largest >= _LARGEST_TABLE:
        return list(map(str, as_tuple(numbers)))
    table = _numerals(largest.bit_length())
    if isinstance(numbers, range):
        return table[numbers.start : numbers.stop].tolist()
    return table.take(numbers).tolist()


@cache
def _numerals(bits: int) -> Array:
    smaller = _numerals(bits - 1).tolist() if bits else []
    return np.array([*smaller, *map(str, range(len(smaller), 1 << bits))], object)
