"""A CAS as XMI, for any type system.

cassis's serializer takes longer than the whole pipeline. This one formats each type's structures
column by column. The tests hold it to cassis and to Java UIMA.
"""

import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby, repeat
from operator import attrgetter, gt, is_
from typing import Any

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.framework.errors import S3casError
from s3cas.writers.xmi_values import (
    FORMATTERS,
    attributes_formatter,
    escape,
    item_formatter,
    numerals,
    string_elements,
)

Column = str | Sequence[str]
"""A piece of each structure's element: the same for all, or one for each."""

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"'
_COLLECTION = re.compile(r"uima\.cas\.(\w+?)(Array|List)")
_PLACING = ("uima.cas.AnnotationBase", "uima.tcas.Annotation")


def to_xmi(cas: Cas) -> bytes:
    """The CAS as XMI, with offsets in UTF-16 units as Java UIMA counts them."""
    return _Serializer(cas).document()


class _Serializer:
    def __init__(self, cas: Cas) -> None:
        self.cas = cas
        self.prefixes = {"uima.cas": "cas"}
        self.seen = {0, *(sofa.xmiID for sofa in cas.sofas)}
        self.waiting: defaultdict[str, list[Structure]] = defaultdict(list)
        """What is only referred to and not yet written, by type."""

    def document(self) -> bytes:
        groups: list[tuple[list[Structure], Sequence[str]]] = []
        views = []
        for view in self.cas.views:
            members: list[str] = []
            for _, indexed in sorted(view.type_index.items()):
                if structures := list(indexed):
                    ids = [each.xmiID for each in structures]
                    members += (texts := numerals(ids, max(ids)))
                    expected = len(self.seen) + len(ids)
                    self.seen.update(ids)
                    if len(self.seen) < expected:  # Something is indexed twice, or in two views.
                        name = structures[0].type.name
                        done = {s.xmiID for g, _ in groups if g[0].type.name == name for s in g}
                        unique = {s.xmiID: s for s in structures if s.xmiID not in done}
                        structures, texts = list(unique.values()), list(map(str, unique))
                    groups += [(structures, texts)] if structures else []
            views.append(f'<cas:View sofa="{view.sofa.xmiID}" members="{" ".join(members)}"/>\n')
        body = [self._elements(*group) for group in groups]
        sofas = list(map(self._sofa, self.cas.sofas))
        while self.waiting:
            _, structures = self.waiting.popitem()
            body.append(self._elements(structures, [str(each.xmiID) for each in structures]))
        namespaces = "".join(
            f' xmlns:{prefix}="http:///{package.replace(".", "/")}.ecore"'
            for package, prefix in self.prefixes.items()
        )
        head = f'{_HEAD}{namespaces} xmi:version="2.0">\n<cas:NULL xmi:id="0"/>\n'
        return b"".join(map(str.encode, [head, *body, *sofas, *views, "</xmi:XMI>\n"]))

    def _elements(self, structures: Sequence[Structure], ids: Sequence[str]) -> str:
        """The elements for structures of one type."""
        first, cas_type = structures[0], structures[0].type
        if (
            hasattr(first, "sofa")
            and len(self.cas.sofas) > 1
            and len({id(s.sofa) for s in structures}) > 1
        ):
            return "".join(self._elements([s], [i]) for s, i in zip(structures, ids, strict=True))
        tag = self._tag(cas_type.name)
        primitive, other = _plan(id(cas_type), cas_type)
        columns = [f'<{tag} xmi:id="', ids, *self._placing(structures)]
        children: list[Column] = []
        try:
            columns += [list(map(format, map(values, structures))) for values, format in primitive]
            for feature in other:
                attribute, child = self._complex(structures, feature)
                columns += [attribute] if attribute else []
                children += [child] if child else []
        except (TypeError, AttributeError):
            raise S3casError(
                f"a feature of a {cas_type.name} holds a value of the wrong type"
            ) from None
        columns += [">", *children, f"</{tag}>\n"] if children else ["/>\n"]
        pieces = [column if isinstance(column, str) else "" for column in columns] * len(ids)
        for place, column in enumerate(columns):
            if not isinstance(column, str):
                pieces[place :: len(columns)] = column
        return "".join(pieces)

    def _placing(self, structures: Sequence[Structure]) -> list[Column]:
        """What follows the id: the sofa and the offsets, where the type has them."""
        if not hasattr(structures[0], "sofa"):
            return ['"']
        sofa = structures[0].sofa or self.cas.get_sofa()
        if not hasattr(structures[0], "begin"):
            return [f'" sofa="{sofa.xmiID}"']
        begins, ends = _java_offsets(structures, sofa.sofaString)
        return [f'" sofa="{sofa.xmiID}" begin="', begins, '" end="', ends, '"']

    def _complex(self, structures: Sequence[Structure], feature: Any) -> tuple[Column, Column]:
        """The attributes of a reference, array or list, and the child elements of its strings."""
        name, values = feature_name(feature), list(map(attrgetter(feature.name), structures))
        if all(map(is_, values, repeat(None))):
            return "", ""
        rows: list[Any]
        if feature.domainType.name == "uima.cas.ArrayBase":
            collection, rows = _COLLECTION.fullmatch(structures[0].type.name), values
        elif not feature.multipleReferencesAllowed and (
            collection := _COLLECTION.fullmatch(feature.rangeType.name)
        ):
            if collection[2] == "List":
                rows = [value and _list_items(value) for value in values]
            else:
                rows = [value and value.elements for value in values]
        else:
            return [f' {name}="{self._reference(v)}"' if v else "" for v in values], ""
        kind = collection[1] if collection else "FS"
        if kind == "String":
            empty = "" if all(rows) else [f' {name}=""' if row == [] else "" for row in rows]
            # Equal arrays of one document are mostly one object.
            keys = list(map(id, rows))
            distinct = dict(zip(keys, rows, strict=True))
            formatted = {key: string_elements(name, *(row or ())) for key, row in distinct.items()}
            return empty, list(map(formatted.__getitem__, keys))
        flat = list(chain.from_iterable(filter(None, rows)))
        items = self._references(flat) if kind == "FS" else list(map(item_formatter(kind), flat))
        join, stop = ("" if kind == "Byte" else " ").join, 0
        return [
            "" if row is None else f' {name}="{join(items[stop : (stop := stop + len(row))])}"'
            for row in rows
        ], ""

    def _references(self, structures: list[Structure]) -> Sequence[str]:
        if all(structures) and self.seen.issuperset(ids := [each.xmiID for each in structures]):
            return numerals(ids, max(ids, default=0))
        return list(map(self._reference, structures))

    def _reference(self, structure: Structure | None) -> str:
        if structure is None:
            return "0"
        if structure.xmiID not in self.seen:
            if structure.xmiID is None:
                structure.xmiID = cases.next_id(self.cas)
            self.seen.add(structure.xmiID)
            self.waiting[structure.type.name].append(structure)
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
        given = (f' {key}="{escape(str(v))}"' for key, v in values.items() if v is not None)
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


