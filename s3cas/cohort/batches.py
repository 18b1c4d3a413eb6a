"""Reading a table of results a batch at a time, from Parquet, CSV, JSON Lines, XLSX or a frame.

A batch has the columns that `choose_columns` picks, under our names. The database is given only
these batches, so it never sees a file's name or a heading.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import pyarrow
import pyarrow.csv
import pyarrow.parquet

from s3cas.cohort.store import in_groups
from s3cas.corpus_readers.shared.rows import as_text
from s3cas.framework.errors import S3casError
from s3cas.framework.files import export_lines, suffix
from s3cas.framework.formats.delimited import Table
from s3cas.vocabulary.site_tables import WORKBOOKS, SiteTable

HEADER_KEYS = ("document", "documentid", "conceptid", "begin", "end")
"""The columns by which the header of a table of results is known."""
_ROWS, _PYTHON_ROWS, _CSV_BYTES = 250_000, 20_000, 1 << 22

Choose = Callable[[Iterable[str]], dict[str, str]]
"""From a table's headings to those that are wanted, by our names for them."""
Batches = Iterator[Any]


def header_of(source: Any) -> list[str]:
    """The headings of a file or a frame."""
    if not isinstance(source, Path):
        return list(map(str, getattr(source, "column_names", None) or source.columns))
    if suffix(source) == ".parquet":
        with source.open("rb") as stream:
            return list(_open_parquet(stream).schema_arrow.names)
    if suffix(source) == ".jsonl":
        return list(next(_json_rows(source), {}))
    return SiteTable(source, HEADER_KEYS).columns


def read_batches(source: Any, choose: Choose) -> Batches:
    """The rows of a file or a frame. Some may come twice."""
    if not isinstance(source, Path):
        return _from_frame(source, choose)
    if suffix(source) == ".parquet":
        return _from_parquet(source, choose)
    if suffix(source) == ".jsonl":
        return _from_rows(_json_rows(source), choose)
    return _as_saved(source, choose) if suffix(source) in WORKBOOKS else _from_csv(source, choose)


def _renamed(batch: Any, chosen: dict[str, str]) -> Any:
    return pyarrow.table({name: batch[heading] for name, heading in chosen.items()})


def _from_frame(frame: Any, choose: Choose) -> Batches:
    chosen = choose(header_of(frame))
    columns = {}
    for name, heading in chosen.items():
        try:
            columns[name] = pyarrow.table({name: frame[heading]})[name]
        except pyarrow.ArrowException:  # A column of pandas may mix numbers and texts.
            columns[name] = pyarrow.array(map(as_text, frame[heading]), pyarrow.string())
    table = pyarrow.table(columns)
    return (table.slice(start, _ROWS) for start in range(0, len(table), _ROWS))


def _open_parquet(stream: Any) -> Any:
    try:
        return pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
    except (pyarrow.ArrowException, OSError):
        raise S3casError("is not a Parquet file, or is cut short") from None


def _from_parquet(path: Path, choose: Choose) -> Batches:
    with path.open("rb") as stream:
        file = _open_parquet(stream)
        chosen = choose(file.schema_arrow.names)
        try:
            for batch in file.iter_batches(_ROWS, columns=list(chosen.values())):
                yield _renamed(batch, chosen)
        except (pyarrow.ArrowException, OSError):
            raise S3casError("is a damaged Parquet file") from None


def _from_csv(path: Path, choose: Choose) -> Batches:
    """Arrow reads a regular file many times as fast as Python, which takes any other."""
    table = Table.open(path, HEADER_KEYS)
    chosen = choose(table.header)
    if table.header_line == 1 and not table.spaced:
        headings = list(chosen.values())
        try:
            for batch in pyarrow.csv.open_csv(
                path,
                pyarrow.csv.ReadOptions(block_size=_CSV_BYTES),
                pyarrow.csv.ParseOptions(delimiter=table.separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    include_columns=headings,
                    column_types=dict.fromkeys(headings, pyarrow.string()),
                ),
            ):
                yield _renamed(batch, chosen)
            return
        except pyarrow.ArrowException:
            pass
    yield from _as_saved(path, choose)


def _as_saved(path: Path, choose: Choose) -> Batches:
    table = SiteTable(path, HEADER_KEYS)
    return _from_rows((row for _, row in table), lambda _: choose(table.columns))


def _json_rows(path: Path) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(export_lines(path), 1):
        if line.strip():
            try:
                yield msgspec.json.decode(line, type=dict)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                raise S3casError(f"line {number} is not a JSON object") from None


def _from_rows(rows: Iterable[dict[str, Any]], choose: Choose) -> Batches:
    for group in in_groups(rows, _PYTHON_ROWS):
        chosen = choose(sorted(set().union(*group)))
        cells = {name: [as_text(row.get(key)) for row in group] for name, key in chosen.items()}
        yield pyarrow.table(cells)
