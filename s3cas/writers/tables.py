"""The tables of mappings, medications and measurements, as JSON Lines, CSV or Parquet."""

import json
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice, repeat
from pathlib import Path
from typing import IO, Any, ClassVar

import numpy as np
from cassis import Cas

from s3cas.framework.documents import Document
from s3cas.framework.memo import memo
from s3cas.framework.output import write_whole
from s3cas.framework.running.provenance import is_result_table
from s3cas.framework.typesystem import typesystem
from s3cas.framework.writer import Writer
from s3cas.writers.cells import csv_bytes, csv_cell, csv_line
from s3cas.writers.mappings import DOCUMENT_COLUMNS, document_cells
from s3cas.writers.rows import (
    TABLES,
    Columns,
    arrow_fields,
    column_types,
    is_annotation,
    table_columns,
)
from s3cas.writers.spool import Spool

_Format = Callable[[str, Any], str]
"""From a column's name and a value to their text."""
_Rendered = tuple[Any, dict[str, str]]
"""One document's rows of one table, and the input's other columns."""

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_BATCH_ROWS, _BATCHES_IN_ROW_GROUP = 5_000, 20
_AMOUNTS = ("times_per_day", "value", "value_high")
"""The columns in which CSV has `120` for 120.0."""


class TablesWriter(Writer):
    """A writer of the three tables, and of one for each annotation type that a plug-in declares.

    Rows wait in temporary files until the run ends, since inputs may differ in their columns.
    """

    readable, takes_lists = False, True
    suffix: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.pattern, *others = (f"{name}{cls.suffix}" for name in (*TABLES, "type-*"))
        cls.other_patterns = tuple(others)

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._files = {table: table for table in TABLES} | _plugin_tables(plugin_types)
        self._spools = {table: Spool(folder) for table in self._files}
        self._inputs: dict[str, dict[str, None]] = {table: {} for table in self._files}

    @classmethod
    def render(cls, cas: Cas, name: str, tables: Sequence[str] = TABLES) -> dict[str, _Rendered]:
        rendered = {}
        for table in tables:
            columns = table_columns(cas, table)
            document, inputs = document_cells(cas, name, columns)
            rendered[table] = cls._rows(document, columns, inputs), inputs
        return rendered

    def renderer(self) -> Callable[[Cas, str], Any]:
        return partial(type(self).render, tables=tuple(self._files))

    def write(self, document: Document, rendered: dict[str, _Rendered]) -> None:
        for table, (rows, inputs) in rendered.items():
            self._inputs[table].update(dict.fromkeys(inputs))
            if rows:
                self._spools[table].add((rows, inputs))

    def close(self) -> None:
        types = typesystem(*self.plugin_types)
        # No table gets its name until all are complete.
        with ExitStack() as stack:
            for table, spool in self._spools.items():
                path = self.folder / f"{self._files[table]}{self.suffix}"
                columns = dict.fromkeys(DOCUMENT_COLUMNS, "string") | column_types(table, types)
                file = stack.enter_context(write_whole(path))
                self._finish(file, columns, list(self._inputs[table]), spool)

    @classmethod
    def work_in(cls, path: Path, untouched: bool) -> str:
        """A site may well have a `medications.csv` of its own."""
        is_named = any(map(path.match, cls.other_patterns))
        if is_named and not untouched and path.stat().st_size and not is_result_table(path):
            return "is not a table that s3cas wrote"
        return ""

    @staticmethod
    @abstractmethod
    def _rows(document: dict[str, Any], columns: Columns, inputs: dict[str, str]) -> Any:
        """One document's rows as plain data, which is empty if it has none."""

    @staticmethod
    @abstractmethod
    def _finish(
        file: IO[bytes], columns: dict[str, str], inputs: list[str], parts: Iterable[_Rendered]
    ) -> None:
        """Write a table with these columns and their types, and then the input's columns."""


class JsonLinesWriter(TablesWriter):
    """OUT/mappings.jsonl, medications.jsonl and measurements.jsonl, with a line for each row"""

    suffix = ".jsonl"

    @staticmethod
    def _rows(document: dict[str, Any], columns: Columns, inputs: dict[str, str]) -> str:
        head = _encode(document)[:-1]
        tail = f", {_encode(inputs)[1:]}\n" if inputs else "}\n"
        return "".join([line + tail for line in _lines(columns, head, _json_member)])

    @staticmethod
    def _finish(
        file: IO[bytes], columns: dict[str, str], inputs: list[str], parts: Iterable[_Rendered]
    ) -> None:
        file.writelines(json_lines(lines) for lines, _ in parts)