@lru_cache(maxsize=1024)
def _plan(_identity: int, cas_type: Any) -> tuple[list[tuple[Any, Any]], list[Any]]:
    """A getter and a formatter for each run of a type's primitive features, and its others.

    Values are formatted a run at a time, and real numbers, which seldom recur, divide the runs.
    """
    features = [each for each in cas_type.all_features if each.domainType.name not in _PLACING]
    primitive = (each for each in features if _kind(each) in FORMATTERS)
    runs = [list(run) for _, run in groupby(primitive, lambda f: _kind(f) in ("Float", "Double"))]
    return [
        (
            attrgetter(*(each.name for each in run)),
            attributes_formatter(tuple((feature_name(each), _kind(each)) for each in run)),
        )
        for run in runs
    ], [each for each in features if _kind(each) not in FORMATTERS]


def _java_offsets(annotations: Sequence[Structure], text: str | None) -> list[Sequence[str]]:
    """Begins and ends, checked: Java loads a wrong offset and throws only when it is used."""
    columns = begins, ends = cases.offsets(annotations)
    limit, largest = sys.maxsize if text is None else len(text), max(ends)
    if min(begins) < 0 or largest > limit or any(map(gt, begins, ends)):
        bad = next(a for a in annotations if not 0 <= a.begin <= a.end <= limit)
        raise S3casError(f"{bad.type.name} at {bad.begin}-{bad.end} does not lie within the text")
    if wide := cases.wide_characters(text or ""):
        return [[str(offset + bisect_left(wide, offset)) for offset in c] for c in columns]
    return [numerals(column, int(largest)) for column in columns]


def _kind(feature: Any) -> str:
    return feature.rangeType.name.removeprefix("uima.cas.")


def feature_name(feature: Any) -> str:
    """cassis adds an underscore to the names that Python reserves."""
    return feature.name[:-1] if feature.name in ("type_", "self_") else feature.name


def _list_items(node: Structure) -> list[Any]:
    items, visited = [], set()
    while hasattr(node, "head") and id(node) not in visited:
        visited.add(id(node))
        items.append(node.head)
        node = node.tail
    return items
