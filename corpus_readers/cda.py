"""HL7 CDA documents."""

from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import Document, Reader
from s3cas.framework.files import MAX_LINE, checked_size, open_bytes

from .shared.described import document_of


class CdaReader(Reader):
    """The narrative of a CDA or C-CDA document, or the file within it; also as .xml"""

    suffixes = (".cda", ".ccda", ".ccd")
    kinds = ("cda",)

    def read(self, path: Path) -> Iterator[Document]:
        from s3cas.framework.formats.notes.cda import cda_note

        checked_size(path, MAX_LINE)
        with open_bytes(path) as stream:
            yield document_of(cda_note(stream.read()))
