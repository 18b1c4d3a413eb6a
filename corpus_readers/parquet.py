"""Parquet exports. pyarrow is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes

from .shared.rows import RowReader, Rows, as_text


class ParquetReader(RowReader):
    """As csv; needs the extra `parquet`"""

    suffixes = (".parquet", ".pq")

    def header(self, path: Path) -> list[str]:
        with _open(path) as file:
            return file.schema_arrow.names

    def rows(self, path: Path) -> Rows:
        encoding = self.options.encoding
        with _open(path) as file:
            batches = file.iter_batches(batch_size=16, use_threads=False)
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                try:
                    yield f"row {number}", {k: as_text(v, encoding) for k, v in record.items()}
                except S3casError as error:
                    yield f"row {number}", error


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise S3casError(
            "reading Parquet needs pyarrow: `pip install pyarrow`, or the extra 'parquet'"
        ) from None
    with open_bytes(path) as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except MemoryError:
            raise
        except pyarrow.ArrowException:
            raise S3casError("not a Parquet file, or damaged or cut short") from None
