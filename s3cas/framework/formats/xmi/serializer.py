"""A CAS as XMI, for any type system.

cassis's serializer takes longer than the whole pipeline. This one formats each type's structures
column by column. The tests hold it to cassis and to Java UIMA.
"""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby, pairwise, repeat
from operator import attrgetter, gt, is_
from typing import Any

from cassis import Cas

from s3cas.framework.annotations.features import primitive_kind
from s3cas.framework.annotations.layers import Layer, Links, layer_of
from s3cas.framework.cas import Structure, wide_characters
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.xmi.features import feature_name, inline_kind
from s3cas.framework.formats.xmi.values import (
    FORMATTERS,
    STRINGS,
    escape,
    item_formatter,
    numerals,
    run_formatter,
)
from s3cas.framework.internals import take_ids

Column = str | Sequence[str]
"""A piece of each structure's element: the same for all, or one for each."""

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"'
_PLACING = ("uima.cas.AnnotationBase", "uima.tcas.Annotation")


def to_xmi(cas: Cas) -> bytes:
    """The CAS as XMI, with offsets in UTF-16 units as Java UIMA counts them."""
    return _Serializer(cas).document()


class _Serializer:
    """Writes one CAS."""

    def __init__(self, cas: Cas) -> None:
        self.cas = cas
        self.prefixes = {"uima.cas": "cas"}
        self.seen = {0, *(sofa.xmiID for sofa in cas.sofas)}
        self.waiting: defaultdict[str, list[Structure]] = defaultdict(list)
        """What is only referred to and not yet written, by type."""

    def document(self) -> bytes:
        groups: list[tuple[Layer, Sequence[str]]] = []
        views = []
        for view in self.cas.views:
            members: list[str] = []
            for name, index in sorted(view.type_index.items()):
                if index:
                    layer = layer_of(self.cas.typesystem.get_type(name), index)
                    members += (ids := _ids(layer["xmiID"]))
                    groups.append(self._unwritten(layer, ids, groups))
            views.append(f'<cas:View sofa="{view.sofa.xmiID}" members="{" ".join(members)}"/>\n')
        body = [self._elements(layer, ids).encode() for layer, ids in groups if ids]
        sofas = list(map(self._sofa, self.cas.sofas))
        while self.waiting:
            _, structures = self.waiting.popitem()
            layer = Layer(structures[0].type, structures)
            body.append(self._elements(layer, _ids(layer["xmiID"])).encode())
        namespaces = "".join(
            f' xmlns:{prefix}="http:///{package.replace(".", "/")}.ecore"'
            for package, prefix in self.prefixes.items()
        )
        head = f'{_HEAD}{namespaces} xmi:version="2.0">\n<cas:NULL xmi:id="0"/>\n'
        return b"".join([head.encode(), *body, *map(str.encode, [*sofas, *views, "</xmi:XMI>\n"])])

    def _unwritten(
        self, layer: Layer, ids: Sequence[str], groups: list[tuple[Layer, Sequence[str]]]
    ) -> tuple[Layer, Sequence[str]]:
        """Leave out what is indexed twice, or in an earlier view."""
        expected = len(self.seen) + len(ids)
        self.seen.update(layer["xmiID"])
        if len(self.seen) == expected:
            return layer, ids
        done = {i for other, texts in groups if other.type.name == layer.type.name for i in texts}
        unique = {i: place for place, i in enumerate(ids) if i not in done}
        return layer.only(list(unique.values())), list(unique)

    def _elements(self, layer: Layer, ids: Sequence[str]) -> str:
        """The elements for structures of one type."""
        sofas = layer["sofa"] if layer.type.get_feature("sofa") else ()
        if len(self.cas.sofas) > 1 and len(set(map(id, sofas))) > 1:
            return "".join(self._elements(layer.only([p]), [i]) for p, i in enumerate(ids))
        tag = self._tag(layer.type.name)
        runs, others = _plan(id(layer.type), layer.type, tag, layer.filled())
        columns = [f'<{tag} xmi:id="', ids, *self._placing(layer, sofas)]
        try:
            columns += filter(None, (self._complex(layer, feature) for feature in others))
            for names, format in runs:
                values = layer.rows(*names) if len(names) > 1 else layer[names[0]]
                columns.append(list(map(format, values)))
        except (TypeError, AttributeError):
            raise S3casError(
                f"a feature of a {layer.type.name} holds a value of the wrong type"
            ) from None
        columns += [] if runs else ["/>\n"]
        pieces = [column if isinstance(column, str) else "" for column in columns] * len(ids)
        for place, column in enumerate(columns):
            if not isinstance(column, str):
                pieces[place :: len(columns)] = column
        return "".join(pieces)

    def _placing(self, layer: Layer, sofas: Sequence[Any]) -> list[Column]:
        """What follows the id: the sofa and the offsets, where the type has them."""
        if not sofas:
            return ['"']
        sofa = sofas[0] or self.cas.get_sofa()
        if not layer.type.get_feature("begin"):
            return [f'" sofa="{sofa.xmiID}"']
        begins, ends = _java_offsets(layer, sofa.sofaString)
        return [f'" sofa="{sofa.xmiID}" begin="', begins, '" end="', ends, '"']

    def _complex(self, layer: Layer, feature: Any) -> Column:
        """The attribute of a reference, or of an array or list of anything but strings."""
        name, kind = feature_name(feature), inline_kind(layer.type, feature)
        if layer.is_linked(feature.name) and not feature.multipleReferencesAllowed:
            linked = self._linked(layer.links(feature.name))
            return [f' {name}="{ids}"' if ids or kind else "" for ids in linked]
        if not kind:
            values = map(attrgetter(feature.name), layer.structures())
            return [f' {name}="{self._reference(v)}"' if v else "" for v in values]
        rows = layer[feature.name]
        if all(map(is_, rows, repeat(None))):
            return ""
        flat = list(chain.from_iterable(filter(None, rows)))
        items = self._references(flat) if kind == "FS" else list(map(item_formatter(kind), flat))
        join, stop = ("" if kind == "Byte" else " ").join, 0
        return [
            "" if row is None else f' {name}="{join(items[stop : (stop := stop + len(row))])}"'
            for row in rows
        ]

    def _linked(self, links: Links) -> list[str]:
        """For each row, the ids of its members with spaces between."""
        if self.seen.issuperset(ids := links.column("xmiID")):
            members = _ids(ids)
        else:
            members = self._references(list(chain.from_iterable(links.structures(single=False))))
        return [" ".join(members[start:stop]) for start, stop in pairwise(links.bounds)]

    def _references(self, structures: list[Structure]) -> Sequence[str]:
        if all(structures) and self.seen.issuperset(ids := [each.xmiID for each in structures]):
            return _ids(ids)
        return list(map(self._reference, structures))

    def _reference(self, structure: Structure | None) -> str:
        if structure is None:
            return "0"
        if structure.xmiID not in self.seen:
            if structure.xmiID is None:
                [structure.xmiID] = take_ids(self.cas, 1)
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
def _plan(
    _identity: int, cas_type: Any, tag: str, given: frozenset[str]
) -> tuple[list[tuple[list[str], Any]], list[Any]]:
    """The names and a formatter for each run of a type's plain features, and its other features.
    Only the features in `given` count.

    Values are formatted a run at a time, and real numbers, which seldom recur, divide the runs.
    The last run has the arrays of strings, and ends the element.
    """
    features = [each for each in cas_type.all_features if each.domainType.name not in _PLACING]
    features = [each for each in features if each.name in given]
    primitive = [
        (each, primitive_kind(each)) for each in features if primitive_kind(each) in FORMATTERS
    ]
    strings = [(each, STRINGS) for each in features if inline_kind(cas_type, each) == "String"]
    runs = [list(run) for _, run in groupby(primitive, lambda f: f[1] in ("Float", "Double"))]
    runs[-1:] = filter(None, [[*chain(*runs[-1:]), *strings]])
    plain = {each.name for each, _ in primitive + strings}
    return [
        (
            [each.name for each, _ in run],
            run_formatter(
                tuple((feature_name(each), kind) for each, kind in run),
                tag if run is runs[-1] else None,
            ),
        )
        for run in runs
    ], [each for each in features if each.name not in plain]


def _ids(ids: Sequence[int]) -> Sequence[str]:
    return numerals(ids, ids[-1] if isinstance(ids, range) else max(ids, default=0))


def _java_offsets(layer: Layer, text: str | None) -> list[Sequence[str]]:
    """The begins and ends as text, in UTF-16 units.

    They are checked, because Java loads a wrong offset and throws only when it is used.
    """
    columns = begins, ends = layer.offsets()
    limit = sys.maxsize if text is None else len(text)
    least, largest = min(begins), max(ends)
    if least < 0 or largest > limit or any(map(gt, begins, ends)):
        begin, end = next(s for s in zip(*columns, strict=True) if not 0 <= s[0] <= s[1] <= limit)
        raise S3casError(f"{layer.type.name} at {begin}-{end} does not lie within the text")
    if wide := wide_characters(text or ""):
        return [[str(offset + bisect_left(wide, offset)) for offset in c] for c in columns]
    return [numerals(column, int(largest)) for column in columns]
