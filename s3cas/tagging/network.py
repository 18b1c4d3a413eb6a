"""A small convolutional tagger, which scores all the tokens of a note at once.

A word is the sum of a vector for its form, or else for its affixes, and one for its shape. Each
layer then adds what it makes of a token and two neighbours, which lie further off in each layer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, repeat

import numpy as np

from s3cas.framework.memo import Cache
from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.neural.backend import NUMPY, Backend
from s3cas.tagging import forms
from s3cas.tagging.model import Allowed, Tagger

REACH = (1, 2, 4)
"""How far off a token's neighbours are, in each layer."""
WORD, SHAPE = "=", "~"
"""What a feature's name starts with, besides the marks of `forms.affixes`."""
_BLOCK = 1024  # tokens; more would leave the processor's cache


def neighbours(bounds: Sequence[int] | Array) -> Array:
    """The three tokens that each token reads in each layer: one before, itself and one after.

    A neighbour outside the sentence gets the number of tokens, which stands for a row of zeros.
    """
    edges = np.asarray(bounds)
    lengths = edges[1:] - edges[:-1]
    place = np.arange(edges[-1])
    reach = np.array(REACH)[:, None]
    rows = np.empty((len(REACH), len(place), 3), np.intp)
    before, after = place - reach, place + reach
    rows[:, :, 0] = np.where(before < edges[:-1].repeat(lengths), len(place), before)
    rows[:, :, 1] = place
    rows[:, :, 2] = np.where(after >= edges[1:].repeat(lengths), len(place), after)
    return rows


def tag_scores(
    backend: Backend,
    layers: Array,
    output: Array,
    words: Array,
    windows: Array,
    dropout: Array | None = None,
) -> Array:
    """The network itself, for training and tagging alike: from word vectors to tag scores.

    `windows` comes from `neighbours`. In training, `dropout` has a mask for each layer.
    """
    xp = backend.xp
    # One more row stands for all that is outside a sentence, and stays zero.
    state = xp.concatenate([words, xp.zeros_like(words, shape=(1, words.shape[1]))])
    for number, (window, layer) in enumerate(zip(windows, layers, strict=True)):
        change = state.take(window, axis=0).reshape(len(words), len(layer) - 1) @ layer[:-1]
        change += layer[-1]
        change = backend.relu(change)
        if dropout is not None:
            change *= dropout[number]
        state = backend.add_at(state, slice(-1), change)
    return state[:-1] @ output[:-1] + output[-1]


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
        self._cache = Cache[str, bytes]()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.features, range(len(self.features)), strict=True))

    def knows(self, word: str) -> bool:
        return bool(self.tagged[self._rows.get(WORD + forms.form(word).lower(), 0)])

    def choose(self, words: Sequence[str], bounds: Sequence[int], allowed: Allowed) -> list[int]:
        chosen: list[int] = []
        edges = np.asarray(bounds)
        limited = np.array(sorted(allowed), int)
        first = 0
        while first < len(edges) - 1:
            # Take as many whole sentences as fit in a block.
            last = max(first + 1, edges.searchsorted(edges[first] + _BLOCK, "right") - 1)
            start, stop = edges[first], edges[last]
            scores = self.scores(words[start:stop], edges[first : last + 1] - start)
            chosen += scores.argmax(1).tolist()
            low, high = limited.searchsorted((start, stop))
            for place in limited[low:high]:
                chosen[place] = max(allowed[place], key=scores[place - start].__getitem__)
            first = last
        return chosen

    def scores(self, words: Sequence[str], bounds: Sequence[int] | Array) -> Array:
        """A score for each tag of each word."""
        return tag_scores(NUMPY, self.layers, self.output, self._embed(words), neighbours(bounds))

    def _embed(self, words: Sequence[str]) -> Array:
        """Each word's vector. The cache holds them as bytes, which are the quickest to join."""
        cache, width = self._cache, self.vectors.shape[1]
        cache.make_room()
        missing = set(filterfalse(cache.__contains__, words))
        cache.update((word, cache.earlier[word]) for word in missing if word in cache.earlier)
        if new := [word for word in missing if word not in cache]:
            cache.update(zip(new, self._sum_features(new), strict=True))
        joined = b"".join(map(cache.__getitem__, words))
        return np.frombuffer(joined, np.float32).reshape(-1, width)

    def _sum_features(self, words: list[str]) -> list[bytes]:
        """Each word's vector as bytes: its own row or else its affixes' rows, plus its shape's."""
        row = self._rows.get
        plain = list(map(forms.form, words))
        own = [row(WORD + form.lower(), 0) for form in plain]
        sums = self._vectors(own) + self._vectors([row(SHAPE + forms.shape(f), 0) for f in plain])
        if unknown := [place for place, found in enumerate(own) if not found]:
            ends = [list(map(row, forms.affixes(plain[i].lower()), repeat(0))) for i in unknown]
            sums[unknown] += self._vectors(ends).sum(1)
        return sums.view(f"V{sums.strides[0]}").ravel().tolist()

    def _vectors(self, rows: list[int] | list[list[int]]) -> Array:
        places = np.array(rows)
        return self.vectors.take(places, axis=0) * self.scales.take(places)[..., None]

    def arrays(self) -> dict[str, Array]:
        learned = {name: getattr(self, name) for name in _LEARNED}
        return {"features": pack_lines(self.features), **learned}

    @classmethod
    def restore(cls, stored: Stored) -> "Network":
        return cls(stored.lines("tags"), stored.lines("features"), *map(stored.array, _LEARNED))


_LEARNED = ("vectors", "scales", "tagged", "layers", "output")
