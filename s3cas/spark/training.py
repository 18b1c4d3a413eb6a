"""`train schema` over a Spark DataFrame.

Each partition is annotated once, into counts and a sample of limited size, which Spark keeps on the
executors' disks. The driver gets the merged counts, and only those sampled notes that belong in the
sample of the whole. It then learns as a local run does, from the same counts and the same sample.
"""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from s3cas.framework.descriptor import DEFAULT
from s3cas.framework.errors import S3casError
from s3cas.framework.pipeline import gather
from s3cas.framework.running.corpus import Corpus, Inputs
from s3cas.framework.running.runner import Summary
from s3cas.senses.learner import GENERAL, Learner
from s3cas.senses.learning import Settings
from s3cas.senses.sample import Stored
from s3cas.senses.statistics import Counts
from s3cas.senses.training import SHIPPED_START, Training, feed
from s3cas.spark.executors import SentPipeline, as_document, note_columns

log = logging.getLogger(__name__)

_FETCHES = 8
"""The sample comes to the driver in this many pieces, so that it never holds all of them."""
_MARGIN = 1.2
"""How many times the expected share of the notes is fetched at first."""

_Sampled = tuple[str, Stored]
"""A sampled note, after the key of the statistics that it belongs to."""


def train_schema(
    notes: DataFrame,
    output: str | Path,
    *,
    text_column: str = "text",
    id_column: str = "note_id",
    type_column: str | None = None,
    pipeline: str | Path = DEFAULT,
    vocabulary: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | Path | None = SHIPPED_START,
    reviewed: Inputs | Corpus | None = None,
    by_type: bool = False,
    records: int = Settings.records,
    max_features: int = Settings.max_features,
    seed: int = Settings.seed,
) -> Summary:
    """Learn the schema that `s3cas.train_schema` would from these notes, and store it at `output`.

    The other options are the same. `output` and `reviewed` are on the driver.
    """
    columns = note_columns(notes, text_column, id_column, type_column)
    if by_type and not type_column:
        raise S3casError("by_type needs the notes' types; name their column with type_column=")
    training = Training(
        Path(output),
        pipeline,
        gather(settings, vocabulary=vocabulary),
        start,
        Settings(records, max_features, seed=seed),
        by_type,
    )
    for need in training.pipeline.needs:
        raise training.pipeline.unmet(need)
    if reviewed:
        training.add_reviewed(reviewed)
    started, learner = time.perf_counter(), training.learner
    sent = SentPipeline(training.pipeline, notes)
    new_learner = partial(Learner, learner.settings, by_type, learner.general.sample.size)
    task = partial(_annotate_partition, sent, new_learner, learner.labelled)
    results = notes.select(*columns).rdd.mapPartitions(task).persist(StorageLevel.DISK_ONLY)
    try:
        totals = results.filter(_is_totals).treeAggregate(_Totals(), _Totals.merge, _Totals.merge)
        totals.add_to(learner, training.summary)
        _fetch_samples(results.filter(_is_sampled), learner, totals)
    finally:
        results.unpersist()
    training.summary.seconds += time.perf_counter() - started
    return training.finish(threads=os.cpu_count() or 1)


@dataclass
class _Totals:
    """All that some partitions' notes have shown, except for the sampled notes."""

    documents: int = 0
    words: int = 0
    failures: list[str] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=Counter)
    counts: dict[str, Counts] = field(default_factory=dict)
    """By the key of the learner's statistics."""
    ceilings: dict[str, bytes] = field(default_factory=dict)
    """By the same key, the lowest rank that a partition's full sample has left out."""

    def merge(self, other: "_Totals") -> "_Totals":
        self.documents += other.documents
        self.words += other.words
        self.failures += other.failures
        self.spellings += other.spellings
        for key, counts in other.counts.items():
            self.counts.setdefault(key, Counts()).merge(counts)
        for key, ceiling in other.ceilings.items():
            self.ceilings[key] = min(ceiling, self.ceilings.get(key, ceiling))
        return self

    def add_to(self, learner: Learner, summary: Summary) -> None:
        for failure in sorted(self.failures):
            summary.failures.append(failure)
            log.error(failure)
        if not self.documents and not summary.documents:
            raise S3casError("the DataFrame has no note that could be read")
        summary.documents += self.documents
        summary.words += self.words
        learner.spellings += self.spellings
        for key, counts in self.counts.items():
            learner.statistics(key).merge(counts)
        for key, ceiling in self.ceilings.items():
            learner.statistics(key).sample.leave_out_from(ceiling)


def _annotate_partition(
    pipeline: SentPipeline,
    new_learner: Callable[[], Learner],
    labelled: set[bytes],
    rows: Iterable[Any],
) -> Iterator[_Totals | _Sampled]:
    """The task of an executor: one partition's totals, and then its samples."""
    learner, summary = new_learner(), Summary()
    learner.labelled = labelled
    feed(learner, pipeline.load(), starmap(as_document, rows), summary)
    totals = _Totals(summary.documents, summary.words, summary.failures, learner.spellings)
    groups = {GENERAL: learner.general, **learner.types}
    for key, statistics in groups.items():
        totals.counts.setdefault(key, Counts()).merge(statistics)
        if statistics.sample.ceiling:
            totals.ceilings[key] = statistics.sample.ceiling
    yield totals
    for key, statistics in groups.items():
        yield from ((key, passage) for passage in statistics.sample.stored())


def _fetch_samples(sampled: Any, learner: Learner, totals: _Totals) -> None:
    """Fill the learner's samples with the notes of the lowest ranks.

    Ranks are spread evenly, so a sample that has room for a hundredth of the words lies in about
    the first hundredth of the ranks. If that proves too few, as when notes repeat, it is doubled.
    """
    samples = {key: learner.statistics(key).sample for key in totals.counts}
    wanted = {
        key: (0.0, _MARGIN * max(sample.size, 1) / max(totals.counts[key].units, 1))
        for key, sample in samples.items()
    }
    while wanted:
        pieces = sampled.filter(partial(_is_wanted, wanted)).repartition(_FETCHES)
        for key, passage in pieces.toLocalIterator():
            samples[key].add_stored(passage)
        wanted = {
            key: (stop, 2 * stop)
            for key, (_, stop) in wanted.items()
            if stop <= _as_share(samples[key].ceiling)
        }


def _as_share(rank: bytes | None) -> float:
    """Where a rank lies among all, from 0 to 1. No rank stands for the end."""
    return int.from_bytes(rank[:6], "big") / 2**48 if rank else 1.0


def _is_wanted(wanted: dict[str, tuple[float, float]], sampled: _Sampled) -> bool:
    key, passage = sampled
    return key in wanted and wanted[key][0] <= _as_share(passage.rank) < wanted[key][1]


def _is_totals(result: _Totals | _Sampled) -> bool:
    return isinstance(result, _Totals)


def _is_sampled(result: _Totals | _Sampled) -> bool:
    return not _is_totals(result)
