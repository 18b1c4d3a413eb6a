"""Loading our own XMI straight into layers, which is several times as fast as the general loader.

This takes only what it is sure of: a file laid out as our serializer does it, with one view. For
anything else, and for any fault, it gives up, and `loading.py` reads the file or names the fault.
The tests hold the two to the same result.
"""

import re
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring

import numpy as np
from cassis import Cas, TypeSystem

from s3cas.framework.annotations.columns import bounds_of
from s3cas.framework.annotations.features import collection
from s3cas.framework.annotations.layers import Layer, Links, add_to_view
from s3cas.framework.cas import wide_characters
from s3cas.framework.formats.xmi.elements import add_view, type_name
from s3cas.framework.formats.xmi.lines import LineReader, Lines, OtherLayout, line_reader, numbers
from s3cas.framework.internals import add_to_index, continue_ids, find_type
from s3cas.framework.store import Array

_HEAD = re.compile(
    r'<\?xml version="1\.0" encoding="UTF-8"\?>\n'
    r'(<xmi:XMI xmlns:xmi="http://www\.omg\.org/XMI" xmlns:cas="http:///uima/cas\.ecore"'
    r'(?: xmlns:\w+="[\w:/.]+")* xmi:version="2\.0">)\n<cas:NULL xmi:id="0"/>\n'
)
_NAMESPACE = re.compile(r'xmlns:(\w+)="(.*?)"')
_TAG = re.compile(r"<((\w+):(\w+)) ")
_SOFA = '<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" '
_VIEW, _END = '<cas:View sofa="1" members="', '"/>\n</xmi:XMI>\n'
_MAX_RUNS = 100


def load_own(content: bytes, types: TypeSystem) -> Cas | None:
    """The CAS, or None if the file is one for the general loader."""
    try:
        return _Loader(content.decode(), types).load()
    except (ValueError, LookupError, TypeError, ParseError):
        return None


