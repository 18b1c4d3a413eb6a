"""Word vectors, and from them the topic of a term's surroundings.

Semantic types cannot tell multiple sclerosis from mitral stenosis. The words around their
unambiguous names can, and vectors make a handful of mentions enough.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses import adapting
from s3cas.senses.passage import Passage
from s3cas.senses.sample import Sample
from s3cas.senses.tables import Table, group_starts

DIMENSIONS = 64
_REACH = np.array([*range(-12, 0), *range(1, 13)])
_CLOSENESS = (np.abs(_REACH) ** -0.5).astype(np.float32)
_FULL_WEIGHT = np.float32(4)
"""That of three words on each side."""
_COOCCURRENCE = 5
_MAX_WORDS = 20_000
_CUE_MENTIONS = 8
_MEAN = np.zeros(1, np.uint64)
"""The key of the average surroundings, which is no word's code."""


def surroundings(words: Table, passage: Passage, terms: Array) -> Array:
    """For each term, the vector of the content words around it, the nearer the weightier.

    Its length is 1, or less in a note of a few words, which say little of a topic.
    """
    content, note = (
        column[passage.units.content] for column in (passage.units.word, passage.units.note)
    )
    centre = passage.units.content.cumsum()[passage.terms.unit[terms], None] - 1
    places = centre + _REACH
    clipped = np.minimum(np.maximum(places, 0), len(content) - 1)
    inside = (clipped == places) & (note[clipped] == note[centre])
    weights = _CLOSENESS * (inside & (content[clipped] != content[centre]))
    vectors = words.values.take(words.rows(content)[clipped], axis=0).astype(np.float32)
    summed = np.matmul(weights[:, None, :], vectors)[:, 0]
    centred = unit(summed) - words[_MEAN] / np.float32(127) * summed.any(axis=1, keepdims=True)
    return unit(centred) * np.minimum(weights.sum(axis=1, keepdims=True) / _FULL_WEIGHT, 1)


def of_names(words: Table, names: Array) -> Array:
    """For each row of a name's words, the unit vector of their sum."""
    return unit(words[names].sum(axis=1, dtype=np.float32))


def of_cues(words: Table, names: Array, cue_words: Array, shares: Array) -> Table:
    """For each concept, a topic made of its written cues, as long as that of a few mentions."""
    sums = summed(names, words[cue_words] * shares[:, None].astype(np.float32))
    topics = unit(sums.values.astype(np.float32))
    topics -= words[_MEAN] / np.float32(127) * topics.any(axis=1, keepdims=True)
    return Table(sums.keys, (_CUE_MENTIONS * unit(topics)).astype(np.float16))


def unit(vectors: Array) -> Array:
    """The rows scaled to length 1. A row of zeros stays so."""
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9))


def similarity(directions: Array, around: Array) -> Array:
    """How far terms' surroundings go in these directions, scaled like the other evidence."""
    return 5 * np.einsum("ij,ij->i", unit(directions), around)


def summed(keys: Array, vectors: Array) -> Table:
    """The sum of the vectors under each key."""
    order = keys.argsort(kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    sums = np.add.reduceat(vectors[order], starts) if len(keys) else vectors
    return Table.of(distinct.astype(np.uint64), sums.astype(np.float16))


def learn_words(sample: Sample, seed: int, start: Table) -> Table:
    """Learn word vectors from the positive mutual information of neighbouring words.

    Without `start` that matrix is factorised. Otherwise the words of `start` keep their vectors,
    which its other tables depend on, and a new word gets the mean of its neighbours' vectors.
    Rare words get longer vectors, so that they weigh more.
    """
    texts = [text for batch in sample.batches() for text in _content_words(batch)]
    codes, notes = np.unique(np.concatenate(list(map(np.unique, texts))), return_counts=True)
    kept = np.sort(np.argsort(-notes, kind="stable")[: min(_MAX_WORDS, np.sum(notes > 1))])
    index = Table.of(codes[kept].astype(np.uint64), notes[kept])
    information = _mutual_information([index.rows(t).astype(np.int32) for t in texts], len(kept))
    rarity = np.sqrt(np.log((len(sample) + 1) / notes[kept]))[:, None]
    if len(start.keys) > 1:
        return _with_new_words(start, index.keys, information, rarity)
    vectors = np.zeros((len(kept) + 1, DIMENSIONS), np.float32)
    if information.nnz:
        found = _leading_directions(information, seed)
        vectors[1:, : found.shape[1]] = unit(found - found.mean(axis=0)) * rarity
    scale = 127 / max(np.abs(vectors).max(), 1e-9)
    words = Table.of(np.append(_MEAN, index.keys), np.rint(vectors * scale).astype(np.int8))
    around = [
        surroundings(words, p, np.arange(0, len(p.terms.unit), 5)) for p in islice(sample, 500)
    ]
    words.values[0] = np.rint(127 * np.concatenate(around).mean(axis=0))
    return words


def _content_words(batch: Passage) -> list[Array]:
    """The content words of each note in the batch."""
    units = batch.units
    return np.split(units.word[units.content], group_starts(units.note[units.content])[1:])


def _with_new_words(start: Table, words: Array, information: Any, rarity: Array) -> Table:
    """The vectors of `start`, and one for each of `words` that it lacks."""
    is_new = start.rows(words) == len(start.keys)
    if not is_new.any():
        return start
    found = unit(information @ unit(start[words].astype(np.float32)))
    longest = np.linalg.norm(start.values[1:].astype(np.float32), axis=1).max()
    found = unit(found - found.mean(axis=0)) * (rarity / rarity.max() * longest)
    new = np.rint(found[is_new]).clip(-127, 127).astype(np.int8)
    return adapting.added(start, Table.of(words[is_new], new))


def _mutual_information(texts: Sequence[Array], words: int) -> Any:
    """A sparse matrix, from each note's word numbers. The number `words` is an unknown word."""
    from scipy import sparse  # Slow to import, and needed only in training.

    # Unknown words drop out, and a run of them keeps one note from the next.
    gap, shape = np.full(_COOCCURRENCE, words, np.int32), (words + 1, words + 1)
    stream = np.concatenate([part for text in texts for part in (text[text < words], gap)])
    pairs = sparse.csr_matrix(shape, dtype=np.float32)
    for distance in range(1, _COOCCURRENCE + 1):
        ones = np.ones(len(stream) - distance, np.float32)
        pairs += sparse.csr_matrix((ones, (stream[:-distance], stream[distance:])), shape)
    pairs = pairs[:-1, :-1]
    pairs += pairs.T
    # In place, since this is the largest thing that training holds.
    totals = np.asarray(pairs.sum(axis=1)).ravel()
    smoothed = totals**0.75 / max((totals**0.75).sum(), 1)
    pairs.data /= totals.repeat(np.diff(pairs.indptr))
    pairs.data /= smoothed[pairs.indices]
    np.maximum(np.log(pairs.data, out=pairs.data), 0, out=pairs.data)
    return pairs


def _leading_directions(matrix: Any, seed: int) -> Array:
    """Left singular vectors by subspace iteration, several times as fast as ARPACK here."""
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], DIMENSIONS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    return basis
