"""Flat tables with one row for each Mapping, as JSON Lines or CSV."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

from cassis import Cas

from s3cas.framework import cas as cases
from s3cas.framework.cas import Structure
from s3cas.framework.documents import Document
from s3cas.framework.files import write_whole
from s3cas.framework.writer import Writer

_CONCEPT = {
    "concept_id": "conceptId",
    "coding_scheme": "codingScheme",
    "cui": "cui",
    "name": "name",
    "semantic_type": "semanticType",
    "confidence": "confidence",
    "method": "method",
}
_ASSERTION = ("negated", "uncertain", "historical", "conditional", "experiencer", "section", "cue")
MAPPING_COLUMNS = ("begin", "end", "text", *_CONCEPT, "rivals", *_ASSERTION)
_DOCUMENT = ("document", "document_id", "note_type")
_concept, _assertion = attrgetter(*_CONCEPT.values()), attrgetter(*_ASSERTION)
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!\d+(?:\.\d+)?$)|[\t\r]")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def mapping_rows(cas: Cas, name: str | None = None) -> list[dict[str, Any]]:
    """One row for each Mapping or Disorder. An assertion that was not assessed is None."""
    document, columns = _document(cas, name)
    return [
        document | dict(zip(MAPPING_COLUMNS, row, strict=True)) | columns
        for row in mapping_cells(cas)
    ]


def mentions(cas: Cas) -> list[Structure]:
    """The Mappings and Disorders, without a reviewer's verdicts that no candidate fits."""
    found = cases.select(cas, "Mention")
    return [m for m in found if m.conceptId or m.semanticType or m.type.short_name == "Disorder"]


def inert(text: str) -> str:
    """The text as a cell that no spreadsheet runs."""
    return f"'{text}" if _FORMULA.match(text) else text


class TableWriter(Writer):
    """Gathers the rows out of sight, so that the table has its name only when it is whole."""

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
        lines = "".join([_encode(row) + "\n" for row in mapping_rows(cas, name)])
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
        document, columns = _document(cas, name)
        return csv_lines([*document.values(), *row] for row in mapping_cells(cas)), columns

    def write(self, document: Document, rendered: Any) -> None:
        # The header is known only at the end, since inputs may differ in their columns.
        self._columns.update(dict.fromkeys(rendered[1]))
        super().write(document, json.dumps(rendered).encode() + b"\n")

    def _finish(self, table: IO[bytes]) -> None:
        [header] = csv_lines([[*_DOCUMENT, *MAPPING_COLUMNS, *self._columns]])
        table.write(f"{header}\r\n".encode(errors="replace"))
        for lines, columns in map(json.loads, self._spool):
            [rest] = csv_lines([["", *map(columns.get, self._columns)]]) if self._columns else [""]
            table.write("".join(f"{line}{rest}\r\n" for line in lines).encode(errors="replace"))


def _document(cas: Cas, name: str | None) -> tuple[dict[str, Any], dict[str, str]]:
    """The cells that say which document it is, and the input's other columns."""
    about = cases.metadata(cas)
    cells = (name or about.documentId, about.documentId, about.noteType)
    columns = {}
    for column in cases.elements(about.columns):
        heading = column.name
        while heading in _DOCUMENT or heading in MAPPING_COLUMNS or heading in columns:
            heading = f"input_{heading}"
        columns[heading] = column.value
    return dict(zip(_DOCUMENT, cells, strict=True)), columns


def mapping_cells(cas: Cas) -> list[tuple[Any, ...]]:
    text, unassessed = cas.sofa_string, (None,) * len(_ASSERTION)
    terms = {(term.begin, term.end): term.candidates for term in cases.select(cas, "Term")}
    rows = []
    for mapping in cases.select(cas, "Mention"):
        begin, end = mapping.begin, mapping.end
        candidates = cases.elements(terms.get((begin, end)))
        rivals = [each.conceptId for each in candidates if each.conceptId != mapping.conceptId]
        rivals = cases.elements(getattr(mapping, "rivals", None)) or rivals  # A Disorder's own.
        assertion = _assertion(mapping) if mapping.assessed else unassessed
        rows.append((begin, end, text[begin:end], *_concept(mapping), rivals, *assertion))
    return rows


def csv_lines(rows: Iterable[Iterable[Any]]) -> list[str]:
    buffer = io.StringIO()
    writer, lines = csv.writer(buffer), []
    for row in rows:
        writer.writerow([None if value is None else _cell(value) for value in row])
        lines.append(buffer.getvalue()[:-2])
        buffer.seek(0)
        buffer.truncate()
    return lines


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "|".join(value)
    if isinstance(value, str):
        return inert(value)
    return str(value).lower() if isinstance(value, bool) else value
