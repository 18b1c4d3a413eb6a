"""MetaMap's and MetaMapLite's output, read as documents."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from cassis import Cas

from s3cas.external.metamap import formats
from s3cas.external.metamap.alignment import align
from s3cas.external.metamap.annotations import add_record
from s3cas.external.metamap.annotator import NAME
from s3cas.external.metamap.record import Record
from s3cas.framework.cas import arrays, metadata
from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, suffix, without_gz

from .text import TextReader

log = logging.getLogger(__name__)


class MetaMapReader(Reader):
    """MetaMap's XML, JSON or fielded MMI, or MetaMapLite's; known by content, also as .txt"""

    suffixes = formats.OUTPUT_SUFFIXES
    annotated = True
    by_content = True
    _warned = False

    def accepts(self, path: Path) -> bool:
        possible = suffix(path) in self.suffixes or TextReader(self.options).accepts(path)
        return possible and formats.format_of(path, self.options.encoding) is not None

    def describes(self, path: Path) -> Path | None:
        notes = (
            other
            for other in formats.namesakes(path.parent, path.name)
            if suffix(other) in formats.NOTE_SUFFIXES and not self.accepts(other)
        )
        return min(notes, key=lambda note: suffix(note) not in formats.TEXT_SUFFIXES, default=None)

    def read(self, path: Path) -> Iterator[Document]:
        records = formats.read_records(path, self.options.encoding)
        note = self.describes(path)
        if note and suffix(note) in formats.TEXT_SUFFIXES:
            yield self._with_note(note, list(records))
            return
        first = list(islice(records, 2))
        alone = sum(not record.problem for record in first) < 2
        for number, record in enumerate(chain(first, records), 1):
            origin = f"line {record.line}"
            if record.problem:
                yield Unreadable(origin=origin, problem=record.problem)
                continue
            if not record.complete and not self._warned:
                self._warned = True
                log.warning(
                    f"{path}: this format holds only the words that matched, which leaves little "
                    "context; put each note beside its output, under the same name"
                )
            unnamed = "" if alone and number < 3 else f"{without_gz(path).stem}-{number}"
            yield MetaMapDocument(record.text, record.id or unnamed, origin=origin, found=[record])

    def _with_note(self, note: Path, records: list[Record]) -> Document:
        for record in records:
            if record.problem:
                raise S3casError(f"line {record.line}: {record.problem}")
        with blaming(note):
            [document] = TextReader(self.options).read(note)
        found = records or [Record(complete=False)]
        return MetaMapDocument(document.text, origin=f"with {note.name}", found=found, own=False)


@dataclass
class MetaMapDocument(Document):
    """A note together with what MetaMap found in it."""

    found: list[Record] = field(default_factory=list)
    own: bool = True
    """Whether the text was rebuilt from the one record, whose offsets then need no check."""

    def to_cas(self, *plugin_types: Path) -> Cas:
        cas = super().to_cas(*plugin_types)
        add_record(cas, self.found[0] if self.own else align(self.found, cas.sofa_string))
        [metadata(cas).annotators] = arrays(cas, "String", [[NAME]])
        return cas
