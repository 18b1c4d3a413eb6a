"""The network that scores spans and labels them. Training and parsing run the same functions.

Two LSTM layers read the sentence. Each gap between two words then gets four vectors, its roles:
as the start and as the end of a span, for the span's score and for its label.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from s3cas.framework.store import Array
from s3cas.neural.backend import Backend, Weights
from s3cas.neural.lstm import bidirectional_lstm

EDGE = 1
"""The row of `vectors` that stands before and after a sentence. Row 0 is no feature."""
_WIDTH, _STATE, _GAP = 96, 128, 128
"""The sizes of a word's vector, of one direction's LSTM state, and of one role of a gap."""
DROPOUT_WIDTHS = (_WIDTH, 2 * _STATE, 2 * _STATE)
"""Training drops units of the words' vectors and of each layer's output."""
_LAYERS = [[f"{part}{layer}" for part in ("entry", "loop", "bias")] for layer in (1, 2)]
NAMES = ("vectors", "gaps", "gaps_bias", "pairs", "naming", "naming_bias", *chain(*_LAYERS))
"""The weights: `gaps` makes the roles, `pairs` scores a span and `naming` scores its labels."""


def initial_weights(features: int, labels: int, random: np.random.Generator) -> Weights:
    def normal(*shape: int, gain: float = 1.0) -> Array:
        return random.normal(0, gain / np.sqrt(shape[-2]), shape)

    weights = {
        "vectors": random.normal(0, 0.2, (features, _WIDTH)),
        "gaps": normal(2 * _STATE, 4 * _GAP, gain=2),
        "gaps_bias": np.full(4 * _GAP, 0.05),
        "pairs": normal(_GAP, _GAP, gain=0.2),
        "naming": normal(labels, _GAP, gain=0.1),
        "naming_bias": np.zeros(labels),
    }
    weights["vectors"][0] = 0
    for (entry, loop, bias), width in zip(_LAYERS, (_WIDTH, 2 * _STATE), strict=True):
        weights[entry] = normal(2, width, 4 * _STATE)
        weights[loop] = normal(2, _STATE, 4 * _STATE, gain=0.5)
        weights[bias] = np.zeros((2, 1, 4 * _STATE))
    return {name: array.astype(np.float32) for name, array in weights.items()}


def pad(sentences: Sequence[Array], longest: int | None = None) -> tuple[Array, Array]:
    """Put the sentences' feature rows into one array, and give their lengths too.

    The array is indexed by place, sentence and feature, and has an EDGE around each sentence.
    """
    lengths = np.array([len(rows) for rows in sentences])
    shape = (longest or lengths.max()) + 2, len(sentences), sentences[0].shape[1]
    padded = np.zeros(shape, np.intp)
    for number, rows in enumerate(sentences):
        padded[1 : len(rows) + 1, number] = rows
    padded[0, :, 0] = padded[lengths + 1, np.arange(len(sentences)), 0] = EDGE
    return padded, lengths


def gap_roles(
    backend: Backend, weights: Weights, words: Array, lengths: Array, dropout: Sequence[Array] = ()
) -> Array:
    """The four vectors of each gap, indexed by sentence, gap and role.

    `words` holds the summed vectors of `pad`'s rows. In training, `dropout` has a mask for each
    of DROPOUT_WIDTHS.
    """
    state = words * dropout[0] if dropout else words
    for layer, names in enumerate(_LAYERS, 1):
        state = bidirectional_lstm(backend, state, lengths + 2, *(weights[name] for name in names))
        if dropout:
            state = state * dropout[layer]
    # A gap knows what precedes it from one direction, and what follows from the other.
    gaps = backend.xp.concatenate([state[:-1, :, :_STATE], state[1:, :, _STATE:]], axis=2)
    gaps = gaps.transpose(1, 0, 2).reshape(-1, 2 * _STATE)
    return (gaps @ weights["gaps"] + weights["gaps_bias"]).reshape(len(lengths), -1, 4, _GAP)


def span_scores(backend: Backend, weights: Weights, roles: Array) -> Array:
    """How much each span looks like a phrase, indexed by sentence, start and end."""
    starts = backend.xp.maximum(roles[:, :, 0], 0)
    ends = backend.xp.maximum(roles[:, :, 1], 0)
    return starts @ weights["pairs"] @ ends.transpose(0, 2, 1)


def label_scores(backend: Backend, weights: Weights, roles: Array, spans: Array) -> Array:
    """A score for each label of each span. A row of `spans` is a sentence, a start and an end."""
    sentence, start, end = spans.T
    hidden = backend.xp.maximum(roles[sentence, start, 2] + roles[sentence, end, 3], 0)
    return hidden @ weights["naming"].T + weights["naming_bias"]
