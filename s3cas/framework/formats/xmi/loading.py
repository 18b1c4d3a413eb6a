"""Loading XMI strictly, for any type system, with errors that do not quote it.

cassis's loader takes five times as long as the whole pipeline. This one converts each type's
attributes column by column. The tests hold it to cassis and to Java UIMA. Our own files take
the shorter way of `columnar.py`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from cassis import Cas, TypeSystem
from lxml import etree

from s3cas.framework.annotations.features import collection, is_own_elements, primitive_kind
from s3cas.framework.annotations.layers import Layer
from s3cas.framework.cas import (
    Structure,
    wide_characters,
)
from s3cas.framework.documents import check_length
from s3cas.framework.errors import S3casError
from s3cas.framework.files import malformed
from s3cas.framework.formats.xmi.columnar import load_own
from s3cas.framework.formats.xmi.elements import (
    ID,
    PARSERS,
    add_view,
    element_values,
    item_texts,
    parsed,
    primitive_items,
    type_name,
)
from s3cas.framework.formats.xmi.features import feature_name, inline_kind
from s3cas.framework.formats.xmi.versions import as_xml_1_0
from s3cas.framework.garbage import collector_paused
from s3cas.framework.internals import add_to_index, construct, continue_ids, is_annotation_type

ROOT = "{http://www.omg.org/XMI}XMI"


def check_root(root: etree._Element) -> None:
    if root.tag != ROOT:
        raise S3casError("not XMI: its root element is not xmi:XMI")
    if root.getroottree().docinfo.doctype:
        raise S3casError("has a DOCTYPE, which XMI never needs and s3cas does not process")


def check_text(view: Cas) -> None:
    if view.sofa_string is None:
        raise S3casError(f"has no text in its view {view.get_sofa().sofaID}")
    check_length(len(view.sofa_string))


def parse_xmi(stream: IO[bytes], types: TypeSystem, remedy: str) -> Cas:
    """Load XMI that has passed `check_root`, and so has no entities. `remedy` says how to supply
    missing types."""
    content = stream.read()
    with collector_paused():
        try:
            return load_own(content, types) or _Loader(types, remedy).load(_by_type(content))
        except ParseError as error:
            raise malformed(*error.position) from None
        except (LookupError, TypeError, ValueError):
            raise S3casError("not valid XMI: an id, reference or value is broken") from None


def _by_type(content: bytes) -> dict[str, list[Element]]:
    by_tag = defaultdict(list)
    for element in fromstring(as_xml_1_0(content)):
        by_tag[element.tag].append(element)
    return dict(zip(map(type_name, by_tag), by_tag.values(), strict=True))


class _Structures(dict[int, Structure]):
    """The loaded structures by id. A missing one gives an error that says what to do."""

    def __missing__(self, identifier: int) -> Structure:
        raise S3casError(
            f"not valid XMI: no element has the xmi:id {identifier}. If it was deleted, take it "
            "out of the view's members and of whatever refers to it"
        )


class _Loader:
    """Builds one CAS from the elements of an XMI file."""

    def __init__(self, types: TypeSystem, remedy: str) -> None:
        self.types, self.remedy = types, remedy
        self.cas, self.structures = Cas(types), _Structures()
        self.later: list[tuple[Layer, Any, list[Any]]] = []
        """The features that may refer to structures, which must all exist first."""

    def load(self, elements: dict[str, list[Element]]) -> Cas:
        sofas, views = (elements.pop(f"uima.cas.{name}", []) for name in ("Sofa", "View"))
        elements.setdefault("uima.cas.NULL", [Element("NULL", {ID: "0"})])
        named = {int(each.attrib[ID]): add_view(self.cas, each.attrib) for each in sofas}
        self.structures.update((number, view.get_sofa()) for number, view in named.items())
        layers = [self._layer(name, alike) for name, alike in elements.items()]
        if len(self.structures) < len(sofas) + sum(map(len, layers)):
            raise S3casError("not valid XMI: two elements have the same xmi:id")
        for layer, feature, column in self.later:
            self._link(layer, feature, column)
        for sofa, view in zip(sofas, named.values(), strict=True):
            view.get_sofa().sofaArray = self._reference(sofa.get("sofaArray"))
        for layer in layers:
            _place(layer, self.cas.get_sofa())
        for each in views:
            members = dict.fromkeys(map(int, each.get("members", "").split()))
            self._index(named[int(each.attrib["sofa"])], map(self.structures.__getitem__, members))
        continue_ids(self.cas, max(self.structures))
        return self.cas

    def _layer(self, name: str, elements: list[Element]) -> Layer:
        if not self.types.contains_type(name, match_exactly=True):
            raise S3casError(f"the type {name[:200]} is not declared; {self.remedy}")
        cas_type, rows = self.types.get_type(name), list(map(element_values, elements))
        features = {feature_name(each): each for each in cas_type.all_features}
        columns, linked = {"xmiID": [int(row[ID]) for row in rows]}, []
        for name in sorted(set().union(*rows) - {ID}):
            if (feature := features.get(name)) is None:
                raise S3casError(f"feature '{name[:200]}' is not declared; {self.remedy}")
            column = [row.get(name) for row in rows]
            if parse := PARSERS.get(primitive_kind(feature)):
                columns[feature.name] = parsed(column, parse)
            else:
                linked.append((feature, column))
        layer = Layer(cas_type, construct(cas_type, columns))
        self.structures.update(zip(columns["xmiID"], layer.structures(), strict=True))
        self.later += [(layer, feature, column) for feature, column in linked]
        return layer

    def _link(self, layer: Layer, feature: Any, column: list[Any]) -> None:
        kind = inline_kind(layer.type, feature)
        if kind is None:
            values = parsed(column, self._reference)
        else:
            values = [None if each is None else self._items(kind, each) for each in column]
        if kind and not is_own_elements(feature):
            if collection(layer.type, feature.name) == (kind, "Array"):
                layer[feature.name] = values  # This makes the arrays.
                return
            values = [None if each is None else self._list(kind, each) for each in values]
        for structure, value in zip(layer.structures(), values, strict=True):
            setattr(structure, feature.name, value)

    def _reference(self, text: str | None) -> Structure | None:
        return None if text is None else self.structures[int(text)]

    def _items(self, kind: str, value: str | list[str]) -> list[Any]:
        if kind == "FS":
            return list(map(self._reference, item_texts(value)))
        return primitive_items(kind, value)

    def _list(self, kind: str, items: Sequence[Any]) -> Structure:
        node = self.types.get_type(f"uima.cas.Empty{kind}List")()
        for item in reversed(items):
            node = self.types.get_type(f"uima.cas.NonEmpty{kind}List")(head=item, tail=node)
        return node

    def _index(self, view: Cas, members: Iterable[Structure]) -> None:
        by_type = defaultdict(list)
        for member in members:
            by_type[type(member)].append(member)
        for alike in by_type.values():
            add_to_index(view, alike[0].type, alike)


def _place(layer: Layer, initial: Any) -> None:
    """Give each annotation a sofa and offsets, in code points rather than UTF-16 units."""
    if not is_annotation_type(layer.type):
        return
    sofa, units, limit = None, list[int](), None
    for each in layer.structures():
        if each.sofa is not sofa or sofa is None:
            each.sofa = sofa = each.sofa or initial
            if type(sofa) is not type(initial):
                raise TypeError
            wide = wide_characters(sofa.sofaString or "")
            units = [place + number for number, place in enumerate(wide)]
            limit = None if sofa.sofaString is None else len(sofa.sofaString) + len(wide)
        begin, end = each.begin, each.end
        if units or begin is None or end is None or limit is None or not 0 <= begin <= end <= limit:
            each.begin, each.end = (_code_points(n or 0, units, limit) for n in (begin, end))


def _code_points(offset: int, units: list[int], limit: int | None) -> int:
    """Convert an offset from UTF-16 units. `units` are where the characters of two units begin."""
    before = bisect_left(units, offset)
    if limit is not None and (
        not 0 <= offset <= limit or (before and units[before - 1] == offset - 1)
    ):
        raise S3casError(f"offset {offset} is outside the text or splits a character")
    return offset - before
