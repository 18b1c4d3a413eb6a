"""A CAS as XMI, for any type system.

cassis's serializer takes longer than the whole pipeline. This one formats each type's structures
column by column. The tests hold it to cassis and to Java UIMA.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from io import BytesIO
from itertools import chain, compress, count, repeat
from operator import attrgetter, is_not
from typing import Any

import numpy as np
from cassis import Cas

from s3cas.framework.annotations.columns import as_array
from s3cas.framework.annotations.layers import Layer, Links, layer_of
from s3cas.framework.cas import Structure, wide_characters
from s3cas.framework.errors import S3casError
from s3cas.framework.formats.xmi.features import feature_name, inline_kind
from s3cas.framework.formats.xmi.runs import plain_features
from s3cas.framework.formats.xmi.values import escape, item_formatter, numerals
from s3cas.framework.internals import take_ids

Column = str | Sequence[str]
"""A piece of each structure's element: the same for all, or one for each."""

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"'
_ELEMENTS_AT_ONCE = 10_000
"""A dense megabyte of text gives hundreds of megabytes of XMI, which must not be held twice."""


def to_xmi(cas: Cas) -> bytes:
    """The CAS as XMI, with offsets in UTF-16 units as Java UIMA counts them."""
    return _Serializer(cas).document()


class _Serializer:
    """Writes one CAS."""

    def __init__(self, cas: Cas) -> None:
        self.cas, self.body = cas, BytesIO()
        self.prefixes = {"uima.cas": "cas"}
        self._seen = {0, *(sofa.xmiID for sofa in cas.sofas)}
        self.blocks: list[range] = []
        """The ids of the layers that are still columns. Nothing else can hold their members."""
        self._blocks_seen = 0
        self.waiting: defaultdict[str, list[Structure]] = defaultdict(list)
        """What is only referred to and not yet written, by type."""

    def seen(self) -> set[int]:
        """The ids of all that is written or waits to be. Most documents never need the set."""
        self._seen.update(*self.blocks[self._blocks_seen :])
        self._blocks_seen = len(self.blocks)
        return self._seen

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
        for layer, ids in groups:
            if ids:
                self._write_elements(layer, ids)
        sofas = list(map(self._sofa, self.cas.sofas))
        while self.waiting:
            _, structures = self.waiting.popitem()
            layer = Layer(structures[0].type, structures)
            self._write_elements(layer, _ids(layer["xmiID"]))
        namespaces = "".join(
            f' xmlns:{prefix}="http:///{package.replace(".", "/")}.ecore"'
            for package, prefix in self.prefixes.items()
        )
        head = f'{_HEAD}{namespaces} xmi:version="2.0">\n<cas:NULL xmi:id="0"/>\n'
        self.body.writelines(map(str.encode, [*sofas, *views, "</xmi:XMI>\n"]))
        return _with_head(head.encode(), self.body)

    def _unwritten(
        self, layer: Layer, ids: Sequence[str], groups: list[tuple[Layer, Sequence[str]]]
    ) -> tuple[Layer, Sequence[str]]:
        """Leave out what is indexed twice, or in an earlier view."""
        if isinstance(block := layer["xmiID"], range):
            self.blocks.append(block)
            return layer, ids
        expected = len(self._seen) + len(ids)
        self._seen.update(block)
        if len(self._seen) == expected:
            return layer, ids
        done = {i for other, texts in groups if other.type.name == layer.type.name for i in texts}
        unique = {i: place for place, i in enumerate(ids) if i not in done}
        return layer.only(list(unique.values())), list(unique)

    def _write_elements(self, layer: Layer, ids: Sequence[str]) -> None:
        """Write the elements for structures of one type."""
        sofas = layer["sofa"] if layer.type.get_feature("sofa") else ()
        if len(self.cas.sofas) > 1 and len(set(map(id, sofas))) > 1:
            for place, identifier in enumerate(ids):
                self._write_elements(layer.only([place]), [identifier])
            return
        tag = self._tag(layer.type.name)
        columns = [f'<{tag} xmi:id="', ids, *self._placing(layer, sofas)]
        try:
            plain, others = plain_features(layer, tag)
            for feature in others:
                columns += self._complex(layer, feature)
        except (TypeError, AttributeError):
            raise S3casError(
                f"a feature of a {layer.type.name} holds a value of the wrong type"
            ) from None
        columns += plain
        fixed = [column if isinstance(column, str) else "" for column in columns]
        is_long = len(ids) > _ELEMENTS_AT_ONCE
        for start in range(0, len(ids), _ELEMENTS_AT_ONCE):
            part = slice(start, start + _ELEMENTS_AT_ONCE)
            pieces = fixed * min(len(ids) - start, _ELEMENTS_AT_ONCE)
            for place, column in enumerate(columns):
                if not isinstance(column, str):
                    pieces[place :: len(columns)] = column[part] if is_long else column
            self.body.write("".join(pieces).encode())

    def _placing(self, layer: Layer, sofas: Sequence[Any]) -> list[Column]:
        """What follows the id: the sofa and the offsets, where the type has them."""
        if not sofas:
            return ['"']
        sofa = sofas[0] or self.cas.get_sofa()
        if not layer.type.get_feature("begin"):
            return [f'" sofa="{sofa.xmiID}"']
        begins, ends = _java_offsets(layer, sofa.sofaString)
        return [f'" sofa="{sofa.xmiID}" begin="', begins, '" end="', ends, '"']

    def _complex(self, layer: Layer, feature: Any) -> list[Column]:
        """The attribute of a reference, or of an array or list of anything but strings."""
        name, kind = feature_name(feature), inline_kind(layer.type, feature)
        if layer.is_linked(feature.name) and not feature.multipleReferencesAllowed:
            linked = self._linked(layer.links(feature.name))
            if kind:
                return [f' {name}="', linked, '"']
            return [[f' {name}="{ids}"' if ids else "" for ids in linked]]
        if not kind:
            values = map(attrgetter(feature.name), layer.structures())
            return [[f' {name}="{self._reference(v)}"' if v else "" for v in values]]
        rows = layer[feature.name]
        if not (places := list(compress(count(), map(is_not, rows, repeat(None))))):
            return []
        format = self._reference if kind == "FS" else item_formatter(kind)
        join, attributes = ("" if kind == "Byte" else " ").join, [""] * len(rows)
        for place in places:
            attributes[place] = f' {name}="{join(map(format, rows[place]))}"'
        return [attributes]

    def _linked(self, links: Links) -> list[str]:
        """For each row, the ids of its members with spaces between."""
        block = links.target["xmiID"]
        if isinstance(block, range) and block in self.blocks:
            ids = block if links.places is None else block.start + as_array(links.places)
            members = numerals(ids, block.stop)
        else:
            members = list(map(self._reference, chain(*links.structures(single=False))))
        bounds = as_array(links.bounds).tolist()
        return [
            members[start] if stop - start == 1 else " ".join(members[start:stop])
            for start, stop in zip(bounds, bounds[1:], strict=False)
        ]

    def _reference(self, structure: Structure | None) -> str:
        if structure is None:
            return "0"
        if is_new := structure.xmiID is None:
            [structure.xmiID] = take_ids(self.cas, 1)
        if is_new or not (structure.xmiID in self._seen or structure.xmiID in self.seen()):
            self._seen.add(structure.xmiID)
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


