"""Files that hold one note: plain text, HTML, RTF or Word."""

import re
from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import MAX_CHARACTERS, TOO_LONG, Document, NotNotes, Reader
from s3cas.framework.errors import S3casError
from s3cas.framework.files import MAX_LINE, beside, head, open_bytes, read_whole, suffix
from s3cas.framework.formats.delimited import HEADER_WITHIN, is_headings
from s3cas.framework.formats.kinds import check_readable, kind_of_file

from .shared.columns import names_the_text

# These are most likely notes, so they fail by name and are not passed over.
_DOCUMENTS = (
    ".doc",
    ".odt",
    ".ods",
    ".pages",
    ".pdf",
    ".wpd",
    ".xls",
    ".xlsb",
    ".mht",
    ".eml",
    ".msg",
)
# Text that lies among notes and is none.
_NOT_NOTES = re.compile(
    r"\.(?:md|rst|json|xml|xsd|xslt?|dtd|ya?ml|toml|ini|cfg|conf|config|properties|log|lock|bak|"
    r"tmp|old|orig|part|crc|md5|sha\d+|sql|py|ipynb|r|rmd|sas|java|js|css|sh|bat|cmd|ps1|svg|tex|"
    r"url|obo|rrf|piper|con|rel|ast|key|pem)"
)
# Four digits may be the time of an entry in a nurse's log.
_STARTS_WITH_ID = re.compile(r"[A-Za-z]{,4}(?:\d{5,}[\t|]|\d{1,3}[\t|](?=[^\t|\n]{,40}[\t|]))")
_LONGER_THAN_A_LINE = 200


class TextReader(Reader):
    """One note in each file, also under an extension that nothing else claims"""

    suffixes = (".txt", ".text", ".note", "")

    def accepts(self, path: Path) -> bool:
        extension = suffix(path)
        if extension in (*self.suffixes, *_DOCUMENTS) or extension[1:].isdigit():
            return True
        # A dot need not start an extension, as in `Dr. Smith consult`. But a file of an unknown
        # kind beside a note of the same name is more likely about that note.
        if _NOT_NOTES.fullmatch(extension) or (extension[1:].isalnum() and beside(path, ".txt")):
            return False
        start = head(path, self.options.encoding)
        return bool(start) and "\0" not in start and not kind_of_file(path, self.options.encoding)

    def read(self, path: Path) -> Iterator[Document]:
        """The text as it is in the file. Any markup is resolved when the corpus hands it on."""
        kind = kind_of_file(path, self.options.encoding)
        check_readable(kind)
        if suffix(path) in _DOCUMENTS and not kind:
            raise S3casError(f"{suffix(path)} is not read; save it as DOCX, XLSX or plain text")
        limit = MAX_LINE if kind else 4 * MAX_CHARACTERS  # No character takes more bytes.
        text = read_whole(path, self.options.encoding, limit, TOO_LONG)
        if _is_export_without_header(text):
            raise S3casError(
                "seems to hold a note on each line; add a first row that names the columns"
            )
        yield Document(text)


def _is_export_without_header(text: str) -> bool:
    """Whether the first lines are rows of ids and long texts, as SQL Server's bcp writes them."""
    if not _STARTS_WITH_ID.match(text):
        return False
    lines = text[: 1 << 20].rstrip().split("\n", 5)[:5]
    rows = [re.split(r"[\t|]", line) for line in lines]
    alike = all(map(_STARTS_WITH_ID.match, lines)) and len(set(map(len, rows))) == 1
    has_notes = any(len(cell) > _LONGER_THAN_A_LINE for row in rows for cell in row)
    return alike and has_notes and len(rows) > 1


class RtfReader(Reader):
    """One note in each file, without hidden or struck-out text"""

    suffixes = (".rtf",)
    kinds = ("rtf",)

    def read(self, path: Path) -> Iterator[Document]:
        return TextReader(self.options).read(path)


class HtmlReader(Reader):
    """One note in each file: the text that a browser shows"""

    suffixes = (".html", ".htm", ".xhtml")
    kinds = ("html",)

    def read(self, path: Path) -> Iterator[Document]:
        if suffix(path) == ".xml" and "<html" not in head(path, self.options.encoding):
            raise NotNotes("not a known kind of .xml file")
        [page] = TextReader(self.options).read(path)
        note = page.without_markup()
        # Report tools export tables as web pages. As one note, it would mix all its patients.
        rows = (line.split("\t") for line in note.text.split("\n", HEADER_WITHIN)[:-1])
        headed = any(
            len(row) > 1 and is_headings(row) and names_the_text(row, self.options) for row in rows
        )
        if headed or suffix(path) == ".xls":
            raise S3casError("is a table of notes saved as a web page; save it as XLSX or CSV")
        yield note


class DocxReader(Reader):
    """One note in each Word file, with its tracked changes accepted"""

    suffixes = (".docx", ".docm")
    kinds = ("docx",)

    def read(self, path: Path) -> Iterator[Document]:
        from s3cas.framework.formats.notes.docx import docx_text

        with open_bytes(path) as stream:
            yield Document(docx_text(stream), verbatim=True)
