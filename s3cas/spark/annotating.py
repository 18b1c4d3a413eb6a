"""A Spark DataFrame of notes to one of our tables, NOTE_NLP rows or XMI."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, compress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow
from cassis import Cas
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.garbage import collector_paused
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running.workers import Annotating, Failure, attempt_all
from s3cas.spark.executors import SentPipeline, as_document, note_columns
from s3cas.vocabulary import Vocabulary
from s3cas.writers import omop
from s3cas.writers.athena import Athena, identity_of
from s3cas.writers.rows import TABLES, arrow_fields, column_types, table_columns

log = logging.getLogger(__name__)

Columns = Sequence[Sequence[Any]]
"""One note's output: a sequence of values for each column. A note with no rows may have none."""
_NOTES_IN_BATCH = 200


def annotate(
    notes: DataFrame,
    pipeline: Pipeline | None = None,
    *,
    output: Literal["mappings", "medications", "measurements", "omop", "xmi"] = "mappings",
    text_column: str = "text",
    id_column: str = "note_id",
    type_column: str | None = None,
    athena: str | Path | None = None,
    umls: str | Path | None = None,
) -> DataFrame:
    """Annotate on the executors. A note that fails gives one row, with its id and an `error`."""
    pipeline = pipeline or load()
    texts = note_columns(notes, text_column, id_column, type_column)
    finish: Callable[[Cas, Document], Columns]
    if output in TABLES:
        fields, finish = arrow_fields(column_types(output)), partial(_table, output)
    elif output == "xmi":
        fields, finish = [("xmi", "binary")], _xmi
    elif output == "omop":
        # The two ids come first; one is the input's, and only a database can number the other.
        fields = list((omop.COLUMNS | {"nlp_datetime": "timestamp[us]"}).items())[2:]
        resolved = notes.sparkSession.sparkContext.broadcast(_resolve(pipeline, athena, umls))
        finish = partial(_note_nlp, resolved, datetime.now().replace(microsecond=0))
    else:
        raise unknown("output", output, (*TABLES, "omop", "xmi"))
    schema = pyarrow.schema([*fields, ("error", "string")])
    name = "note_id" if output == "omop" else id_column
    if name in schema.names:
        raise S3casError(f"the id column cannot be called '{name}', as a column of the output is")
    result = StructType(
        [
            StructField(name, notes.schema[id_column].dataType),
            *from_arrow_schema(schema, prefer_timestamp_ntz=True),
        ]
    )
    chosen = notes.select(notes[f"`{id_column}`"], *texts).toDF(*"abcd"[: 1 + len(texts)])
    return chosen.mapInArrow(_Job(SentPipeline(pipeline, notes), finish, schema, name), result)


@dataclass(frozen=True)
class _Job:
    """The task of an executor: from Arrow batches of ids and notes to batches of the output."""

    pipeline: SentPipeline
    finish: Callable[[Cas, Document], Columns]
    schema: Any
    id_name: str

    def __call__(self, batches: Iterator[Any]) -> Iterator[Any]:
        task = Annotating(self.pipeline.load(), self.finish)
        for whole in batches:
            for start in range(0, len(whole), _NOTES_IN_BATCH):
                ids, *texts = whole.slice(start, _NOTES_IN_BATCH).columns
                documents = map(as_document, *(column.to_pylist() for column in texts))
                # A collection after each few notes would go through all that the worker has loaded.
                with collector_paused():
                    batch = self._batch(ids, [each for _, each in attempt_all(task, documents, 1)])
                if batch:
                    yield batch

    def _batch(self, ids: Any, results: Iterable[Columns | Failure]) -> Any:
        """The notes' output as one Arrow batch, or None if it has no rows."""
        notes = list(map(self._with_error, results))
        sizes = [len(columns[-1]) for columns in notes]
        if not any(sizes):
            return None
        parts = zip(*compress(notes, sizes), strict=True)
        arrays = map(pyarrow.array, map(list, map(chain.from_iterable, parts)), self.schema.types)
        row_ids = ids.take(np.arange(len(sizes)).repeat(sizes))
        return pyarrow.record_batch([row_ids, *arrays], [self.id_name, *self.schema.names])

    def _with_error(self, result: Columns | Failure) -> Columns:
        """A note's columns with the last one, `error`."""
        if isinstance(result, Failure):
            return [*[[None]] * (len(self.schema) - 1), [result.problem]]
        return [*result, [None] * len(result[0] if result else ())]


def _table(table: str, cas: Cas, _: Document) -> Columns:
    return list(table_columns(cas, table).values())


def _xmi(cas: Cas, _: Document) -> Columns:
    return [[to_xmi(cas)]]


def _note_nlp(resolved: Any, when: datetime, cas: Cas, document: Document) -> Columns:
    matches, sections = resolved.value
    rows = omop.note_rows(omop.OmopWriter.render(cas, document.id), matches, sections, when)
    return list(zip(*rows, strict=True))


def _resolve(pipeline: Pipeline, athena: str | Path | None, umls: str | Path | None) -> Any:
    """Athena's ids for the whole vocabulary, since the notes' concepts are not known ahead."""
    if athena is None:
        log.warning("every concept id is 0; for standard concepts give athena=FOLDER")
        return {}, {}
    if "vocabulary" not in pipeline.models:
        raise S3casError("concept ids from Athena need a pipeline with a vocabulary")
    concepts = Vocabulary(pipeline.models["vocabulary"]).concepts()
    identities = {
        identity_of(each.coding_scheme, each.id, each.cui, each.codes) for each in concepts
    }
    matches, sections = omop.resolve(Athena(Path(athena), Path(umls) if umls else None), identities)
    return {identity: match for identity, match in matches.items() if any(match)}, sections
