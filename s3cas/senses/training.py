"""`s3cas train schema`: stream notes through a pipeline up to `s3`, and learn from their terms."""

import gc
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from cassis import Cas
from threadpoolctl import threadpool_limits

from s3cas.framework.cas import metadata
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline, gather
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, corpus_for, process
from s3cas.framework.running.workers import Annotating
from s3cas.framework.store import Array, Stored, check_target, locate
from s3cas.senses.codes import name_code
from s3cas.senses.gold import chosen_rivals
from s3cas.senses.learner import Learner
from s3cas.senses.learning import Settings
from s3cas.senses.reading import ReadNotes, read_passage
from s3cas.senses.schema import KIND, Schema
from s3cas.senses.statistics import Observation
from s3cas.vocabulary import Vocabulary

SHIPPED_START = "default"
_NOTES_BEFORE_IMPORT = 100


def train_schema(
    inputs: Inputs | Corpus,
    output: str | Path,
    *,
    pipeline: str | Path = DEFAULT,
    vocabulary: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | Path | None = SHIPPED_START,
    reviewed: Inputs | Corpus | None = None,
    by_type: bool = False,
    records: int = Settings.records,
    max_features: int = Settings.max_features,
    seed: int = Settings.seed,
    jobs: int = 1,
    progress: bool = False,
) -> Summary:
    """Learn a schema from raw notes. Labels are read only from `reviewed`.

    It adapts the schema `start`, or with None learns from the notes alone. By default it adapts the
    shipped one, unless the pipeline is not English or is set to the paper's features.
    """
    training = Training(
        Path(output),
        pipeline,
        gather(settings, vocabulary=vocabulary),
        start,
        Settings(records, max_features, seed=seed),
        by_type,
    )
    if reviewed:
        training.add_reviewed(reviewed, jobs, progress)
    if not isinstance(inputs, list | tuple) or inputs:
        training.add_notes(inputs, jobs, progress)
    return training.finish(threads=jobs or os.cpu_count() or 1)


class Training:
    """One run of `train_schema`, in steps, so that Spark can take the place of `add_notes`."""

    def __init__(
        self,
        output: Path,
        pipeline: str | Path,
        pipeline_settings: Mapping[str, Any],
        start: str | Path | None,
        settings: Settings,
        by_type: bool,
    ) -> None:
        if min(settings.records, settings.max_features) < 1 or settings.seed < 0:
            raise S3casError("records and max_features must be at least 1, and seed at least 0")
        check_target(output, KIND)
        self._output, self.summary = output, Summary()
        self.pipeline, paper_features = term_pipeline(pipeline, pipeline_settings)
        if start == SHIPPED_START:
            is_english = self.pipeline.descriptor.language == "en"
            start = "mtsamples" if is_english and not paper_features else None
        self._start: Schema | None = None
        self._started_from: Stored | None = None
        if start:
            self._start, self._started_from = Schema.open(locate(start))
        self.learner = Learner(replace(settings, paper_features=paper_features), by_type)

    def add_reviewed(self, gold: Inputs | Corpus, jobs: int = 1, progress: bool = False) -> None:
        """Learn from notes with reviewed Mappings. They must come before the others."""
        self.add_notes(gold, jobs, progress, labelled=True)
        if not self.learner.reviewed:
            raise S3casError("no reviewed Mapping names a rival of an ambiguous term at its span")

    def add_notes(
        self, inputs: Inputs | Corpus, jobs: int, progress: bool, labelled: bool = False
    ) -> None:
        corpus = corpus_for(self.pipeline, inputs)
        corpus.excluded = self._output.resolve()
        feed(self.learner, self.pipeline, corpus, self.summary, jobs, progress, labelled)

    def finish(self, threads: int) -> Summary:
        """Learn the schema from the notes so far, and store it. This ends the training."""
        learner, stored = self.learner, self.pipeline.models.get("vocabulary")
        contested = contested_concepts(self.pipeline)
        del self.pipeline  # Learning can then use the memory of its models and caches.
        gc.collect()
        # The number of BLAS threads could change the last digits, and they save no time here.
        with threadpool_limits(1, "blas"):
            schema = learner.learn(contested, self._start, threads)
        trained_on = {
            "notes": learner.general.notes,
            "terms": learner.general.terms,
            "unambiguous_terms": learner.general.unambiguous,
            "reviewed_notes": len(learner.reviewed),
            "vocabulary": stored and stored.label,
            "started_from": self._started_from and self._started_from.label,
        }
        schema.save(self._output, {"trained_on": trained_on, "settings": asdict(learner.settings)})
        return self.summary


def feed(
    learner: Learner,
    pipeline: Pipeline,
    documents: Iterable[Document],
    summary: Summary,
    jobs: int = 1,
    progress: bool = False,
    labelled: bool = False,
) -> None:
    """Annotate the documents and give each to the learner. The summary counts them."""

    def collect(_: Document, result: tuple[Observation, int]) -> None:
        if jobs != 1 and learner.general.notes == _NOTES_BEFORE_IMPORT:
            import_module("sklearn.linear_model")  # This takes a second, while the workers go on.
        if learner.add(result[0]):
            summary.words += result[1]
        else:
            summary.documents -= 1

    task = Annotating(pipeline, partial(_observe, labelled))
    process(documents, task, collect, summary, jobs, progress)


def term_pipeline(pipeline: str | Path, settings: Mapping[str, Any]) -> tuple[Pipeline, bool]:
    """The annotators before `s3`, and whether `s3` is set to the paper's features."""
    # The schema does not exist yet, so no language may lack a default for it.
    descriptor = read_descriptor(pipeline, settings, defaults={"schema": Path()})
    paper_features = descriptor.annotators.get("s3", {}).get("features") == "paper"
    upstream = Pipeline(descriptor.before("s3"))
    if "features" not in upstream.annotators:
        upstream.needs.setdefault("Term", "s3")
    return upstream, paper_features


def contested_concepts(pipeline: Pipeline) -> Array:
    """The codes of the preferred names of the concepts that share a name with another."""
    stored = pipeline.models.get("vocabulary")
    return np.fromiter(map(name_code, Vocabulary(stored).contested() if stored else []), np.uint32)


def observe(pipeline: Pipeline, labelled: bool, document: Document) -> tuple[Observation, int]:
    """Annotate a note, and give what training needs of it and its number of words."""
    return _observe(labelled, pipeline(document), document)


def _observe(labelled: bool, cas: Cas, _: Document) -> tuple[Observation, int]:
    read = ReadNotes([cas])
    chosen = chosen_rivals(cas, read.terms.layers[0].structures()) if labelled else None
    note = Observation.of(read_passage(read), metadata(cas).noteType, chosen)
    return note, len(cas.sofa_string.split())
