"""Parquet exports, and data frames in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from s3cas.framework.documents import Document, Reader, ReadOptions
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes, without_gz

from .shared.columns import Columns
from .shared.rows import Export, Rows, distinct, typed_row

_BATCH = 16


class ParquetReader(Reader):
    """One note in each row of a Parquet file, or in several numbered rows"""

    suffixes = (".parquet", ".pq")
    kinds = ("parquet",)

    def read(self, path: Path) -> Iterator[Document]:
        return _Parquet(path, self.options).notes()

    def read_frame(self, frame: Any) -> Iterator[Document]:
        """The notes in a data frame of pandas or Polars, or in an Arrow table."""
        return _Frame(frame, self.options).notes()


class _Parquet(Export):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(without_gz(path).stem, options)
        self.path = path

    def header(self) -> list[str]:
        with self._open() as file:
            return file.schema_arrow.names

    def rows(self, columns: Columns | None) -> Rows:
        with self._open() as file:
            batches = file.iter_batches(batch_size=_BATCH, use_threads=False)
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield f"row {number}", typed_row(record, columns, self.options.encoding)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import pyarrow.parquet

        with open_bytes(self.path) as stream:
            try:
                yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            except MemoryError:
                raise
            except pyarrow.ArrowException:
                raise S3casError("not a Parquet file, or damaged or cut short") from None


class _Frame(Export):
    def __init__(self, frame: Any, options: ReadOptions) -> None:
        super().__init__("row", options)
        if hasattr(frame, "sparkSession"):
            raise S3casError("give a Spark DataFrame to s3cas.spark.annotate")
        self.is_pandas = hasattr(frame, "iloc")
        if self.is_pandas and any(frame.index.names):  # A named index is often the id.
            frame = frame.reset_index(allow_duplicates=True)
        self.frame = frame.to_arrow() if hasattr(frame, "to_arrow") else frame

    def header(self) -> list[str]:
        return distinct(map(str, self.frame.columns if self.is_pandas else self.frame.column_names))

    def rows(self, columns: Columns | None) -> Rows:
        names = self.header()
        for number, values in enumerate(self._values(), 1):
            record = dict(zip(names, values, strict=True))
            yield f"row {number}", typed_row(record, columns, self.options.encoding)

    def _values(self) -> Iterator[tuple[Any, ...]]:
        for start in range(0, len(self.frame), 1000):
            if self.is_pandas:
                part = self.frame.iloc[start : start + 1000].astype(object)
                yield from part.where(part.notna(), None).itertuples(index=False, name=None)
            else:
                part = self.frame.slice(start, 1000)
                yield from zip(*(column.to_pylist() for column in part.columns), strict=True)
