"""Anafora's XML: `NOTE.schema.annotator.completed.xml` beside the note, in a folder of its name."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from s3cas.framework.annotations.mentions import NOT_PATIENT
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.files import (
    blaming,
    check_no_entities,
    checked_size,
    open_bytes,
    suffix,
    xml_errors,
)
from s3cas.framework.formats.kinds import kind_of_file

from .shared.labelled import Label, pieces_in, with_note
from .shared.standoff import StandoffReader

_SPAN = re.compile(r"\d{1,18},\d{1,18}(?:;\d{1,18},\d{1,18})*")
_PROPERTIES = {
    "negation_indicator": "negated",
    "uncertainty_indicator": "uncertain",
    "historyOf": "historical",
    "conditional": "conditional",
    "subject": NOT_PATIENT,
}
# Each property names an entity, which holds a value that may switch it off again.
_OFF = {"negation_absent", "indicator_absent", "false", "patient"}


class AnaforaReader(StandoffReader):
    """Gold: Anafora's XML, read with the note beside it"""

    suffixes = (".xml",)

    def is_standoff(self, path: Path) -> bool:
        return suffix(path) == ".xml" and kind_of_file(path, self.options.encoding) == "anafora"

    def standoff_of(self, note: Path) -> Path | None:
        """The annotation file of a note. Of several, it is the adjudicated one, or else the
        first completed."""
        if suffix(note) == ".xml" or note.parent.absolute().name not in (note.name, note.stem):
            return None
        return min(
            filter(self.is_standoff, note.parent.iterdir()),
            key=lambda path: (".gold." not in path.name, ".completed." not in path.name, path),
            default=None,
        )

    def note_of(self, standoff: Path) -> Path | None:
        names = (standoff.parent.absolute().name, standoff.name.partition(".")[0])
        options = (standoff.parent / (name + ending) for name in names for ending in ("", ".txt"))
        return next(filter(Path.is_file, options), None)

    def join(self, note: Path, standoff: Path) -> Document:
        with blaming(standoff.name), open_bytes(standoff) as stream, xml_errors():
            checked_size(standoff)
            root = etree.parse(stream, etree.XMLParser(resolve_entities=False)).getroot()
            check_no_entities(root)
            entities = root.findall("annotations/entity")
            off = {e.findtext("id") for e in entities if _OFF & set(e.xpath("properties/*/text()"))}
            labels = [label for each in entities for label in _label(each, off | _OFF | {""})]
        return with_note(note, labels, self.options)


def _label(entity: etree._Element, off: set[str]) -> Iterator[Label]:
    kind = (entity.findtext("type") or "").strip()
    span = "".join((entity.findtext("span") or "").split())
    if (entity.findtext("parentsType") or "").strip().startswith("Attributes"):
        return  # A cue or a dose, which is not a mention of a concept.
    with blaming(f"line {entity.sourceline}"):
        if not kind or not _SPAN.fullmatch(span):
            raise S3casError("an entity needs a type, and a span such as 10,14 or 10,14;20,25")
        given = {name: entity.findtext(f"properties/{tag}") for tag, name in _PROPERTIES.items()}
        flags = frozenset(name for name, value in given.items() if (value or "").strip() not in off)
        yield Label.of(
            pieces_in(span),
            kind,
            entity.findtext("properties/associatedCode") or "",
            None if given["negated"] is None else flags,
        )
