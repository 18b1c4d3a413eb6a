"""The tables that a cohort gives to its user, as streams of Arrow batches and as CSV."""

from collections.abc import Callable
from typing import IO, Any

import pyarrow
import pyarrow.compute as compute

from s3cas.cohort.database import Database
from s3cas.cohort.judging import Outcome
from s3cas.vocabulary.codes import COLUMNS, code_cells
from s3cas.writers.cells import csv_bytes, csv_cell, csv_line

JUDGED_MENTIONS = """
    (SELECT * EXCLUDE (patient) FROM verdicts) JOIN mentions USING (mention)
    JOIN (SELECT note, run, document, written_date FROM notes) USING (note)
    LEFT JOIN quotes USING (mention)"""
"""Each verdict with its mention, its note and its sentence."""
NOTE_DATE = "coalesce(replace(moment::VARCHAR, ' 00:00:00', ''), written_date)"

_EVIDENCE = f"""
    SELECT patient, label AS criterion, {{reason}} document,
        {NOTE_DATE} AS note_date, note_type, section, "begin", "end", text, concept_id, name,
        status, comparator, value, value_high, unit, result,
        one_line(before || words || after) AS sentence
    FROM {JUDGED_MENTIONS} JOIN labels ON criterion = place WHERE reason IS {{negation}} NULL
    ORDER BY patient, place, moment, document, "begin", name, value"""


def result_tables(database: Database, outcomes: dict[str, Outcome]) -> dict[str, Callable[[], Any]]:
    """For each table's name, a function that opens a reader of its batches."""
    names = list(outcomes)
    database.fill("labels", "place INTEGER, label VARCHAR", [*enumerate(names)])

    def patients() -> Any:
        headings = ["patient", *names, "selected"]
        reader = database.stream("SELECT * FROM patients ORDER BY patient")
        schema = pyarrow.schema(zip(headings, reader.schema.types, strict=True))
        renamed = (pyarrow.record_batch(batch.columns, schema=schema) for batch in reader)
        return pyarrow.RecordBatchReader.from_batches(schema, renamed)

    def evidence() -> Any:
        return database.stream(_EVIDENCE.format(reason="", negation=""))

    def set_aside() -> Any:
        return database.stream(_EVIDENCE.format(reason="reason,", negation="NOT"))

    def concepts() -> Any:
        counted = database.execute("""
            SELECT criterion, member, count(DISTINCT patient) FROM verdicts
            WHERE reason IS NULL GROUP BY ALL""")
        counts = {(names[number], member): count for number, member, count in counted}
        headings = ("criterion", "id", "name", *COLUMNS.values(), "patients")
        rows = [
            (name, each.id, each.name, *code_cells(each.codes), counts.get((name, each.id), 0))
            for name, outcome in outcomes.items()
            for each in outcome.expansion.members
        ]
        return pyarrow.table(list(zip(*rows, strict=True)), names=headings).to_reader()

    return {each.__name__: each for each in (patients, evidence, set_aside, concepts)}


def write_csv(reader: Any, file: IO[bytes]) -> None:
    file.write(csv_bytes([csv_line(reader.schema.names)]))
    for batch in reader:
        lines = compute.binary_join_element_wise(*map(_cells, batch.columns), ",")
        file.write(csv_bytes(lines.to_pylist()))


def _cells(column: Any) -> Any:
    """A column as CSV cells. Most values recur, so each is formatted once."""
    if not pyarrow.types.is_string(column.type):
        return column.cast(pyarrow.string()).fill_null("")
    encoded = column.dictionary_encode()
    cells = pyarrow.array(map(csv_cell, encoded.dictionary.to_pylist()), pyarrow.string())
    return cells.take(encoded.indices).fill_null("")
