"""Getting a pipeline and a DataFrame's notes to the Python workers of Spark's executors."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pyspark import SparkFiles
from pyspark.sql import Column, DataFrame

from s3cas.framework.descriptor import Descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import unknown
from s3cas.framework.pipeline import Pipeline
from s3cas.framework.running.fingerprints import stamp
from s3cas.framework.store import SHIPPED

_MAX_PIPELINES = 4
_pipelines: dict[str, Pipeline] = {}
"""Those loaded in this process, which Spark keeps from one task to the next."""


class SentPipeline:
    """A pipeline as a Spark task carries it. The user's models and rule files go along."""

    def __init__(self, pipeline: Pipeline, notes: DataFrame) -> None:
        self._descriptor = _shipped(pipeline.descriptor, notes.sparkSession.sparkContext)
        # An annotator made in Python may hold more than its parameters show.
        own = uuid.uuid4() if pipeline.descriptor.instances else ""
        self._key = f"{self._descriptor}{own}"

    def load(self) -> Pipeline:
        """The pipeline itself, which each Python worker loads once."""
        if self._key not in _pipelines:
            if len(_pipelines) == _MAX_PIPELINES:
                del _pipelines[next(iter(_pipelines))]
            _pipelines[self._key] = Pipeline(_with_values(self._descriptor, _received))
        return _pipelines[self._key]


def note_columns(
    notes: DataFrame, text_column: str, id_column: str, type_column: str | None
) -> list[Column]:
    """The arguments of `as_document`, as columns of strings."""
    names = [text_column, id_column, *filter(None, [type_column])]
    for name in set(names).difference(notes.columns):
        raise unknown("column", name, notes.columns)
    return [notes[f"`{name}`"].cast("string") for name in names]


def as_document(text: str | None, identifier: str | None, note_type: str | None = None) -> Document:
    return Document(text or "", identifier or "", note_type, origin=f"note {identifier}")


@dataclass(frozen=True)
class _Sent:
    """A model or file of the user's, within an archive that Spark gives every executor."""

    archive: str
    name: str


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
