"""Finding the notes behind a run's tables, and the sentence of each mention in them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet
from cassis import Cas

from s3cas.cohort.database import Database
from s3cas.cohort.sources import Run
from s3cas.cohort.store import NoteTable, note_row
from s3cas.framework.documents import Document
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running.corpus import Corpus, read
from s3cas.framework.running.runner import Summary, process
from s3cas.framework.running.workers import Annotating
from s3cas.segmentation.annotator import Sentences

UNASKED_BYTES = 5_000_000
"""Notes up to this size are read again without being asked for, since that takes little time."""
CONTEXT = 300
"""The most characters of a sentence that are quoted on each side of a mention."""
_NOTES_IN_BATCH = 4_000

_QUOTE = f"""
    INSERT INTO quotes
    SELECT mention,
        note_text[first + 1 : "begin"], note_text["begin" + 1 : "end"], note_text["end" + 1 : last]
    FROM (
        SELECT mention, "begin", "end", text, note_text,
            greatest(0, "begin" - {CONTEXT},
                list_max([b FOR b IN sentence_begins IF b <= "begin"])) AS first,
            least("end" + {CONTEXT},
                list_min([b FOR b IN sentence_begins IF b >= "end"])) AS last
        FROM given JOIN to_quote USING (document) WHERE run = $run
    )
    -- A note that has changed since the run must not be quoted at the old offsets.
    WHERE text IS NULL OR one_line(note_text["begin" + 1 : "end"]) = text"""


def unchanged_notes(run: Run) -> Corpus | None:
    """The notes that a run's record names, if they are few and older than its tables."""
    source = run.recorded_input()
    if source is None or run.folder is None:
        return None
    corpus, size, written = read(source), 0, run.mappings.stat().st_mtime_ns
    corpus.excluded = run.folder.resolve()
    for path, _ in corpus.files():
        if not path.is_file():
            return None
        size += path.stat().st_size
        if size > UNASKED_BYTES or path.stat().st_mtime_ns > written:
            return None
    return corpus


def write_notes(corpus: Corpus, path: Path, jobs: int, progress: bool) -> Summary:
    """Write the table of notes that a run in the format `cohort` would have written."""
    summary, table = Summary(), NoteTable(path.parent)
    task = Annotating(_sentence_pipeline(), _note_row)
    process(corpus, task, lambda _, row: table.add(row), summary, jobs, progress)
    with path.open("wb") as file:
        table.write(file)
    return summary


def _sentence_pipeline() -> Pipeline:
    return load("convert").add(Sentences())


def _note_row(cas: Cas, document: Document) -> dict[str, Any]:
    return note_row(cas, document.name)


def note_batches(path: Path) -> Iterator[Any]:
    """The name, the text and the sentences of the notes in a table of notes."""
    with path.open("rb") as stream:
        file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
        columns = ["document", "note_text", "sentence_begins"]
        yield from file.iter_batches(_NOTES_IN_BATCH, columns=columns)


def quote(database: Database, runs: list[Run]) -> None:
    """Make the table `quotes`: each judged mention's words, and those around them."""
    columns = "mention BIGINT, before VARCHAR, words VARCHAR, after VARCHAR"
    database.fill("quotes", columns, [])
    database.execute("""
        CREATE TABLE to_quote AS SELECT mention, run, document, "begin", "end", text
        FROM mentions JOIN notes USING (note) SEMI JOIN verdicts USING (mention)""")
    for number, run in enumerate(runs):
        for batch in note_batches(run.notes) if run.notes else ():
            with database.given(batch):
                database.execute(_QUOTE, run=number)
