"""A temporary file in which documents' rows wait until their table can be written."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec


class Spool:
    """Takes plain data, and gives it back once, in order, with lists in place of tuples."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def add(self, item: Any) -> None:
        try:
            line = msgspec.json.encode(item)
        except (UnicodeError, TypeError):  # It takes no lone surrogate, and no NumPy number.
            line = b" " + json.dumps(item).encode()
        self._file.write(line + b"\n")

    def __iter__(self) -> Iterator[Any]:
        with self._file:
            self._file.seek(0)
            for line in self._file:
                yield json.loads(line) if line.startswith(b" ") else msgspec.json.decode(line)