class _Loader:
    """Builds one CAS. A *run* is the consecutive lines of one type, and becomes a layer."""

    def __init__(self, xml: str, types: TypeSystem) -> None:
        if not (head := _HEAD.match(xml)):
            raise OtherLayout
        self.cas, self.runs = Cas(types), list[tuple[LineReader, Lines]]()
        start = self._read_runs(xml, head.end(), dict(_NAMESPACE.findall(head[1])))
        stop = xml.index("\n", start) + 1
        [sofa] = fromstring(f"{head[1]}{xml[start:stop]}</xmi:XMI>")
        if not (xml.startswith(_VIEW, stop) and xml.endswith(_END)) or "sofaArray" in sofa.attrib:
            raise OtherLayout
        self.text = sofa.attrib["sofaString"]
        add_view(self.cas, sofa.attrib)
        self.indexed = self._indexed_runs(xml[stop + len(_VIEW) : -len(_END)])

        # All ids in one row, to find a structure by its id. Those of NULL and the Sofa are taken.
        ids = np.concatenate([lines.ids for _, lines in self.runs])
        self.order = ids.argsort(kind="stable")
        self.sorted_ids = ids[self.order]
        if self.sorted_ids[0] < 2 or (self.sorted_ids[1:] == self.sorted_ids[:-1]).any():
            raise OtherLayout
        self.starts = bounds_of([len(lines.ids) for _, lines in self.runs])
        self.layers: dict[int, Layer | None] = {}
        """By the number of its run. None marks one that is being made."""
        self._check_offsets()

    def load(self) -> Cas:
        for number in range(len(self.runs)):
            layer = self._layer(number)
            reader, lines = self.runs[number]
            # Annotations with the same offsets are ordered by id, which a layer takes for granted.
            if number < self.indexed and reader.is_annotation and _is_in_order(lines):
                add_to_view(self.cas, layer)
            elif number < self.indexed:
                add_to_index(self.cas, layer.type, layer.structures())
        continue_ids(self.cas, int(self.sorted_ids[-1]))
        return self.cas

    def _read_runs(self, xml: str, start: int, namespaces: dict[str, str]) -> int:
        """Read the lines from `start` on, and give the place of the Sofa that follows them."""
        while not xml.startswith(_SOFA, start):
            if not (tag := _TAG.match(xml, start)) or tag[2] == "cas" or len(self.runs) > _MAX_RUNS:
                raise OtherLayout
            name = type_name(f"{{{namespaces[tag[2]]}}}{tag[3]}")
            if (cas_type := find_type(self.cas.typesystem, name)) is None or "uima.cas." in name:
                raise OtherLayout
            reader = line_reader(id(cas_type), cas_type, tag[1])
            if not (end := reader.end_of_lines.search(xml, start)):
                raise OtherLayout
            self.runs.append((reader, reader.read(xml[start : end.end()])))
            start = end.end()
        return start

    def _indexed_runs(self, members: str) -> int:
        """How many runs the view lists. They come first, and the others are only referred to."""
        place, members = 0, f"{members} "
        for number, (_, lines) in enumerate(self.runs, 1):
            if not members.startswith(listed := " ".join(lines.id_texts) + " ", place):
                break
            if (place := place + len(listed)) == len(members):
                return number
        raise OtherLayout

    def _check_offsets(self) -> None:
        """Offsets must lie in the text, and count the same in Java as in Python."""
        offsets = [column for _, lines in self.runs for column in lines.offsets.values()]
        if wide_characters(self.text) or np.concatenate(offsets).max() > len(self.text):
            raise OtherLayout

    def _layer(self, number: int) -> Layer:
        """The layer of a run. Those that it refers to are made first, so they may form no cycle."""
        if number not in self.layers:
            self.layers[number] = None
            reader, lines = self.runs[number]
            ids, size = lines.ids, len(lines.ids)
            columns = {"xmiID": _as_ids(ids), **lines.offsets, **lines.values}
            if reader.is_annotation:
                columns["sofa"] = (self.cas.get_sofa(),) * size
            for name, texts in lines.references.items():
                columns[name] = self._references(texts, not collection(reader.type, name))
            self.layers[number] = Layer.of_columns(reader.type, size, columns)
        if (layer := self.layers[number]) is None:
            raise OtherLayout
        return layer

    def _references(self, texts: list[str], is_single: bool) -> Any:
        """A column of references: Links if they all lead to one layer, and otherwise structures."""
        wanted = numbers(" ".join(texts).replace('"', ""))
        found = self.sorted_ids.searchsorted(wanted)
        if (self.sorted_ids.take(found, mode="clip") != wanted).any():
            raise OtherLayout
        runs = self.starts.searchsorted(self.order[found], "right") - 1
        places = self.order[found] - self.starts[runs]
        bounds = bounds_of([text.count(" ") + 1 if len(text) > 2 else 0 for text in texts])
        if bounds[-1] != len(wanted):
            raise OtherLayout
        if len(runs) and (runs == runs[0]).all() and (is_single or all(texts)):
            return Links(self._layer(int(runs[0])), places, bounds)
        members = [
            self._layer(run).structures()[place]
            for run, place in zip(runs.tolist(), places.tolist(), strict=True)
        ]
        return [
            None if not text else members[start] if is_single else tuple(members[start:stop])
            for text, (start, stop) in zip(texts, pairwise(bounds.tolist()), strict=True)
        ]


def _is_in_order(lines: Lines) -> bool:
    ids, begins, ends = lines.ids, lines.offsets["begin"], lines.offsets["end"]
    falls = (ids[1:] < ids[:-1]).nonzero()[0]
    return (
        not len(falls)
        or not ((begins[falls] == begins[falls + 1]) & (ends[falls] == ends[falls + 1])).any()
    )


def _as_ids(ids: Array) -> range | list[int]:
    """Ids that follow one another are a range, which the serializer writes fastest."""
    listed = ids.tolist()
    block = range(listed[0], listed[0] + len(listed))
    return block if listed == list(block) else listed
