"""Plain text files."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import MAX_CHARACTERS, Document, Reader, check_length, check_plain
from s3cas.framework.errors import S3casError
from s3cas.framework.files import check_decoded, open_text, suffix

from .shared.columns import heads_export

log = logging.getLogger(__name__)

# These are most likely notes, so they fail by name and are not passed over.
_DOCUMENTS = (".doc", ".docx", ".odt", ".pdf", ".rtf", ".xls", ".xlsx")
_CONTROL = re.compile("[\0-\x08\x0e-\x19]")


class TextReader(Reader):
    """One note in each file"""

    suffixes = (".txt", ".text", ".note", "")

    def accepts(self, path: Path) -> bool:
        extension = suffix(path)
        return extension in (*self.suffixes, *_DOCUMENTS) or extension[1:].isdigit()

    def read(self, path: Path) -> Iterator[Document]:
        with open_text(path, self.options.encoding) as stream:
            text = stream.read(MAX_CHARACTERS + 1)
        check_plain(text)
        if suffix(path) in _DOCUMENTS:
            raise S3casError(f"{suffix(path)} is not read; save it as plain text or CSV first")
        head = text[:4096].rstrip("\0")
        zeroed = bool(text) and not head  # As a crash or a failed copy leaves a file.
        if zeroed or (len(_CONTROL.findall(head)) > 2 + len(head) // 20 and "\0" in head):
            raise S3casError("holds binary data, or is UTF-16 without a mark (see --encoding)")
        if heads_export(head[:500].partition("\n")[0]):
            log.warning(
                f"{path}: looks like an export, but is taken as one note. With --text-column it "
                "is read as a table"
            )
        check_length(len(text))
        yield Document(check_decoded(text))
