"""A CAS as XMI, for any type system.

cassis's serializer takes longer than the whole pipeline. This one formats each type's structures
column by column. The tests hold it to cassis and to Java UIMA.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from operator import attrgetter, gt, index
from typing import Any

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.framework.errors import S3casError

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"'
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {
    character: f"&#{ord(character)};" for character in "\t\n\r\x85\u2028"
}
_SPECIAL = re.compile(f"[{''.join(_ESCAPES)}]|{cases.FORBIDDEN_IN_XML.pattern}")
_BITS = {"Byte": 8, "Short": 16, "Integer": 32, "Long": 64}
_COLLECTION = re.compile(r"uima\.cas\.(\w+?)(Array|List)")
_id, _sofa = attrgetter("xmiID"), attrgetter("sofa")


def to_xmi(cas: Cas) -> bytes:
    """The CAS as XMI, with offsets in UTF-16 units as Java UIMA counts them."""
    return _Serializer(cas).document().encode()


class _Serializer:
    def __init__(self, cas: Cas) -> None:
        self.cas = cas
        self.prefixes = {"uima.cas": "cas"}
        self.seen = {0}
        self.referred: list[Structure] = []

    def document(self) -> str:
        body, tail = ['<cas:NULL xmi:id="0"/>\n'], []
        groups = []
        for view in self.cas.views:
            members: list[int] = []
            self.seen.add(view.sofa.xmiID)
            for indexed in view.type_index.values():
                structures = list(indexed)
                ids = list(map(_id, structures))
                members += ids
                if not self.seen.isdisjoint(ids) or len(set(ids)) < len(ids):
                    # A structure can be indexed twice, or in two views.
                    unique = dict(zip(ids, structures, strict=True))
                    structures = [unique[i] for i in unique if i not in self.seen]
                self.seen.update(ids)
                if structures:
                    groups.append(structures)
            listed = repr(members)[1:-1].replace(",", "")  # Twice as fast as join.
            tail.append(f'<cas:View sofa="{view.sofa.xmiID}" members="{listed}"/>\n')
        sofas = [self._sofa(sofa) for sofa in self.cas.sofas]
        written = 0
        while groups:
            body += map(self._structures, sorted(groups, key=lambda group: group[0].type.name))
            by_type = defaultdict(list)
            for structure in self.referred[written:]:
                by_type[structure.type.name].append(structure)
            written, groups = len(self.referred), list(by_type.values())
        namespaces = "".join(
            f' xmlns:{prefix}="http:///{package.replace(".", "/")}.ecore"'
            for package, prefix in self.prefixes.items()
        )
        return "".join(
            [_HEAD, namespaces, ' xmi:version="2.0">\n', *body, *sofas, *tail, "</xmi:XMI>\n"]
        )

    def _structures(self, structures: Sequence[Structure]) -> str:
        """The elements for structures of one type."""
        cas_type = structures[0].type
        tag = self._tag(cas_type.name)
        attributes: list[Iterable[str]] = [self._openings(tag, structures)]
        children = []
        for feature in cas_type.all_features:
            if feature.domainType.name in ("uima.cas.AnnotationBase", "uima.tcas.Annotation"):
                continue
            values = list(map(attrgetter(feature.name), structures))
            if any(values) or values.count(None) < len(values):
                try:
                    attribute, child = self._feature(cas_type, feature, values)
                    attributes.append(attribute)
                    children += [child] if child else []
                except (TypeError, AttributeError):
                    raise S3casError(
                        f"{cas_type.name}:{feature.name} holds a value that is not a "
                        f"{feature.rangeType.name}"
                    ) from None
        closing = [repeat(">"), *children, repeat(f"</{tag}>\n")] if children else [repeat("/>\n")]
        return "".join(chain.from_iterable(zip(*attributes, *closing, strict=False)))

    def _openings(self, tag: str, structures: Sequence[Structure]) -> list[str]:
        if not hasattr(structures[0], "sofa"):
            return [f'<{tag} xmi:id="{each.xmiID}"' for each in structures]
        sofas = list(map(_sofa, structures))
        if len(set(map(id, sofas))) > 1:
            return [self._openings(tag, [each])[0] for each in structures]
        sofa = sofas[0] or self.cas.get_sofa()
        start, middle = f'<{tag} xmi:id="', f'" sofa="{sofa.xmiID}'
        if not hasattr(structures[0], "begin"):
            return [f'{start}{each.xmiID}{middle}"' for each in structures]
        begins, ends = _java_offsets(structures, sofa.sofaString)
        return [
            f'{start}{each.xmiID}{middle}" begin="{begin}" end="{end}"'
            for each, begin, end in zip(structures, begins, ends, strict=True)
        ]

    def _feature(
        self, cas_type: Any, feature: Any, values: list[Any]
    ) -> tuple[list[str], list[str] | None]:
        """A column of attributes and, for strings in an array or list, of child elements."""
        name = feature.name[:-1] if feature.name in ("type_", "self_") else feature.name
        kind = feature.rangeType.name.removeprefix("uima.cas.")
        if kind in _FORMATTERS:
            return list(map(_attribute_formatter(name, kind), values)), None
        rows: list[Any]
        if feature.domainType.name == "uima.cas.ArrayBase":
            collection, rows = _COLLECTION.fullmatch(cas_type.name), values
        elif not feature.multipleReferencesAllowed and (
            collection := _COLLECTION.fullmatch(feature.rangeType.name)
        ):
            if collection[2] == "List":
                rows = [value and _list_items(value) for value in values]
            else:
                rows = [value and value.elements for value in values]
        else:
            return [f' {name}="{self._reference(v)}"' if v else "" for v in values], None
        kind = collection[1] if collection else "FS"
        if kind == "String":
            empty = [f' {name}=""' if row is not None and not row else "" for row in rows]
            return empty, [_string_elements(name, *row) if row else "" for row in rows]
        if kind == "Byte":
            texts = [row and "".join(f"{byte & 0xFF:02X}" for byte in row) for row in rows]
        else:
            item = self._reference if kind == "FS" else _FORMATTERS[kind]
            texts = [row and " ".join(map(item, row)) for row in rows]
        return ["" if text is None else f' {name}="{text or ""}"' for text in texts], None

    def _reference(self, structure: Structure | None) -> str:
        if structure is None:
            return "0"
        if structure.xmiID not in self.seen:
            if structure.xmiID is None:
                structure.xmiID = cases.next_id(self.cas)
            self.seen.add(structure.xmiID)
            self.referred.append(structure)
        return str(structure.xmiID)

    def _sofa(self, sofa: Any) -> str:
        values = {
            "xmi:id": sofa.xmiID,
            "sofaNum": sofa.sofaNum,
            "sofaID": sofa.sofaID,
            "mimeType": sofa.mimeType,
            "sofaString": sofa.sofaString,
            "sofaURI": sofa.sofaURI,
            "sofaArray": sofa.sofaArray and self._reference(sofa.sofaArray),
        }
        given = (f' {key}="{_escape(str(v))}"' for key, v in values.items() if v is not None)
        return f"<cas:Sofa{''.join(given)}/>\n"

    def _tag(self, type_name: str) -> str:
        package, _, short_name = type_name.rpartition(".")
        package = package or "uima.noNamespace"
        if package not in self.prefixes:
            prefix = package.rpartition(".")[2]
            while prefix in ("xmi", "xml", *self.prefixes.values()):
                prefix += "_"
            self.prefixes[package] = prefix
        return f"{self.prefixes[package]}:{short_name}"


def _java_offsets(annotations: Sequence[Structure], text: str | None) -> Iterator[list[int]]:
    """Begins, then ends, checked: Java loads a wrong offset and throws only when it is used."""
    begins, ends = cases.offsets(annotations)
    limit = math.inf if text is None else len(text)
    if min(begins) < 0 or max(ends) > limit or any(map(gt, begins, ends)):
        bad = next(a for a in annotations if not 0 <= a.begin <= a.end <= limit)
        raise S3casError(f"{bad.type.name} at {bad.begin}-{bad.end} does not lie within the text")
    wide = cases.wide_characters(text or "")
    for column in (begins, ends):
        yield [offset + bisect_left(wide, offset) for offset in column] if wide else column


def _list_items(node: Structure) -> list[Any]:
    items, visited = [], set()
    while hasattr(node, "head") and id(node) not in visited:
        visited.add(id(node))
        items.append(node.head)
        node = node.tail
    return items


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], " "), text)


def _integer(bits: int, value: int) -> str:
    if isinstance(value, bool) or not -(1 << bits - 1) <= index(value) < 1 << bits - 1:
        raise TypeError
    return str(value)


def _real(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


_FORMATTERS: dict[str, Callable[[Any], str]] = {
    "String": _escape,
    "Boolean": lambda value: "true" if value else "false",
    "Float": _real,
    "Double": _real,
    **{kind: partial(_integer, bits) for kind, bits in _BITS.items()},
}


@lru_cache(maxsize=256)
def _attribute_formatter(name: str, kind: str) -> Callable[[Any], str]:
    formatter = _FORMATTERS[kind]

    @lru_cache(maxsize=10_000, typed=kind != "String")
    def attribute(value: Any) -> str:
        return "" if value is None else f' {name}="{formatter(value)}"'

    return attribute


@lru_cache(maxsize=10_000)
def _string_elements(name: str, *values: str | None) -> str:
    return "".join(f"<{name}>{_escape(value or '')}</{name}>" for value in values)
