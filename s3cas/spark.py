"""A Spark DataFrame of notes to one of our tables, NOTE_NLP rows or XMI. pyspark is an extra."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pyarrow
from cassis import Cas
from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from s3cas.framework.descriptor import Descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError, unknown
from s3cas.framework.formats.xmi.serializer import to_xmi
from s3cas.framework.pipeline import Pipeline, load
from s3cas.framework.running.fingerprints import stamp
from s3cas.framework.running.workers import Annotating, Failure, attempt_all
from s3cas.framework.store import SHIPPED
from s3cas.vocabulary import Vocabulary
from s3cas.writers import omop
from s3cas.writers.athena import Athena, identity_of
from s3cas.writers.rows import TABLES, arrow_fields, column_types, table_columns

log = logging.getLogger(__name__)

Rows = list[Sequence[Any]]
_NOTES_IN_BATCH = 200
_pipelines: dict[str, Pipeline] = {}
"""Those loaded in this process, which Spark keeps from one task to the next."""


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
    columns = [id_column, text_column, *filter(None, [type_column])]
    for column in set(columns).difference(notes.columns):
        raise unknown("column", column, notes.columns)
    finish: Callable[[Cas, Document], Rows]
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
    texts = [notes[f"`{column}`"].cast("string") for column in columns]
    job = _Job(_shipped(pipeline.descriptor, notes.sparkSession.sparkContext), finish, schema, name)
    chosen = notes.select(notes[f"`{id_column}`"], *texts)
    return chosen.toDF(*"abcd"[: 1 + len(texts)]).mapInArrow(job, result)


@dataclass(frozen=True)
class _Sent:
    """A model or file of the user's, within an archive that Spark gives every executor."""

    archive: str
    name: str


@dataclass(frozen=True)
class _Job:
    descriptor: Descriptor
    finish: Callable[[Cas, Document], Rows]
    schema: Any
    id_name: str

    def __call__(self, batches: Iterator[Any]) -> Iterator[Any]:
        task = Annotating(self._pipeline(), self.finish)
        blank = [None] * (len(self.schema) - 1)
        for whole in batches:
            for start in range(0, len(whole), _NOTES_IN_BATCH):
                batch = whole.slice(start, _NOTES_IN_BATCH)
                ids, texts, *types = (column.to_pylist() for column in batch.columns[1:])
                documents = map(_document, texts, ids, *types)
                rows, places = [], []
                for place, (_, result) in enumerate(attempt_all(task, documents, 1)):
                    failed = isinstance(result, Failure)
                    found = [(*blank, result.problem)] if failed else [(*r, None) for r in result]
                    rows += found
                    places += [place] * len(found)
                if rows:
                    arrays = map(pyarrow.array, zip(*rows, strict=True), self.schema.types)
                    names = [self.id_name, *self.schema.names]
                    yield pyarrow.record_batch([batch.column(0).take(places), *arrays], names)

    def _pipeline(self) -> Pipeline:
        key = repr(self.descriptor)
        if key not in _pipelines:
            _pipelines[key] = Pipeline(_with_values(self.descriptor, _received))
        return _pipelines[key]


def _document(text: str | None, identifier: str | None, note_type: str | None = None) -> Document:
    return Document(text or "", identifier or "", note_type)


def _shipped(descriptor: Descriptor, context: Any) -> Descriptor:
    """The descriptor as an executor can use it, with the user's models sent along."""

    def send(value: Any) -> Any:
        if not isinstance(value, Path):
            return value
        if value.parent == SHIPPED:
            return _Sent("", value.name)
        archive = "s3cas-" + hashlib.sha256(f"{value}{stamp(value)}".encode()).hexdigest()[:16]
        if not any(archive in known for known in context.listArchives):
            # Spark serves the file for as long as it runs, and then clears this folder.
            base = Path(tempfile.mkdtemp(dir=context._temp_dir), archive)
            file = shutil.make_archive(str(base), "zip", value.parent, value.name)
            context.addArchive(file)
        return _Sent(f"{archive}.zip", value.name)

    return _with_values(descriptor, send)


def _received(value: Any) -> Any:
    if not isinstance(value, _Sent):
        return value
    return (Path(SparkFiles.get(value.archive)) if value.archive else SHIPPED) / value.name


def _with_values(descriptor: Descriptor, change: Callable[[Any], Any]) -> Descriptor:
    annotators = {
        name: {key: change(value) for key, value in values.items()}
        for name, values in descriptor.annotators.items()
    }
    return replace(descriptor, annotators=annotators)


def _table(table: str, cas: Cas, _: Document) -> Rows:
    return list(zip(*table_columns(cas, table).values(), strict=True))


def _xmi(cas: Cas, _: Document) -> Rows:
    return [(to_xmi(cas),)]


def _note_nlp(resolved: Any, when: datetime, cas: Cas, document: Document) -> Rows:
    matches, sections = resolved.value
    return list(omop.note_rows(omop.OmopWriter.render(cas, document.id), matches, sections, when))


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
