"""Notes that people annotated in eHOST or INCEpTION. Their answers become reviewed Mappings."""

import logging
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cassis import Cas

from s3cas.framework.documents import Document, Reader, Unreadable
from s3cas.framework.errors import S3casError
from s3cas.framework.files import blaming, suffix

from .text import TextReader

# Every run loads every reader, so the formats are imported only when such a file is met.
if TYPE_CHECKING:
    from s3cas.external.annotation_tools.marks import Mark, Reviewed

log = logging.getLogger(__name__)


@dataclass
class ReviewedDocument(Document):
    labels: "list[Reviewed]" = field(default_factory=list)

    def to_cas(self, *plugin_types: Path) -> Cas:
        from s3cas.external.annotation_tools.marks import add_reviewed

        cas = super().to_cas(*plugin_types)
        add_reviewed(cas, self.labels)
        return cas


class EhostReader(Reader):
    """The notes of an eHOST project, with each answer as a reviewed Mapping"""

    suffixes = (".txt",)

    def accepts(self, path: Path) -> bool:
        folder = path.absolute().parent
        parts = ("corpus", "saved", "adjudication", "config")
        return folder.name in parts and (folder.parent / "config" / "projectschema.xml").exists()

    def read(self, path: Path) -> Iterator[Document]:
        from s3cas.external.annotation_tools import ehost

        folder = path.absolute().parent
        if folder.name != "corpus":
            return  # Annotations are read with their note.
        if folder not in self._saved:
            saved, adjudicated = (folder.parent / part for part in ("saved", "adjudication"))
            self._saved[folder] = ehost.annotation_files(saved) | ehost.annotation_files(
                adjudicated
            )
        [note] = TextReader(self.options).read(path)
        file = self._saved[folder].get(path.name.lower())
        with blaming(file):
            marks = ehost.read_marks(file, note.text, _has_bom(path)) if file else []
        yield ReviewedDocument(note.text, labels=_labels(marks, str(file)))

    @cached_property
    def _saved(self) -> dict[Path, dict[str, Path]]:
        return {}


class InceptionReader(Reader):
    """An INCEpTION export of a document or project, with each answer as a reviewed Mapping"""

    suffixes = (".zip",)

    def accepts(self, path: Path) -> bool:
        if suffix(path) != ".zip" or not zipfile.is_zipfile(path):
            return False
        try:
            with zipfile.ZipFile(path) as archive:
                names = archive.namelist()
        except (zipfile.BadZipFile, RuntimeError, ValueError):
            return True  # `read` says what is wrong with it.
        return any(name.startswith(("TypeSystem", "exportedproject")) for name in names)

    def read(self, path: Path) -> Iterator[Document]:
        from s3cas.external.annotation_tools.inception_exports import Export, read_exports, titles

        for export in read_exports(path):
            if isinstance(export, Export):
                origin = export.origin.removesuffix(": ")
                labels = _labels(export.marks, f"{path}, {origin}")
                yield ReviewedDocument(export.text, titles(export)[0], origin=origin, labels=labels)
            else:
                yield Unreadable(problem=str(export))


def _has_bom(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(3) == b"\xef\xbb\xbf"


def _labels(marks: "list[Mark]", origin: str) -> "list[Reviewed]":
    from s3cas.external.annotation_tools.marks import KEY, Reviewed, answer, chosen_status

    labels, foreign = [], 0
    for mark in marks:
        try:
            sense = answer(mark)
            status = chosen_status(mark, sense)
            if sense is not None:
                labels.append(Reviewed(mark.span, sense, status))
            else:
                foreign += KEY not in mark.attributes
        except S3casError as error:
            log.warning(
                f"{origin}: left out: the annotation at {mark.place or 'no offset'} {error}"
            )
    if foreign:
        log.warning(f"{origin}: left out: {foreign} annotations name no concept or semantic type")
    return labels
