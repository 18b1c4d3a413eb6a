"""The format `cohort`: the Parquet tables, and beside them the notes with their sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from cassis import Cas

from s3cas.framework.annotations.layers import layer
from s3cas.framework.documents import Document
from s3cas.framework.output import write_whole
from s3cas.writers.mappings import document_cells
from s3cas.writers.spool import Spool
from s3cas.writers.tables import ParquetWriter

NOTES_FILE = "cohort-notes.parquet"
_ROW_GROUP = 2_000


class NoteTable:
    """Collects a row for each note, and writes them once the input's columns are all known."""

    def __init__(self, folder: Path) -> None:
        self._spool = Spool(folder)
        self._columns: dict[str, None] = {}

    def add(self, row: dict[str, Any]) -> None:
        self._columns.update(dict.fromkeys(row))
        self._spool.add(row)

    def write(self, file: IO[bytes]) -> None:
        import pyarrow
        import pyarrow.parquet

        types = dict.fromkeys(("document", *self._columns, "note_text"), pyarrow.string())
        schema = pyarrow.schema(types | {"sentence_begins": pyarrow.list_(pyarrow.int32())})
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for rows in in_groups(self._spool, _ROW_GROUP):
                writer.write_table(pyarrow.Table.from_pylist(rows, schema))


def in_groups(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    while group := list(islice(remaining, size)):
        yield group


def note_row(cas: Cas, name: str) -> dict[str, Any]:
    """A note's row: the document's columns as in the tables, its text and its sentences."""
    document, inputs = document_cells(cas, name)
    cells = {**inputs, **document, "note_text": cas.sofa_string}
    valid = {key: cell and cell.encode(errors="replace").decode() for key, cell in cells.items()}
    return {**valid, "sentence_begins": list(map(int, layer(cas, "Sentence")["begin"]))}


class CohortWriter(ParquetWriter):
    """The Parquet tables, and OUT/cohort-notes.parquet for `s3cas cohort` to quote from"""

    def __init__(self, folder: Path, plugin_types: Sequence[Path]) -> None:
        super().__init__(folder, plugin_types)
        self._notes = NoteTable(folder)

    def renderer(self) -> Callable[[Cas, str], Any]:
        return partial(_render, super().renderer())

    def write(self, document: Document, rendered: Any) -> None:
        tables, note = rendered
        super().write(document, tables)
        self._notes.add(note)

    def close(self) -> None:
        with write_whole(self.folder / NOTES_FILE) as file:
            self._notes.write(file)
            super().close()


def _render(render_tables: Callable[[Cas, str], Any], cas: Cas, name: str) -> tuple[Any, ...]:
    return render_tables(cas, name), note_row(cas, name)
