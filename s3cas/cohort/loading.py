"""Bringing tables into the database in one pass: every note, and the rows that a query may need.

This leaves two tables. `notes` has a row for each note, and `mentions` one for each mapping or
measurement of a concept that some criterion looks for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.compute as compute

from s3cas.cohort.batches import read_batches
from s3cas.cohort.columns import NOTE_COLUMNS, OWN_COLUMNS, Choice, choose_columns
from s3cas.cohort.database import Database
from s3cas.cohort.dates import read_dates
from s3cas.cohort.sources import Run
from s3cas.cohort.versions import mark_replaced
from s3cas.framework.annotations.mentions import STATUSES
from s3cas.framework.errors import S3casError, plural
from s3cas.framework.files import blaming

_MENTION_COLUMNS = tuple(dict.fromkeys(sum(OWN_COLUMNS.values(), NOTE_COLUMNS)))
_SAMPLED_ROWS = 2_000
_MACROS = r"""
-- A cell without the apostrophes that guard CSV against formulas, and without surrounding space.
CREATE MACRO unguarded(x) AS regexp_replace(x, '(^|[;\t\r\n])''(["\s]*[-+=@])', '\1\2', 'g');
CREATE MACRO words(x) AS nullif(trim(if(contains(x, ''''), unguarded(x), x)), '');
-- R, pandas and databases each have their word for an empty cell.
CREATE MACRO cell(x) AS if(x IN ('NA', 'NaN', 'nan', 'NULL'), NULL, words(x));
-- A data frame writes the id 7 as 7.0 when another in its column is missing.
CREATE MACRO id(x) AS regexp_replace(cell(x), '^(\d+)\.0$', '\1');
CREATE MACRO one_line(x) AS trim(regexp_replace(x, '[\s\p{Z}]+', ' ', 'g'));
CREATE MACRO number(x) AS try_cast(replace(cell(x), ',', '.') AS DOUBLE);
-- 1,200 has a thousands separator in one country and a decimal comma in another.
CREATE MACRO is_unclear(x) AS cell(x) IS NOT NULL
    AND (isfinite(number(x)) IS NOT TRUE OR regexp_full_match(cell(x), '[1-9]\d{0,2},\d{3}'));
"""
_NOTE_CELLS = """run, id(document) AS document, id(patient) AS patient_id,
    cell(note_date) AS written_date, cell(note_type) AS note_type,
    id(document_id) AS document_id, lower(cell(note_status)) AS note_status"""
_FAULTS = {
    'cell(document) IS NULL OR number("begin") IS NULL OR number("end") IS NULL': (
        "lacks its document, begin or end"
    ),
    "is_unclear(value) OR is_unclear(value_high)": "has a value that is no number like 1200 or 1.2",
    "NOT list_contains($statuses, lower(cell(status)))": (
        f"has a status that is none of {', '.join(STATUSES)}"
    ),
}
"""What can be wrong with a row that somebody has edited, as SQL and in words."""


@dataclass
class Loader:
    """Reads the tables of runs. `finish` then makes `notes` and `mentions` from what was read."""

    database: Database
    choice: Choice
    concept_ids: set[str]
    test_ids: set[str]
    test_codes: set[str]
    headings: dict[str, str] = field(default_factory=dict)
    """The heading under which each of our columns was found."""
    sampled_ids: set[str] = field(default_factory=set)
    """Some of the tables' concepts, by which to tell whether the vocabulary is theirs."""

    def __post_init__(self) -> None:
        self.database.execute(_MACROS)
        for table, names in (("read_notes", NOTE_COLUMNS), ("read_rows", _MENTION_COLUMNS)):
            columns = ", ".join(f'"{name}" VARCHAR' for name in names)
            self.database.fill(table, f"run INTEGER, kind VARCHAR, {columns}", [])

    def read(self, number: int, run: Run, sections_of_tests: bool) -> None:
        """Read a run's mappings, and its other tables if the query needs them."""
        ids = self.concept_ids
        if self.test_ids:
            if run.measurements is None:
                raise S3casError(
                    "the query needs the table of measurements; give the run's whole folder, or "
                    "run the notes again with a pipeline that has the annotator `measurements`"
                )
            wanted = {"concept_id": self.test_ids, "loinc": self.test_codes}
            self._read(number, "measurements", run.measurements, wanted)
            if sections_of_tests:  # Only a measurement's mapping says which section it is in.
                found = self.database.execute("SELECT DISTINCT concept_id FROM read_rows")
                ids = ids | {each for (each,) in found if each}
        self._read(number, "mappings", run.mappings, {"concept_id": ids})
        if self.concept_ids and run.medications is not None:
            self._read(number, "medications", run.medications, {"concept_id": self.concept_ids})

    def read_notes(self, number: int, path: Path) -> None:
        """Read a run's table of notes, which also has those in which nothing was found."""
        self._read(number, "notes", path, {})

    def _read(self, number: int, kind: str, source: Any, wanted: dict[str, set[str]]) -> None:
        def choose(header: Iterable[str]) -> dict[str, str]:
            chosen = choose_columns(header, kind, self.choice)
            self.headings = chosen | self.headings
            return chosen

        with blaming(source if isinstance(source, Path) else f"the data frame of {kind}"):
            for batch in read_batches(source, choose):
                self._insert("read_notes", number, kind, _first_of_each_note(batch))
                if wanted:
                    self._insert("read_rows", number, kind, _matching(batch, wanted))
                if kind == "mappings" and not self.sampled_ids:
                    ids = _as_text(batch["concept_id"].slice(0, _SAMPLED_ROWS)).to_pylist()
                    self.sampled_ids = {each.strip() for each in ids if each}

    def _insert(self, table: str, number: int, kind: str, batch: Any) -> None:
        if len(batch):
            with self.database.given({name: _as_text(batch[name]) for name in batch.column_names}):
                self.database.execute(
                    f"INSERT INTO {table} BY NAME SELECT $run AS run, $kind AS kind, * FROM given",
                    run=number,
                    kind=kind,
                )

    def finish(self, date_order: str | None) -> list[str]:
        """Make `notes` and `mentions`, and return what the user should know about them."""
        self._make_notes()
        remarks = [*self._check_patients(), *self._read_dates(date_order)]
        remarks += mark_replaced(self.database)
        self._check_rows()
        self._make_mentions()
        return remarks

    def _make_notes(self) -> None:
        # Each note is taken from one table, since a spreadsheet may have changed another's cells.
        # Tables that were pasted together can have several notes of one name: namesakes.
        self.database.execute(f"""
            CREATE TABLE notes AS
            WITH seen AS (
                SELECT DISTINCT {_NOTE_CELLS},
                    list_position({list(OWN_COLUMNS)}, kind) AS rank
                FROM read_notes
            )
            SELECT row_number() OVER () AS note, * EXCLUDE (rank),
                count(*) OVER (PARTITION BY run, document) > 1 AS has_namesake,
                NULL::VARCHAR AS patient, NULL::TIMESTAMP AS moment, false AS is_replaced
            FROM (
                SELECT * FROM seen WHERE document IS NOT NULL
                QUALIFY rank = min(rank) OVER (PARTITION BY run, document)
            );
            DROP TABLE read_notes""")

    def _check_patients(self) -> Sequence[str]:
        [(notes, nameless, distinct)] = self.database.execute("""
            SELECT count(*), count(*) FILTER (patient_id IS NULL),
                count(DISTINCT document) FILTER (patient_id IS NULL) FROM notes""")
        if not notes:
            raise S3casError("the tables have no rows")
        if distinct < nameless:
            raise S3casError(
                "notes with no patient share a name, so they cannot be told apart; give each "
                "run once, or annotate all the notes in one run"
            )
        if self.database.value(r"SELECT 1 FROM notes WHERE patient_id ~ '\d[.,]\d+E\+\d+'"):
            raise S3casError(
                "a spreadsheet has rounded the patients' ids to the form 1.23E+11, which merges "
                "patients; use the table as s3cas wrote it"
            )
        prefix = "note " if nameless < notes else ""
        self.database.execute(
            "UPDATE notes SET patient = coalesce(patient_id, $prefix || document)", prefix=prefix
        )
        if nameless == notes:
            self.headings.pop("patient", None)
            return [
                "There is no patient column, so each note stands for a patient. "
                "--patient-column names one."
            ]
        if nameless:
            return [f"The patient is missing in {plural(nameless, 'note')}; each stands for one."]
        return []

    def _read_dates(self, order: str | None) -> Sequence[str]:
        found = self.database.execute("SELECT DISTINCT written_date FROM notes")
        cells = [cell for (cell,) in found if cell]
        try:
            moments = read_dates(cells, order)
        except S3casError:
            if self.choice.needs_dates:
                raise
            return []
        self.database.fill("dates", "cell VARCHAR, moment TIMESTAMP", [*zip(cells, moments)])  # noqa: B905
        self.database.execute(
            "UPDATE notes SET moment = dates.moment FROM dates WHERE written_date = dates.cell"
        )
        if not self.choice.needs_dates:
            return []
        undated = "FROM notes WHERE moment IS NULL"
        if name := self.database.value(f"SELECT min(document) {undated} AND written_date NOT NULL"):
            raise S3casError(
                f"the {self.headings['note_date']} of the note {name} is no date; "
                "write dates as 2024-03-31, or name another column with --date-column"
            )
        count = self.database.value(f"SELECT count(*) {undated}")
        if count and cells:
            return [
                f"The date is missing in {plural(count, 'note')}. Such a note is outside every "
                "period, and is neither earlier nor later than another."
            ]
        return []

    def _check_rows(self) -> None:
        for condition, problem in _FAULTS.items():
            if found := self.database.execute(
                f"SELECT kind, document FROM read_rows WHERE {condition} ORDER BY ALL LIMIT 1",
                statuses=list(STATUSES),
            ):
                [(table, document)] = found
                raise S3casError(f"in the {table}, a row of the note '{document or ''}' {problem}")

    def _make_mentions(self) -> None:
        self.database.execute(f"""
            CREATE TABLE mentions AS
            SELECT row_number() OVER () AS mention, * FROM (
                SELECT DISTINCT note, patient, moment, n.note_type, is_replaced, kind,
                    try_cast(number("begin") AS INTEGER) AS "begin",
                    try_cast(number("end") AS INTEGER) AS "end",
                    one_line(words(text)) AS text, cell(concept_id) AS concept_id,
                    cell(name) AS name, lower(cell(status)) AS status,
                    upper(cell("group")) = 'CHEM' AS is_drug, lower(cell(section)) AS section,
                    cell(loinc) AS loinc, cell(comparator) AS comparator, number(value) AS value,
                    number(value_high) AS value_high, cell(unit) AS unit,
                    lower(cell(result)) AS result,
                    lower(cell(action)) IN ('stop', 'hold') AS is_stop
                FROM (
                    SELECT {_NOTE_CELLS}, * EXCLUDE (run, {", ".join(NOTE_COLUMNS)})
                    FROM read_rows
                ) r JOIN notes n USING (run, document)
                WHERE NOT has_namesake OR (r.patient_id, r.written_date, r.note_type, r.note_status)
                    IS NOT DISTINCT FROM (n.patient_id, n.written_date, n.note_type, n.note_status)
            );
            DROP TABLE read_rows;
            UPDATE mentions SET is_stop = true FROM mentions drug
            WHERE drug.is_stop AND mentions.status IN ('present', 'past')
                AND mentions.note = drug.note AND mentions."begin" = drug."begin";
            UPDATE mentions SET section = mapping.section FROM mentions mapping
            WHERE mentions.kind = 'measurements' AND mapping.kind = 'mappings'
                AND mentions.note = mapping.note AND mentions."begin" = mapping."begin" """)


def _as_text(column: Any) -> Any:
    return column.cast(pyarrow.string())


def _first_of_each_note(batch: Any) -> Any:
    """The note's columns, from each row that differs in them from the row above."""
    if "begin" in batch.column_names and not pyarrow.types.is_integer(batch["begin"].type):
        # An empty row or a repeated header has no offset, and a row of totals has no words.
        is_row = compute.match_substring_regex(_as_text(batch["begin"]), r"^\s*\d")
        if "text" in batch.column_names:
            is_row = compute.and_kleene(is_row, compute.not_equal(_as_text(batch["text"]), ""))
        batch = batch.filter(is_row)
    notes = batch.select([name for name in NOTE_COLUMNS if name in batch.column_names])
    if len(notes) < 2:
        return notes
    differs = False
    for column in map(_as_text, notes.columns):
        column = column.fill_null("")
        differs = compute.or_(differs, compute.not_equal(column[1:], column[:-1]))
    return pyarrow.concat_tables([notes[:1], notes[1:].filter(differs)])


def _matching(batch: Any, wanted: dict[str, set[str]]) -> Any:
    """The rows that have a wanted value in any of these columns."""
    matches = False
    for name in wanted.keys() & batch.column_names:
        cells = compute.utf8_trim_whitespace(_as_text(batch[name]))
        values = pyarrow.array(wanted[name], pyarrow.string())
        matches = compute.or_(matches, compute.is_in(cells, values))
    return batch.filter(matches)
