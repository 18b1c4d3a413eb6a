"""Corpora that keep each note's labels in a file of their own. Either file stands for both."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import Document, Reader
from s3cas.framework.errors import S3casError


class StandoffReader(Reader):
    """The base of the readers that join a note to its file of labels."""

    by_content = True
    joins = True

    @abstractmethod
    def is_standoff(self, path: Path) -> bool: ...

    @abstractmethod
    def standoff_of(self, note: Path) -> Path | None: ...

    @abstractmethod
    def note_of(self, standoff: Path) -> Path | None: ...

    @abstractmethod
    def join(self, note: Path, standoff: Path) -> Document: ...

    def accepts(self, path: Path) -> bool:
        return self.is_standoff(path) or self.standoff_of(path) is not None

    def describes(self, path: Path) -> Path | None:
        """The note that this file labels, if it is a file of labels and that note has one."""
        note = self.note_of(path) if self.is_standoff(path) else None
        return note if note and self.standoff_of(note) else None

    def read(self, path: Path) -> Iterator[Document]:
        if standoff := self.standoff_of(path):
            yield self.join(path, standoff)
        elif note := self.note_of(path):
            yield self.join(note, path)
        else:
            raise S3casError(f"needs its note, {path.name.partition('.')[0]}.txt, beside it")
