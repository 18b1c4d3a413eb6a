"""JSON exports: an object on each line, or a list of objects."""

from collections.abc import Iterator
from pathlib import Path

from s3cas.framework.documents import Document, NotNotes, Reader, ReadOptions
from s3cas.framework.errors import S3casError
from s3cas.framework.files import suffix, without_gz

from .shared.columns import Columns, names_the_text
from .shared.json_values import json_values
from .shared.rows import BadRow, Export, Rows, typed_row


class JsonLinesReader(Reader):
    """One JSON object on each line or in a list, read as a row"""

    suffixes = (".jsonl", ".ndjson")
    kinds = ("json",)

    def read(self, path: Path) -> Iterator[Document]:
        export = _Objects(path, self.options)
        # Much else is JSON, so under another name only a usual text column makes it an export.
        if suffix(path) not in self.suffixes and not names_the_text(export.header(), self.options):
            raise NotNotes("JSON without a usual text column; name one with --text-column")
        return export.notes()


class _Objects(Export):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(without_gz(path).stem, options)
        self.path = path

    def header(self) -> list[str]:
        names = list(dict.fromkeys(name for row in self.sample() for name in row))
        if not names and isinstance(first := next(self.rows(None), (None, None))[1], S3casError):
            raise S3casError(f"not JSON Lines, with one object on each line: the first {first}")
        return names

    def rows(self, columns: Columns | None) -> Rows:
        for place, value in json_values(self.path, self.options.encoding):
            if isinstance(value, dict):
                yield place, typed_row(value, columns, None)
            else:
                yield place, BadRow(value if isinstance(value, S3casError) else "is no JSON object")
