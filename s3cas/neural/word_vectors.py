"""A table of vectors for words, affixes and shapes, from which any word gets its vector."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from s3cas.framework.codebook import Tabulated
from s3cas.framework.store import Array
from s3cas.neural import forms

WORD, SHAPE = "=", "~"
"""What a feature's name starts with, besides the marks of `forms.affixes`."""


class WordVectors:
    """A word's vector is that of its form, or else of its affixes, plus that of its shape."""

    def __init__(self, features: Sequence[str], vectors: Array, scales: Array) -> None:
        """Each feature has a row of bytes, to be multiplied by its scale. Row 0 is no feature."""
        self.features, self.vectors, self.scales = features, vectors, scales
        self.embed = Tabulated(self._sum_features, (np.float32, (vectors.shape[1],)))
        """Gives each of some words its vector."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.features, range(len(self.features)), strict=True))

    def _sum_features(self, words: list[str]) -> Array:
        """Each word's own row or else its affixes' rows, plus its shape's."""
        row = self.rows.get
        plain = list(map(forms.form, words))
        own = [row(WORD + form.lower(), 0) for form in plain]
        sums = self.of_rows(own) + self.of_rows([row(SHAPE + forms.shape(f), 0) for f in plain])
        if unknown := [place for place, found in enumerate(own) if not found]:
            ends = [list(map(row, forms.affixes(plain[i].lower()), repeat(0))) for i in unknown]
            sums[unknown] += self.of_rows(ends).sum(1)
        return sums

    def of_rows(self, rows: Sequence[int] | list[list[int]]) -> Array:
        places = np.array(rows)
        return self.vectors.take(places, axis=0) * self.scales.take(places)[..., None]


def quantised(vectors: Array) -> tuple[Array, Array]:
    """Vectors as rows of bytes, and the scale of each row."""
    scales = np.abs(vectors).max(1) / 127
    return np.rint(vectors / np.maximum(scales, 1e-12)[:, None]).astype(np.int8), scales