class CsvWriter(TablesWriter):
    """OUT/mappings.csv, medications.csv and measurements.csv"""

    suffix = ".csv"

    @staticmethod
    def _rows(document: dict[str, Any], columns: Columns, inputs: dict[str, str]) -> list[str]:
        return list(_lines(columns, csv_line(document.values()), _csv_member))

    @staticmethod
    def _finish(
        file: IO[bytes], columns: dict[str, str], inputs: list[str], parts: Iterable[_Rendered]
    ) -> None:
        file.write(csv_bytes([csv_line([*columns, *inputs])]))
        for lines, given in parts:
            rest = csv_line(["", *map(given.get, inputs)])
            file.write(csv_bytes([line + rest for line in lines]))


class ParquetWriter(TablesWriter):
    """OUT/mappings.parquet, medications.parquet and measurements.parquet"""

    suffix = ".parquet"

    @staticmethod
    def _rows(document: dict[str, Any], columns: Columns, inputs: dict[str, str]) -> Any:
        size = len(columns["begin"])
        own = [list(map(_cached(_arrow_value, name), column)) for name, column in columns.items()]
        return size and [*([cell] * size for cell in map(_plain, document.values())), *own]

    @staticmethod
    def _finish(
        file: IO[bytes], columns: dict[str, str], inputs: list[str], parts: Iterable[_Rendered]
    ) -> None:
        import pyarrow
        import pyarrow.parquet

        schema = pyarrow.schema(arrow_fields(columns | dict.fromkeys(inputs, "string")))
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            batches = _arrow_batches(schema, inputs, parts)
            while group := list(islice(batches, _BATCHES_IN_ROW_GROUP)):
                writer.write_table(pyarrow.Table.from_batches(group))


def _arrow_batches(schema: Any, inputs: list[str], parts: Iterable[_Rendered]) -> Iterator[Any]:
    """The rows in small batches, since Arrow holds them in a fraction of Python's memory."""
    import pyarrow

    waiting: list[list[Any]] = [[] for _ in schema]
    for own, given in parts:
        repeated = ([_plain(given.get(name))] * len(own[0]) for name in inputs)
        for column, values in zip(waiting, (*own, *repeated), strict=True):
            column += values
        if len(waiting[0]) >= _BATCH_ROWS:
            yield pyarrow.record_batch(waiting, schema=schema)
            waiting = [[] for _ in schema]
    if waiting[0]:
        yield pyarrow.record_batch(waiting, schema=schema)


def json_lines(lines: str) -> bytes:
    """Lines of JSON as bytes that every line reader splits in the same places."""
    for separator in "\x85\u2028\u2029":
        lines = lines.replace(separator, f"\\u{ord(separator):04x}")
    return lines.encode(errors="replace")


def _plugin_tables(plugin_types: Sequence[Path]) -> dict[str, str]:
    """The annotation types that these files add, each with the name of its table's file."""
    ours = {each.name for each in typesystem().get_types()}
    added = [each for each in typesystem(*plugin_types).get_types() if each.name not in ours]
    short_names = Counter(each.short_name.lower() for each in added)
    tables = {}
    for each in filter(is_annotation, added):
        is_unique = short_names[each.short_name.lower()] == 1
        tables[each.name] = f"type-{each.short_name if is_unique else each.name}"
    return tables


def _lines(columns: Columns, head: str, format: _Format) -> Iterable[str]:
    texts = (map(_cached(format, name), column) for name, column in columns.items())
    return map("".join, zip(repeat(head), *texts))


@cache
def _cached(format: Callable[[str, Any], Any], name: str) -> Callable[[Any], Any]:
    """The format of one column, remembering its results, since most values recur."""
    return memo(lambda value: format(name, value))


def _plain(value: Any) -> Any:
    """A value in Python's own types, since a plug-in may use NumPy's. Text is made valid UTF-8."""
    if isinstance(value, str):
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, tuple):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _arrow_value(_name: str, value: Any) -> Any:
    return _plain(value)


def _json_member(name: str, value: Any) -> str:
    return f', "{name}": {_encode(_plain(value))}'


def _csv_member(name: str, value: Any) -> str:
    is_whole = name in _AMOUNTS and isinstance(value, float) and value.is_integer()
    return f",{csv_cell(int(value) if is_whole else value)}"
