"""The DuckDB database in which one query is answered.

All SQL is put together from constants of this package. Whatever comes from a query, a table or a
note is passed as a parameter or as an Arrow table, and DuckDB may open no file but its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow

MEMORY_LIMIT = "512MB"
_MAX_THREADS, _BATCH_ROWS = 4, 50_000


class Database:
    """A database that is held in memory, and moves to the `scratch` folder when that is full."""

    def __init__(self, scratch: Path) -> None:
        settings: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(scratch / "spilled"),
            "threads": min(pyarrow.cpu_count(), _MAX_THREADS),  # Each needs memory of its own.
            "preserve_insertion_order": False,
            "python_enable_replacements": False,
            "autoinstall_known_extensions": False,
        }
        self._connection = duckdb.connect(config=settings)
        self.execute("SET enable_progress_bar = false; SET enable_external_access = false")

    def close(self) -> None:
        self._connection.close()

    def execute(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """Run a statement and give its rows. `$name` stands for a parameter, if it occurs."""
        used = {name: value for name, value in parameters.items() if f"${name}" in sql}
        try:
            return self._connection.execute(sql, used).fetchall()
        except duckdb.OutOfMemoryException:
            raise MemoryError from None

    def value(self, sql: str, **parameters: Any) -> Any:
        """The first cell of the result, or None if it has no row."""
        rows = self.execute(sql, **parameters)
        return rows[0][0] if rows else None

    def stream(self, sql: str) -> Any:
        """The result as a reader of Arrow batches, which lasts until the next statement."""
        return self._connection.sql(sql).to_arrow_reader(_BATCH_ROWS)

    @contextmanager
    def given(self, table: Any) -> Iterator[None]:
        """Within this block, SQL knows an Arrow table or a dictionary of columns as `given`."""
        self._connection.register("given", pyarrow.table(table))
        try:
            yield
        finally:
            self._connection.unregister("given")

    def fill(self, name: str, columns: str, rows: list[tuple[Any, ...]]) -> None:
        """Make a table of these rows, in place of any earlier one of that name."""
        self.execute(f"CREATE OR REPLACE TABLE {name} ({columns})")
        if rows:
            with self.given({f"c{n}": cells for n, cells in enumerate(zip(*rows, strict=True))}):
                self.execute(f"INSERT INTO {name} SELECT * FROM given")
