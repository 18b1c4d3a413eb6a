"""A linear-chain CRF as plain weights, and Viterbi decoding of all of a passage's sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, repeat

import numpy as np

from s3cas.disorders import labels
from s3cas.disorders.features import REACH, Features
from s3cas.disorders.passage import Passage, places
from s3cas.framework.annotations.spans import Pieces
from s3cas.framework.memo import memo
from s3cas.framework.store import Array, Stored, pack_lines

WINDOW = 2 * REACH + 1
MAX_TOKENS = 40
"""A longer run is a list that the CRF could not divide. Only the names in it are mentions."""


@dataclass
class Weights:
    """What the CRF has learned."""

    labels: list[str]
    features: list[str]
    states: Array
    """By feature, by where the feature is (`REACH` for the token itself), and by label."""
    transitions: Array

    @classmethod
    def open(cls, stored: Stored) -> "Weights":
        names, features = map(stored.lines, _TEXTS)
        return cls(names, features, *map(stored.array, _NUMBERS))

    def arrays(self) -> Mapping[str, Array]:
        texts = {name: pack_lines(getattr(self, name)) for name in _TEXTS}
        return texts | {name: getattr(self, name) for name in _NUMBERS}


_TEXTS, _NUMBERS = ("labels", "features"), ("states", "transitions")


class Recognizer:
    """Finds the spans of disorders in a passage with the CRF."""

    def __init__(self, weights: Weights, features: Features) -> None:
        self._weights, self._features = weights, features
        # Row 0 stands for any feature without a weight.
        self._states = np.insert(weights.states, 0, 0, axis=0).astype(np.float32)
        self._rows: dict[str, dict[str, int]] = {}
        for row, feature in enumerate(weights.features, 1):
            name, _, value = feature.partition("=")
            self._rows.setdefault(name, {})[value] = row
        self._word = memo(self._score_word)

    def find(self, passage: Passage, eagerness: float = 0.0) -> list[Pieces]:
        """The mentions, in tokens. `eagerness` is added to the score of each."""
        if not passage.words:
            return []
        names = self._weights.labels
        outside = names.index(labels.OUTSIDE)
        scores = self._scores(passage)
        scores[:, [name[0] in "BS" for name in names]] += eagerness
        path = viterbi(scores, self._weights.transitions, passage.bounds)
        inside = [(place, names[path[place]]) for place in np.flatnonzero(path != outside).tolist()]
        sentences = groupby(inside, lambda item: passage.sentence[item[0]])
        spans = [span for _, labelled in sentences for span in labels.decode(list(labelled))]
        kept = [span for span in spans if all(stop - start <= MAX_TOKENS for start, stop in span)]
        if len(kept) < len(spans):
            lists = places(spans) - places(kept)
            runs = self._features.lookup.find(passage).runs
            kept += [(run,) for run in runs if lists.issuperset(range(*run))]
        return kept

    def _scores(self, passage: Passage) -> Array:
        given = np.frombuffer(bytearray().join(map(self._word, passage.words)), np.float32)
        given = given.reshape(len(passage.words), WINDOW, -1)
        for name, _, values in self._features.of_passage(passage):
            rows = map(self._rows.get(name, {}).get, values, repeat(0))
            given += self._states.take(np.fromiter(rows, np.intp, len(values)), axis=0)
        scores = given[:, REACH].copy()
        for distance in range(1, REACH + 1):
            together = (passage.sentence[distance:] == passage.sentence[:-distance])[:, None]
            scores[distance:] += given[:-distance, REACH - distance] * together
            scores[:-distance] += given[distance:, REACH + distance] * together
        return scores

    def _score_word(self, word: str) -> bytes:
        parts = (feature.partition("=") for feature, _ in self._features.of_word(word))
        rows = [self._rows.get(name, {}).get(value, 0) for name, _, value in parts]
        return self._states.take(rows, axis=0).sum(axis=0).tobytes()


def viterbi(scores: Array, transitions: Array, bounds: Sequence[int]) -> Array:
    """The best label of each token. The sentences advance together, a token at a time."""
    lengths = np.diff(bounds)
    order = np.argsort(-lengths, kind="stable")
    starts, lengths = np.asarray(bounds)[order], lengths[order]
    running = np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()
    best = scores[starts]
    before = np.zeros(scores.shape, np.uint8)
    for step, count in enumerate(running[1:], 1):
        here = starts[:count] + step
        options = best[:count, :, None] + transitions
        before[here] = options.argmax(axis=1)
        best[:count] = options.max(axis=1) + scores[here]
    path, label = np.zeros(len(scores), np.intp), best.argmax(axis=1)
    for step in reversed(range(len(running))):
        count = running[step]
        here = starts[:count] + step
        path[here] = label[:count]
        label[:count] = before[here, label[:count]]
    return path
