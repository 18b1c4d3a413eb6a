"""The reader contract: a file becomes documents, which become CASes in a worker."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, TypeVar

from cassis import Cas

from s3cas.framework.cas import FORBIDDEN_IN_XML, arrays, metadata, new_cas
from s3cas.framework.errors import S3casError
from s3cas.framework.files import suffix, unknown_encoding
from s3cas.framework.formats.kinds import kind_of_file
from s3cas.framework.formats.notes import plain_text
from s3cas.framework.typesystem import full_name, typesystem

MAX_CHARACTERS = 5_000_000
TOO_LONG = f"the note is longer than the limit of {MAX_CHARACTERS:,} characters"
_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 128, 100_000
_UNKNOWN_CHARACTERS = _BATCH_CHARACTERS // 20

Item = TypeVar("Item")


@dataclass
class Document:
    """A note as plain data, since a CAS cannot be sent to a worker."""

    text: str
    id: str = ""
    """Left empty by a reader whose file is one note, which is then named after the file."""
    note_type: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    origin: str = ""
    """Where it was read, for messages."""
    name: str = ""
    """Its path in the output folder, without extension. Unique within a run."""
    typesystem: Path | None = None
    """The file that declares its foreign types."""
    source: Path | None = field(default=None, kw_only=True)
    """The file that it was read from."""
    verbatim: bool = field(default=False, kw_only=True)
    """Whether the text is taken as it is, even if it looks like HTML, RTF or HL7."""

    def without_markup(self) -> "Document":
        """The document with the text that its markup stands for, or itself if it has none."""
        # A subclass brings annotations, whose offsets count in the text as it is.
        if self.verbatim or type(self) is not Document:
            return self
        return replace(self, text=plain_text(self.text), verbatim=True)

    def weight(self) -> int:
        """About how many characters it has, which decides how many documents make a batch."""
        return len(str(self.text))

    def to_cas(self, *plugin_types: Path) -> Cas:
        if not isinstance(self.text, str):
            raise S3casError(f"the text is a {type(self.text).__name__}, not a string")
        text = self.without_markup().text
        check_length(len(text))
        text, replaced = FORBIDDEN_IN_XML.subn(" ", text)
        cas = new_cas(typesystem(*plugin_types), text)
        about = metadata(cas)
        about.documentId, about.noteType = str(self.id) or None, self.note_type
        about.replacedCharacters = replaced or None
        if self.columns:
            column = cas.typesystem.get_type(full_name("Column"))
            cells = [column(name=str(k), value=str(v)) for k, v in self.columns.items()]
            cas.add_all(cells)
            [about.columns] = arrays(cas, "FS", [cells])
        return cas


@dataclass
class Unreadable(Document):
    """Stands for a file or row that could not be read, so that it fails in its turn."""

    text: str = ""
    problem: str = ""

    def to_cas(self, *plugin_types: Path) -> Cas:
        raise S3casError(self.problem)


class NotNotes(S3casError):
    """The error for a file that holds no notes.

    Such a file is passed over if it was found in a folder, and fails if the user named it.
    """


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices for reading files."""

    encoding: str | None = None
    id_column: str | None = None
    text_column: str | None = None
    type_column: str | None = None
    line_column: str | None = None
    typesystem: str | Path | None = None
    row_columns: Sequence[str] = ()
    """The columns that may differ between the rows of one note."""

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise unknown_encoding(self.encoding) from None


@dataclass
class Reader(ABC):
    """An input format. Subclass this and register it under the entry point group
    `s3cas.readers`."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    kinds: ClassVar[tuple[str, ...]] = ()
    """The kinds of content that it reads under any name, as `formats/kinds.py` calls them."""
    annotated: ClassVar[bool] = False
    """Whether its documents may come with annotations, which then count as provided."""
    by_content: ClassVar[bool] = False
    """Whether it claims files that pass for plain notes. It is then asked before the others."""
    joins: ClassVar[bool] = False
    """Whether it reads a note together with the file that `describes` it."""

    options: ReadOptions

    def accepts(self, path: Path) -> bool:
        """Whether the file is this reader's, by its name or content. The first to say so has it."""
        kind = kind_of_file(path, self.options.encoding) if self.kinds else None
        return kind in self.kinds if kind else suffix(path) in self.suffixes

    def describes(self, path: Path) -> Path | None:
        """The file of notes that this file only annotates, if any. Of the two, a run reads the
        notes."""
        return None

    @abstractmethod
    def read(self, path: Path) -> Iterator[Document]:
        """Stream the documents. Yield `Unreadable` for a bad one; raise for a bad file."""


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise S3casError(TOO_LONG)


def batches(documents: Iterable[Item]) -> Iterator[list[Item]]:
    """Divide documents or texts into batches: enough to share overheads, and few enough to stay
    in the processor's cache."""
    batch, characters = [], 0
    for document in documents:
        batch.append(document)
        known = document.weight() if isinstance(document, Document) else 0
        characters += len(document) if isinstance(document, str) else known or _UNKNOWN_CHARACTERS
        if len(batch) == _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
