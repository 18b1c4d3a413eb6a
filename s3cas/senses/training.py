"""`s3cas train schema`: stream notes through a pipeline up to `s3`, and learn from their terms."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cassis import Cas

from s3cas.framework.cas import metadata
from s3cas.framework.descriptor import DEFAULT, read_descriptor
from s3cas.framework.documents import Document
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import Pipeline, gather
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary, corpus_for, process
from s3cas.framework.running.workers import Annotating
from s3cas.framework.store import Array, check_target, locate
from s3cas.senses import sublanguages, weighting
from s3cas.senses.codes import name_code
from s3cas.senses.evidence import AmbiguousTerms
from s3cas.senses.gold import chosen_rivals
from s3cas.senses.learning import Settings, learn_sublanguage, learn_tables
from s3cas.senses.reading import ReadNote, read_passage
from s3cas.senses.schema import KIND, Schema
from s3cas.senses.statistics import Observation, Statistics
from s3cas.vocabulary import Vocabulary
from s3cas.vocabulary.note_types import shown_names

log = logging.getLogger(__name__)

MAX_NOTE_TYPES = 500
MIN_NOTES_OF_TYPE = 10
SHIPPED_START = "default"
_MIN_SAMPLE = 1_200_000
_SAMPLE_PER_RECORD = 8
"""Words of sampled notes for each record wanted; about one word in three is an unambiguous term."""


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
    if min(records, max_features) < 1 or seed < 0:
        raise S3casError("records and max_features must be at least 1, and seed at least 0")
    check_target(Path(output), KIND)
    upstream, paper_features = term_pipeline(pipeline, gather(settings, vocabulary=vocabulary))
    if start == SHIPPED_START:
        start = "mtsamples" if upstream.descriptor.language == "en" and not paper_features else None
    starting, started_from = Schema.open(locate(start)) if start else (None, None)
    learner = Learner(Settings(records, max_features, paper_features, seed), by_type)
    summary = Summary()

    def collect(_: Document, result: tuple[Observation, int]) -> None:
        if learner.add(result[0]):
            summary.words += result[1]
        else:
            summary.documents -= 1

    for source, labelled in ((reviewed, True), (inputs, False)):
        if source:
            corpus = corpus_for(upstream, source)
            corpus.excluded = Path(output).resolve()
            process(
                corpus,
                Annotating(upstream, partial(_observe, labelled)),
                collect,
                summary,
                jobs,
                progress,
            )
        if source and labelled and not learner.reviewed:
            raise S3casError("no reviewed Mapping names a rival of an ambiguous term at its span")
    stored = upstream.models.get("vocabulary")
    schema = learner.learn(contested_concepts(upstream), starting)
    general = learner.general
    trained_on = {
        "notes": general.notes,
        "terms": general.terms,
        "unambiguous_terms": general.unambiguous,
        "reviewed_notes": len(learner.reviewed),
        "vocabulary": stored and stored.label,
        "started_from": started_from and started_from.label,
    }
    schema.save(Path(output), {"trained_on": trained_on, "settings": asdict(learner.settings)})
    return summary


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
    read = ReadNote.of(cas)
    chosen = chosen_rivals(cas, read.found.terms.structures()) if labelled else None
    note = Observation.of(read_passage([read]), metadata(cas).noteType, chosen)
    return note, len(cas.sofa_string.split())


class Learner:
    """Takes notes one at a time, and gives the schema at the end."""

    def __init__(self, settings: Settings, by_type: bool = False) -> None:
        self.settings, self.by_type = settings, by_type
        self.general = Statistics(max(_SAMPLE_PER_RECORD * settings.records, _MIN_SAMPLE))
        self.types: dict[str, Statistics] = {}
        self.reviewed: list[tuple[AmbiguousTerms, Array]] = []
        self._labelled: set[bytes] = set()
        self._names: dict[str, str] = {}

    def add(self, note: Observation) -> bool:
        """Count a note, and say whether it was new. One that is also given as gold counts once."""
        if note.chosen is not None:
            self._labelled.add(note.rank)
        elif note.rank in self._labelled:
            return False
        if note.chosen is not None and note.chosen.any():
            self.reviewed.append(
                (AmbiguousTerms(note.passage, self.settings.paper_features), note.chosen)
            )
        self.general.add(note)
        if self.by_type and (key := sublanguages.type_key(note.note_type)):
            name = self._names.setdefault(key, " ".join(str(note.note_type).split()))
            self._of_type(name).add(note)
        return True

    def learn(self, contested: Array, start: Schema | None = None) -> Schema:
        """The schema, adapted from `start` if there is one. See `contested_concepts`."""
        if not self.general.unambiguous:
            raise S3casError(
                "the notes hold no unambiguous term; is the vocabulary in their language?"
            )
        start = start or weighting.blank_schema()
        tables = learn_tables(self.general, start, contested, self.settings)
        schema = Schema(tables, start.weights, start.none_weights)
        if self.reviewed:
            schema.general = weighting.with_reviews(schema.general, self.reviewed)
            schema.weights = weighting.fit_weights([(self.reviewed, schema.general)], start.weights)
        if self.by_type:
            self._add_sublanguages(schema)
        return schema

    def _of_type(self, name: str) -> Statistics:
        if name not in self.types:
            if len(self.types) == MAX_NOTE_TYPES:
                raise S3casError(f"more than {MAX_NOTE_TYPES} note types; check --type-column")
            self.types[name] = Statistics(0)
            # The types share one budget, so that memory does not grow with their number.
            for statistics in self.types.values():
                statistics.sample.resize(2 * self.general.sample.size // max(len(self.types), 2))
        return self.types[name]

    def _add_sublanguages(self, schema: Schema) -> None:
        large = {
            name: statistics
            for name, statistics in sorted(self.types.items())
            if statistics.notes >= MIN_NOTES_OF_TYPE and statistics.unambiguous
        }
        if not self.types:
            raise S3casError("no note has a type; name the column with --type-column")
        if len(large) < len(self.types):
            log.warning(
                f"{len(self.types) - len(large)} note types have fewer than {MIN_NOTES_OF_TYPE} "
                "notes and get no tables of their own"
            )
        shown = shown_names(large)
        if hidden := sum(name != label for name, label in shown.items()):
            log.warning(
                f"the names of {hidden} note types could be people's, so the schema numbers them "
                "instead, and a run tells those types by a note's words"
            )
        for name, statistics in large.items():
            schema.sublanguages[shown[name]] = learn_sublanguage(statistics, schema, self.settings)
        if large:
            schema.selector = sublanguages.learn_selector([each.sample for each in large.values()])
