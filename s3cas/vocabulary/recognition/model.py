"""The recognizer's network, which gives each token the probability of each label.

It reads the tokens' words, and what lookup found at each.
"""

from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from s3cas.framework.annotations.columns import Places
from s3cas.framework.memo import memo
from s3cas.framework.store import Array, Stored, open_model, pack_lines, save_model
from s3cas.neural.backend import NUMPY, Weights
from s3cas.neural.convolution import blocks, neighbours, tag_scores
from s3cas.neural.word_vectors import WordVectors, quantised
from s3cas.vocabulary.hits import Hit, types_of
from s3cas.vocabulary.kinds import DRUG, KINDS
from s3cas.vocabulary.kinds import KIND as KIND_OF_TYPE
from s3cas.vocabulary.lookup import Found
from s3cas.vocabulary.semantic_types import GROUP, main_type

KIND, VERSION = "recognizer", 1
OUTSIDE = 0
LABELS = 1 + 2 * len(KINDS)
"""Outside a term, and then for each kind its first token and any other."""

_TYPES = {name: number for number, name in enumerate(sorted(GROUP))}
_KIND_OF_ROW = np.array(
    [-1, *(KINDS.index(KIND_OF_TYPE[name]) if name in KIND_OF_TYPE else -1 for name in _TYPES)]
)
# A match is the type of its first concept, and whether that is context, sure or one of several.
_CONTEXT, _SURE, _CONTESTED = range(3)
_ALONE, _FIRST, _INSIDE, _LAST = range(4)
MATCH_FEATURES = 1 + len(_TYPES) + 12
"""How many rows `match_features` refers to. Row 0 is no match."""


def label(kind: str, is_first: bool) -> int:
    return 1 + 2 * KINDS.index(kind) + (not is_first)


def token_spans(
    begins: Array, matches: Sequence[Found], origins: Array | int = 0
) -> tuple[Array, Array]:
    """The first token of each match, and the one after its last. Tokens have these `begins`.

    In a batch, `origins` says where each match's note begins.
    """
    firsts, lasts = (
        np.fromiter(map(itemgetter(side), matches), np.intp, len(matches)) + origins
        for side in (0, 1)
    )
    return begins.searchsorted(firsts, "right") - 1, begins.searchsorted(lasts)


def match_features(size: int, starts: Array, stops: Array, matches: Sequence[Found]) -> Array:
    """For each of `size` tokens, two rows: its match's type, and its place in that match."""
    features = np.zeros((size, 2), np.intp)
    if not matches:
        return features
    described = np.frombuffer(b"".join(map(_describe, map(itemgetter(2), matches))), np.uint8)
    kinds, standings = described.reshape(-1, 2).T
    lengths = stops - starts
    match = np.repeat(np.arange(len(matches)), lengths)
    tokens = np.arange(len(match)) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    is_first, is_last = tokens == starts[match], tokens == stops[match] - 1
    place = np.where(is_first, np.where(is_last, _ALONE, _FIRST), _INSIDE + is_last)
    features[tokens, 0] = 1 + kinds[match]
    features[tokens, 1] = 1 + len(_TYPES) + 4 * standings[match] + place
    return features


def is_listed(features: Array) -> Array:
    """For each token, whether it is in a match that may give more than context."""
    return features[:, 1] >= 1 + len(_TYPES) + 4 * _SURE


def is_substance(features: Array) -> Array:
    """For each token, whether the first concept of its match is a chemical or a drug."""
    return _KIND_OF_ROW[features[:, 0]] == KINDS.index(DRUG)


def has_kind(features: Array) -> Array:
    """For each token, whether the first concept of its match is of one of the four kinds."""
    return _KIND_OF_ROW[features[:, 0]] >= 0


@memo
def _describe(hits: tuple[Hit, ...]) -> bytes:
    concept = hits[0].concept
    is_contested = any(hit.score == hits[0].score for hit in hits[1:])
    standing = _CONTEXT if not types_of(hits) else _CONTESTED if is_contested else _SURE
    return bytes((_TYPES[main_type(concept.types)], standing))


class Recognizer:
    """A trained network."""

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self._words = WordVectors(
            stored.lines("features"), *map(stored.array, ("vectors", "scales"))
        )
        self._matches, self._layers, self._output = map(stored.array, _NETWORK)

    @classmethod
    def open(cls, folder: Path) -> "Recognizer":
        return cls(open_model(folder, KIND, VERSION))

    def probabilities(self, words: Sequence[str], matches: Array, bounds: Places) -> Array:
        """A row for each word. `matches` comes from `match_features`, and `bounds` has the first
        token of each sentence, then the number of tokens."""
        # A row for each label, since NumPy is slow to reduce along many short rows.
        scores = np.empty((LABELS, len(words)), np.float32)
        for start, stop, own_bounds in blocks(bounds):
            types, places = matches[start:stop].T
            vectors = self._matches.take(types, axis=0)
            vectors += self._matches.take(places, axis=0)
            vectors += self._words.embed(words[start:stop])
            windows = neighbours(own_bounds)
            own = tag_scores(NUMPY, self._layers, self._output, vectors, windows)
            scores[:, start:stop] = own.T
        scores -= scores.max(axis=0)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=0)
        return scores.T


def save(folder: Path, features: Sequence[str], weights: Weights, details: dict[str, Any]) -> None:
    """Store a network whose `vectors` have a row for each of the `features`."""
    vectors, scales = quantised(weights["vectors"])
    arrays = {"features": pack_lines(features), "vectors": vectors, "scales": scales}
    arrays |= {name: weights[name] for name in _NETWORK}
    save_model(folder, KIND, VERSION, details, arrays)


_NETWORK = ("matches", "layers", "output")