def _with_head(head: bytes, body: BytesIO) -> bytes:
    """The head, which is known last, and then the body. The body is moved, and not copied."""
    size = body.tell()
    body.write(head)
    with body.getbuffer() as whole:
        whole[len(head) :] = whole[:size]
        whole[: len(head)] = head
    return body.getvalue()


def _ids(ids: Sequence[int]) -> Sequence[str]:
    return numerals(ids, ids[-1] if isinstance(ids, range) else max(ids, default=0))


def _java_offsets(layer: Layer, text: str | None) -> list[Sequence[str]]:
    """The begins and ends as text, in UTF-16 units.

    They are checked, because Java loads a wrong offset and throws only when it is used.
    """
    columns = begins, ends = layer.array("begin"), layer.array("end")
    limit = sys.maxsize if text is None else len(text)
    wrong = ((begins < 0) | (begins > ends) | (ends > limit)).nonzero()[0]
    if len(wrong):
        span = f"{begins[wrong[0]]}-{ends[wrong[0]]}"
        raise S3casError(f"{layer.type.name} at {span} does not lie within the text")
    wide = wide_characters(text or "")
    if wide:
        columns = begins + np.searchsorted(wide, begins), ends + np.searchsorted(wide, ends)
    return [numerals(column, limit + len(wide)) for column in columns]
