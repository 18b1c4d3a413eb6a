"""Choosing a note's sublanguage: by its note type or, failing that, by its words."""

from collections.abc import Sequence

import numpy as np
from cassis import Cas

from s3cas.senses.reading import content_words
from s3cas.senses.sample import Sample
from s3cas.senses.schema import Schema
from s3cas.senses.tables import Table

_MIN_NOTES = 3
_MAX_WORDS = 20_000


def type_key(note_type: str | None) -> str:
    """A note type without differences of case and spacing."""
    return " ".join((note_type or "").split()).casefold()


def learn_selector(samples: Sequence[Sample]) -> Table:
    """For each word, its weight in each sublanguage's centroid of tf-idf vectors."""
    notes = [passage.words for sample in samples for passage in sample]
    words, counts = np.unique(np.concatenate(notes), return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:_MAX_WORDS])
    kept = kept[counts[kept] >= _MIN_NOTES]
    idf = Table.of(words[kept].astype(np.uint64), np.log(len(notes) / counts[kept]))
    centroids = np.zeros((len(kept) + 1, len(samples)))
    for column, sample in enumerate(samples):
        for passage in sample:
            vector = idf[passage.words]
            centroids[idf.rows(passage.words), column] += vector / (np.linalg.norm(vector) or 1)
    centroids /= np.maximum(np.linalg.norm(centroids, axis=0), 1e-9)
    return Table(idf.keys, (centroids * idf.values[:, None]).astype(np.float16))


def choose(schema: Schema, note_type: str | None, cas: Cas) -> str | None:
    """The name of the sublanguage to use, or None for the general tables alone."""
    names = list(schema.sublanguages)
    for name in names:
        if type_key(name) == type_key(note_type):
            return name
    if not names:
        return None
    scores = schema.selector[content_words(cas)].sum(axis=0, dtype=np.float32)
    return names[scores.argmax()] if scores.any() else None
