"""Reading the elements of one type as our serializer writes them, with a line for each.

A line begins with the id, the offsets and any references, which a regular expression cuts out. The
rest of it, such as a token's tag or a candidate's concept, recurs from line to line and from note
to note. So only a rest that has not been seen before goes to the XML parser.
"""

import re
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple
from xml.etree.ElementTree import fromstring

import numpy as np

from s3cas.framework.annotations.columns import Rows
from s3cas.framework.annotations.features import collection, is_own_elements, primitive_kind
from s3cas.framework.formats.xmi.elements import (
    PARSERS,
    element_values,
    item_texts,
    parsed,
    primitive_items,
)
from s3cas.framework.formats.xmi.features import feature_name, inline_kind
from s3cas.framework.internals import is_annotation_type
from s3cas.framework.memo import CACHED
from s3cas.framework.store import Array

_NUMBER = r'"(\d{1,9})"'
_PLACING = ("sofa", "begin", "end")
_LONGEST_KEPT = 2_000


class OtherLayout(ValueError):
    """The file is not laid out as our serializer does it, or holds what only `loading.py` reads."""


class Lines(NamedTuple):
    """The columns of some elements of one type."""

    id_texts: list[str]
    ids: Array
    offsets: dict[str, Array]
    """`begin` and `end`, if they are annotations."""
    references: dict[str, list[str]]
    """For each feature that refers to structures, its quoted ids, or "" where it is not set."""
    values: dict[str, Any]
    """The other features, as the columns of a layer."""


class LineReader:
    """Reads the lines of one type, and remembers what their rests mean."""

    def __init__(self, cas_type: Any, tag: str) -> None:
        self.type, self._tag = cas_type, tag
        self.is_annotation = is_annotation_type(cas_type)
        self._leading: dict[str, str | None] = {}
        """The features that follow the offsets, each with the kind of its items if it has any."""
        self._plain: dict[str, tuple[str, str, bool]] = {}
        """By name in XMI: each other feature's own name, its kind and whether it is an array."""
        start = f"<{re.escape(tag)} xmi:id={_NUMBER}"
        start += f' sofa="1" begin={_NUMBER} end={_NUMBER}' if self.is_annotation else ""
        for feature in cas_type.all_features:
            if not (self.is_annotation and feature.name in _PLACING):
                start += self._add_feature(feature)
        self._line = re.compile(f"{start}([ />].*)\n", re.ASCII)
        self.end_of_lines = re.compile(f"\n(?!<{re.escape(tag)} )")
        self._names = tuple(name for name, _, _ in self._plain.values())
        self._known: dict[str, tuple[Any, ...]] = {}

    def read(self, text: str) -> Lines:
        """Read whole lines, all of which must be of this type."""
        step = self._line.groups + 1
        pieces = self._line.split(text)
        if any(pieces[::step]):
            raise OtherLayout
        columns = [pieces[place::step] for place in range(1, step)]
        count = 3 if self.is_annotation else 1
        ids, *offsets = numbers(" ".join(map(" ".join, columns[:count]))).reshape(count, -1)
        references, values = {}, {}
        for (name, kind), column in zip(self._leading.items(), columns[count:], strict=False):
            if any(column) and (kind is None or kind == "FS"):
                references[name] = [text or "" for text in column]
            elif any(column) and kind:
                values[name] = [
                    text and tuple(primitive_items(kind, text[1:-1])) for text in column
                ]
        values |= Rows(self._names, self._rows(columns[-1])).features()
        places = dict(zip(("begin", "end"), offsets, strict=False))
        return Lines(columns[0], ids, places, references, values)

    def _add_feature(self, feature: Any) -> str:
        """Note how the feature is read, and give the pattern for it if it is a leading one."""
        name, kind = feature_name(feature), inline_kind(self.type, feature)
        container = (collection(self.type, feature.name) or (None, None))[1]
        if is_own_elements(feature) or (container and (not kind or container == "List")):
            return ""  # A line that has it is left to the general loader.
        if primitive_kind(feature) in PARSERS or kind == "String":
            self._plain[name] = feature.name, kind or primitive_kind(feature), bool(kind)
            return ""
        self._leading[feature.name] = kind
        value = r"\d{1,9}" if kind is None else r"[\d ]*" if kind == "FS" else r"[-+.\w ]*"
        return f'(?: {re.escape(name)}=("{value}"))?'

    def _rows(self, rests: list[str]) -> list[Any]:
        """The plain features that each rest gives."""
        rows = list(map(self._known.get, rests))
        if None not in rows:
            return rows
        new = list({rest for rest, row in zip(rests, rows, strict=True) if row is None})
        found = dict(zip(new, self._parse(new), strict=True))
        if len(self._known) > CACHED:
            self._known = {}
        self._known.update(item for item in found.items() if len(item[0]) < _LONGEST_KEPT)
        return list(map(found.get, rests, rows))

    def _parse(self, rests: list[str]) -> list[tuple[Any, ...]]:
        opening, prefix = f"<{self._tag}", self._tag.partition(":")[0]
        body = opening + opening.join(rests)
        # Without these, a rest cannot hide the next one or change what its tag means.
        if "<!" in body or "<?" in body or " xmlns" in body:
            raise OtherLayout
        rows = list(map(element_values, fromstring(f'<all xmlns:{prefix}="u">{body}</all>')))
        given = set().union(*rows)
        if len(rows) != len(rests) or not given <= self._plain.keys():
            raise OtherLayout
        columns: list[list[Any]] = []
        for name, (_, kind, is_array) in self._plain.items():
            if name not in given:
                columns.append([None] * len(rows))
                continue
            column = list(map(dict.get, rows, repeat(name)))
            if is_array:
                columns.append(
                    [each if each is None else tuple(item_texts(each)) for each in column]
                )
            else:
                columns.append(parsed(column, PARSERS[kind]))
        return list(zip(*columns, strict=True)) if columns else [()] * len(rows)


@lru_cache(maxsize=256)
def line_reader(_identity: int, cas_type: Any, tag: str) -> LineReader:
    """The one reader of a type. Types of two type systems compare equal, hence the identity."""
    return LineReader(cas_type, tag)


def numbers(text: str) -> Array:
    """The whole numbers in a text of digits and spaces."""
    return np.fromstring(text.strip(), np.intp, sep=" ")
