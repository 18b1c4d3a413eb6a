"""The default tagger: a convolutional network over word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from s3cas.framework.annotations.columns import Places
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.neural import forms
from s3cas.neural.backend import NUMPY
from s3cas.neural.convolution import blocks, neighbours, tag_scores
from s3cas.neural.word_vectors import WORD, WordVectors
from s3cas.tagging.model import Allowed, Tagger


@dataclass
class Network(Tagger):
    """A trained network, with a cache of the vectors of the words that it has tagged."""

    tags: list[str]
    features: list[str]
    """Row 0 is no feature. A word's row includes its affixes."""
    vectors: Array
    """One row of bytes for each feature, to be multiplied by its scale."""
    scales: Array
    tagged: Array
    """Which features are words of the tagged corpus, and not only of the raw text."""
    layers: Array
    """Each layer's weights, with the bias as the last row."""
    output: Array
    """The weights from the last layer to the tags, likewise."""

    def __post_init__(self) -> None:
        self._words = WordVectors(self.features, self.vectors, self.scales)

    def knows(self, word: str) -> bool:
        return bool(self.tagged[self._words.rows.get(WORD + forms.form(word).lower(), 0)])

    def choose(self, words: Sequence[str], bounds: Places, allowed: Allowed) -> Array:
        chosen = np.empty(len(words), np.intp)
        limited = np.array(sorted(allowed), int)
        for start, stop, own_bounds in blocks(bounds):
            scores = self.scores(words[start:stop], own_bounds)
            chosen[start:stop] = scores.argmax(1)
            low, high = limited.searchsorted((start, stop))
            for place in limited[low:high]:
                chosen[place] = max(allowed[place], key=scores[place - start].__getitem__)
        return chosen

    def scores(self, words: Sequence[str], bounds: Places) -> Array:
        """A score for each tag of each word."""
        vectors = self._words.embed(words)
        return tag_scores(NUMPY, self.layers, self.output, vectors, neighbours(bounds))

    def arrays(self) -> dict[str, Array]:
        learned = {name: getattr(self, name) for name in _LEARNED}
        return {"features": pack_lines(self.features), **learned}

    @classmethod
    def restore(cls, stored: Stored) -> "Network":
        return cls(stored.lines("tags"), stored.lines("features"), *map(stored.array, _LEARNED))


_LEARNED = ("vectors", "scales", "tagged", "layers", "output")
