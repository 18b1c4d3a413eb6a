"""Word vectors from untagged text: words between the same neighbours tend to share a tag."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array
from s3cas.tagging.model import flatten

_NEIGHBOURS, _DIMENSIONS = 400, 96


def context_vectors(words: Sequence[str], sentences: Sequence[Sequence[str]]) -> Array:
    """A vector for each lower-case form in `words`, from its neighbours and its use of capitals."""
    forms, bounds = flatten(sentences)
    lower = [form.lower() for form in forms]
    number = {word: row for row, word in enumerate(words)}
    rows = np.array([number.get(word, len(words)) for word in lower])
    # A neighbour that is not frequent is known by its last letters.
    frequent = {word for word, _ in Counter(lower).most_common(_NEIGHBOURS)}
    names = [word if word in frequent else ">" + word[-2:] for word in lower]
    columns = {name: n for n, (name, _) in enumerate(Counter(names).most_common(2 * _NEIGHBOURS))}
    # Two more columns stand for any other neighbour, and for the edge of the sentence.
    other, edge = len(columns), len(columns) + 1
    width = len(columns) + 2
    context = np.array([columns.get(name, other) for name in names])
    starts = np.array(bounds[:-1])
    left, right = np.roll(context, 1), np.roll(context, -1)
    left[starts] = right[starts - 1] = edge
    pairs = (np.tile(rows, 2), np.concatenate([left, right + width]))
    counts = sparse.csr_array((np.ones(2 * len(rows)), pairs), (len(words) + 1, 2 * width))[:-1]

    # Damp the counts, bring each word's row to about unit length, and keep the principal axes.
    counts.data = 1 + np.log(counts.data)
    counts = counts.multiply(1 / np.sqrt(counts.power(2).sum(1) + 1)[:, None]).tocsr()
    _, axes = np.linalg.eigh((counts.T @ counts).toarray())
    vectors = counts @ axes[:, -_DIMENSIONS:]
    vectors /= np.sqrt(vectors.std(0) + 1e-3) * 0.5

    # Names and brands keep their capital within a sentence.
    inner = np.ones(len(rows))
    inner[starts] = 0
    seen = np.bincount(rows, inner, len(words) + 1)[:-1] + 0.5
    cases = [
        np.bincount(rows, inner * np.array(list(map(test, forms))), len(words) + 1)[:-1] / seen
        for test in (str.istitle, str.isupper, str.islower)
    ]
    return np.column_stack([vectors, *cases]).astype(np.float32)
