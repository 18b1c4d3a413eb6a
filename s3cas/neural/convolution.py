"""A small convolutional network that labels all the tokens of a note at once.

Each layer adds what it makes of a token and two neighbours, which lie further off in each layer.
The part-of-speech tagger and the recognizer of terms are both such networks.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from s3cas.framework.store import Array
from s3cas.neural.backend import Backend

REACH = (1, 2, 4)
"""How far off a token's neighbours are, in each layer."""
_BLOCK = 1024  # tokens; more would leave the processor's cache
_LONGEST = 8192
"""A sentence of more tokens, which is no prose, is read in pieces. That bounds the memory."""


def blocks(bounds: Sequence[int] | Array) -> Iterator[tuple[int, int, Array]]:
    """Runs of whole sentences to score together: their first token, their stop, and their own
    bounds. `bounds` has the first token of each sentence, then the number of tokens."""
    edges, first = np.asarray(bounds), 0
    if len(edges) and edges[-1] > _LONGEST:
        long = np.flatnonzero(np.diff(edges) > _LONGEST)
        cuts = (np.arange(edges[n], edges[n + 1], _LONGEST) for n in long)
        edges = np.unique(np.concatenate([edges, *cuts]))
    while first < len(edges) - 1:
        last = max(first + 1, edges.searchsorted(edges[first] + _BLOCK, "right") - 1)
        yield edges[first], edges[last], edges[first : last + 1] - edges[first]
        first = last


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


def shuffled_groups(
    sentences: Sequence[range], size: int, random: np.random.Generator
) -> Iterator[list[range]]:
    """For training: shuffled sentences, as ranges of tokens, in groups of at most `size` tokens,
    without end. A sentence that is longer than a whole group is cut into pieces."""
    pieces = [
        each[start : start + size] for each in sentences for start in range(0, len(each), size)
    ]
    group: list[range] = []
    used = 0
    while True:
        for number in random.permutation(len(pieces)).tolist():
            if used + len(pieces[number]) > size:
                yield group
                group, used = [], 0
            group.append(pieces[number])
            used += len(pieces[number])


def padded(group: Sequence[range], size: int) -> tuple[Array, Array, Array]:
    """For training: a group's tokens padded to `size`, which are real, and their windows."""
    bounds = np.cumsum([0, *map(len, group)])
    is_token = np.arange(size) < bounds[-1]
    places = np.zeros(size, np.intp)
    places[is_token] = [place for sentence in group for place in sentence]
    return places, is_token, neighbours(np.append(bounds, size)).astype(np.int32)


def initial_matrix(random: np.random.Generator, *shape: int) -> Array:
    """For training: random weights that keep the size of what passes through them."""
    return random.normal(0, 0.7 / np.sqrt(shape[-2]), shape)
