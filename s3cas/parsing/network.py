"""The network that scores spans and labels them, and its gradient.

Two LSTM layers read the sentence. Each gap between two words then gets four vectors: as the start
and as the end of a span, for the span's score and for its label.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from s3cas.framework.store import Array
from s3cas.parsing import chart, lstm

Weights = dict[str, Array]

EDGE = 1
"""The row of `vectors` that stands before and after a sentence. Row 0 is no feature."""
_WIDTH, _STATE, _GAP = 96, 128, 128
_LAYERS = [[f"{part}{layer}" for part in ("entry", "loop", "bias")] for layer in (1, 2)]
NAMES = ("vectors", "gaps", "gaps_bias", "pairs", "naming", "naming_bias", *chain(*_LAYERS))
_DROPOUT = 0.2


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


def pad(sentences: Sequence[Array]) -> tuple[Array, Array]:
    """The words' feature rows by place and sentence, between edges; and the sentences' lengths."""
    lengths = np.array([len(rows) for rows in sentences])
    padded = np.zeros((lengths.max() + 2, len(sentences), sentences[0].shape[1]), np.intp)
    for number, rows in enumerate(sentences):
        padded[1 : len(rows) + 1, number] = rows
    padded[0, :, 0] = padded[lengths + 1, np.arange(len(sentences)), 0] = EDGE
    return padded, lengths


class Reading:
    """The network run over one batch. Given `random`, it drops units out, as for training."""

    def __init__(
        self,
        weights: Weights,
        rows: Array,
        lengths: Array,
        random: np.random.Generator | None = None,
    ) -> None:
        self._weights, self._random = weights, random
        self._masks: list[Array] = []
        self._passes: list[lstm.Pass] = []
        state = self._thinned(weights["vectors"][rows].sum(2))
        for names in _LAYERS:
            self._passes.append(lstm.Pass(state, lengths + 2, *(weights[name] for name in names)))
            state = self._thinned(self._passes[-1].outputs)
        # A gap knows what precedes it from one direction, and what follows from the other.
        gaps = np.concatenate([state[:-1, :, :_STATE], state[1:, :, _STATE:]], axis=2)
        self._gaps = gaps.transpose(1, 0, 2).reshape(-1, 2 * _STATE)
        roles = self._gaps @ weights["gaps"] + weights["gaps_bias"]
        self._roles = roles.reshape(len(lengths), -1, 4, _GAP)
        self._starts = np.maximum(self._roles[:, :, 0], 0)
        self._ends = np.maximum(self._roles[:, :, 1], 0)
        self._wanted = self._starts @ weights["pairs"]
        self.chances = chart.probabilities(self._wanted @ self._ends.transpose(0, 2, 1), lengths)
        """That a span is a phrase, by sentence, start and end."""

    def label_scores(self, spans: Array) -> Array:
        """A row for each span, which is given as its sentence, start and end."""
        return self._hidden(spans) @ self._weights["naming"].T + self._weights["naming_bias"]

    def gradients(self, spans: Array, labels: Array) -> Weights:
        """Of the negative log probability of these trees. That of `vectors` is by word place."""
        weights = self._weights
        sentence, start, end = spans.T
        of_scores = self.chances.copy()
        of_scores[sentence, start, end] -= 1
        of_labels = self.label_scores(spans)
        of_labels = np.exp(of_labels - of_labels.max(1, keepdims=True))
        of_labels /= of_labels.sum(1, keepdims=True)
        of_labels[np.arange(len(labels)), labels] -= 1

        hidden = self._hidden(spans)
        of_hidden = (of_labels @ weights["naming"]) * (hidden > 0)
        of_wanted = of_scores @ self._ends
        of_roles = np.zeros_like(self._roles)
        of_roles[:, :, 0] = (of_wanted @ weights["pairs"].T) * (self._starts > 0)
        of_roles[:, :, 1] = (of_scores.transpose(0, 2, 1) @ self._wanted) * (self._ends > 0)
        np.add.at(of_roles, (sentence, start, 2), of_hidden)
        np.add.at(of_roles, (sentence, end, 3), of_hidden)
        of_roles = of_roles.reshape(len(self._gaps), -1)
        found = {
            "naming": of_labels.T @ hidden,
            "naming_bias": of_labels.sum(0),
            "pairs": self._starts.reshape(-1, _GAP).T @ of_wanted.reshape(-1, _GAP),
            "gaps": self._gaps.T @ of_roles,
            "gaps_bias": of_roles.sum(0),
        }

        of_gaps = (of_roles @ weights["gaps"].T).reshape(len(of_scores), -1, 2 * _STATE)
        of_state = np.zeros_like(self._passes[-1].outputs)
        of_state[:-1, :, :_STATE] = of_gaps[..., :_STATE].transpose(1, 0, 2)
        of_state[1:, :, _STATE:] = of_gaps[..., _STATE:].transpose(1, 0, 2)
        for layer in reversed(range(len(_LAYERS))):
            of_state, *of_layer = self._passes[layer].gradients(of_state * self._masks[layer + 1])
            found.update(zip(_LAYERS[layer], of_layer, strict=True))
        return {**found, "vectors": of_state * self._masks[0]}

    def _hidden(self, spans: Array) -> Array:
        sentence, start, end = spans.T
        return np.maximum(self._roles[sentence, start, 2] + self._roles[sentence, end, 3], 0)

    def _thinned(self, state: Array) -> Array:
        if self._random is None:
            return state
        kept = self._random.random(state.shape[1:], np.float32) >= _DROPOUT
        self._masks.append(kept / np.float32(1 - _DROPOUT))
        return state * self._masks[-1]
