"""The base of the writers whose one file is the documents' bytes, one after another."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfileobj
from typing import ClassVar

from s3cas.framework.documents import Document
from s3cas.framework.output import write_whole
from s3cas.framework.writer import Writer


class JoiningWriter(Writer):
    """Writes the file that `pattern` names. Its parts wait in a temporary file until the end."""

    ending: ClassVar[bytes] = b""
    """What follows the last document."""

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._parts = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def write(self, document: Document, rendered: bytes) -> None:
        self._parts.write(rendered)

    def close(self) -> None:
        with self._parts, write_whole(self.folder / self.pattern) as file:
            self._parts.seek(0)
            copyfileobj(self._parts, file)
            file.write(self.ending)
