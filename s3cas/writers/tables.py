"""Flat tables with one row for each Mapping, as JSON Lines or CSV."""

import json
import math
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import IO, Any

import numpy as np
from cassis import Cas

from s3cas.framework.documents import Document
from s3cas.framework.memo import memo
from s3cas.framework.output import write_whole
from s3cas.framework.writer import Writer
from s3cas.writers.cells import csv_bytes, csv_cell, csv_line
from s3cas.writers.mappings import (
    DOCUMENT_COLUMNS,
    MAPPING_COLUMNS,
    document_cells,
    mapping_columns,
)

_Format = Callable[[str, Any], str]
"""From a column's name and a value to their text."""

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class TableWriter(Writer):
    """A writer of one file for all documents. Rows wait in a temporary file until the run ends."""

    readable = False

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self.path = folder / self.pattern
        self._spool = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def write(self, document: Document, rendered: Any) -> None:
        self._spool.write(rendered)

    def close(self) -> None:
        with self._spool, write_whole(self.path) as table:
            self._spool.seek(0)
            self._finish(table)

    def _finish(self, table: IO[bytes]) -> None:
        table.writelines(self._spool)


class JsonLinesWriter(TableWriter):
    """OUT/mappings.jsonl, one line for each Mapping"""

    pattern = "mappings.jsonl"

    @staticmethod
    def render(cas: Cas, name: str) -> bytes:
        document, columns = document_cells(cas, name)
        head = _encode(document)[:-1]
        tail = f", {_encode(columns)[1:]}\n" if columns else "}\n"
        lines = "".join([line + tail for line in _lines(cas, head, _json_member)])
        # Some line readers, Python's splitlines among them, break at these too.
        for separator in "\x85\u2028\u2029":
            lines = lines.replace(separator, f"\\u{ord(separator):04x}")
        return lines.encode(errors="replace")


class CsvWriter(TableWriter):
    """OUT/mappings.csv, one row for each Mapping"""

    pattern = "mappings.csv"

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._columns: dict[str, None] = {}

    @staticmethod
    def render(cas: Cas, name: str) -> tuple[list[str], dict[str, str]]:
        document, columns = document_cells(cas, name)
        return list(_lines(cas, csv_line(document.values()), _csv_member)), columns

    def write(self, document: Document, rendered: Any) -> None:
        # The header is known only at the end, since inputs may differ in their columns.
        self._columns.update(dict.fromkeys(rendered[1]))
        super().write(document, json.dumps(rendered).encode() + b"\n")

    def _finish(self, table: IO[bytes]) -> None:
        table.write(csv_bytes([csv_line([*DOCUMENT_COLUMNS, *MAPPING_COLUMNS, *self._columns])]))
        for lines, columns in map(json.loads, self._spool):
            rest = csv_line(["", *map(columns.get, self._columns)])
            table.write(csv_bytes([line + rest for line in lines]))


def _lines(cas: Cas, head: str, format: _Format) -> Iterable[str]:
    texts = (map(_cached(format, name), column) for name, column in mapping_columns(cas).items())
    return map("".join, zip(repeat(head), *texts))


@cache
def _cached(format: _Format, name: str) -> Callable[[Any], str]:
    """The format of one column, remembering its results, since most values recur."""
    return memo(lambda value: format(name, value))


def _json_member(name: str, value: Any) -> str:
    plain = value.item() if isinstance(value, np.generic) else value  # A plug-in may use NumPy.
    finite = not isinstance(plain, float) or math.isfinite(plain)
    return f', "{name}": {_encode(plain if finite else None)}'


def _csv_member(_: str, value: Any) -> str:
    return f",{csv_cell(value)}"
