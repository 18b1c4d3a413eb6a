"""Files of HL7 version 2 messages, as interface engines log or batch them."""

import logging
from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import Document, NotNotes, Reader, Unreadable
from s3cas.framework.errors import S3casError, plural
from s3cas.framework.files import check_decoded, export_lines

from .shared.described import document_of

log = logging.getLogger(__name__)


class Hl7Reader(Reader):
    """One note for each report in an ORU message and each document in an MDM message"""

    suffixes = (".hl7", ".er7")
    kinds = ("hl7",)

    def read(self, path: Path) -> Iterator[Document]:
        from s3cas.framework.formats.notes.hl7v2 import messages, reports

        count = without_note = 0
        for line, segments in messages(export_lines(path, self.options.encoding)):
            place, count = f"line {line}", count + 1
            try:
                found = reports(list(map(check_decoded, segments)))
            except S3casError as error:
                yield Unreadable(origin=place, problem=str(error))
                continue
            without_note += not found
            for report in found:
                try:
                    yield document_of(report.note(), place)
                except S3casError as error:
                    yield Unreadable(origin=f"{place}, id {report.about.id}", problem=str(error))
        if not count:
            raise S3casError("holds no HL7 message, which starts with MSH")
        if without_note == count:
            raise NotNotes("HL7 without a report (ORU) or document (MDM)")
        if without_note:
            log.warning(f"{path}: passed over {plural(without_note, 'message')} without a note")
