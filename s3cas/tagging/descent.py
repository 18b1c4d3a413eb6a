"""Training the network tagger by gradient descent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.neural import forms
from s3cas.neural.backend import Weights
from s3cas.neural.convolution import REACH, initial_matrix, padded, shuffled_groups, tag_scores
from s3cas.neural.descent import JAX, Batch, Settings, cross_entropy, dropout_mask, minimise
from s3cas.neural.word_vectors import quantised
from s3cas.tagging.examples import Examples
from s3cas.tagging.model import Sentence, sentence_ranges
from s3cas.tagging.network import Network
from s3cas.tagging.privacy import Privacy

WIDTH = 64
_SETTINGS = Settings(rate=0.004, vector_rate=0.008, warm_up=0.02, weight_decay=0.02)
_DROPOUT, _SMOOTHING = 0.15, 0.02
_HIDDEN = 0.05
"""The least chance that training hides a word, so that its shape and affixes must do."""
_RARE = 10
"""A word that is tagged this often is hidden about half the time, and a rarer one more."""
_CONTEXT_HIDDEN = 0.4
"""The share of the hidden words whose context vector is hidden too."""
_MIN_STEPS = 600
_MIN_BATCH, _MAX_BATCH = 64, 800  # tokens


class _Tokens(NamedTuple):
    """What the loss needs of a batch besides its features."""

    contexts: Array
    windows: Array
    gold: Array
    is_token: Array
    """False for the padding."""
    dropout: Array


def train_network(
    sentences: Sequence[Sentence],
    privacy: Privacy,
    raw: Sequence[Sequence[str]] = (),
    epochs: int = 6,
    seed: int = 0,
) -> Network:
    """Train on tagged sentences. `raw` is untagged text, whose frequent words are learned too."""
    examples = Examples(sentences, raw, privacy)
    random = np.random.default_rng(seed)
    tokens = len(examples.gold)
    size = int(np.clip(tokens // 100, _MIN_BATCH, _MAX_BATCH))
    steps = max(_MIN_STEPS, epochs * tokens // size)
    weights = _initial_weights(examples, random)
    groups = shuffled_groups(
        [range(*span) for span in sentence_ranges(examples.bounds)], size, random
    )
    batches = (_batch(examples, group, size, random) for group in groups)
    return _packed(examples, minimise(_loss, weights, batches, steps, _SETTINGS))


def _initial_weights(examples: Examples, random: np.random.Generator) -> Weights:
    return {
        "vectors": np.zeros((len(examples.features), WIDTH)),
        "projection": initial_matrix(random, examples.contexts.shape[1], WIDTH),
        "layers": initial_matrix(random, len(REACH), 3 * WIDTH + 1, WIDTH),
        "output": initial_matrix(random, WIDTH + 1, len(examples.tags)),
    }


def _loss(weights: Weights, features: Array, tokens: _Tokens) -> Array:
    words = (features + tokens.contexts @ weights["projection"]) * tokens.dropout[0]
    layers, output = weights["layers"], weights["output"]
    scores = tag_scores(JAX, layers, output, words, tokens.windows, tokens.dropout[1:])
    return (cross_entropy(scores, tokens.gold, _SMOOTHING) * tokens.is_token).sum()


def _batch(examples: Examples, group: list[range], size: int, random: np.random.Generator) -> Batch:
    """The sentences, padded to `size` tokens with one more that does not count."""
    places, is_token, windows = padded(group, size)
    features = examples.token_features(places) * is_token[:, None]

    # Rare words are often hidden, so that the model learns to tag those that it has not seen.
    words = features[:, 0].copy()
    chance = _HIDDEN + 1 / (1 + examples.counts[words] / _RARE)
    drawn = random.random(size)
    features[drawn < chance, 0] = 0
    words[drawn < chance * _CONTEXT_HIDDEN] = 0

    dropout = dropout_mask((len(REACH) + 1, size, WIDTH), _DROPOUT, random)
    gold = examples.gold[places]
    return Batch(features, _Tokens(examples.contexts[words], windows, gold, is_token, dropout))


def _packed(examples: Examples, weights: Weights) -> Network:
    """The model to store. A word's context and affixes go into its own vector, of bytes."""
    vectors = weights["vectors"]
    words = slice(1, len(examples.words) + 1)
    vectors[words] += examples.contexts[words] @ weights["projection"]
    vectors[words] += vectors[examples.numbers(list(map(forms.affixes, examples.words)))].sum(1)
    packed, scales = quantised(vectors)
    tagged = np.zeros(len(vectors), bool)
    tagged[words] = examples.counts[words] > 0
    layers, output = weights["layers"], weights["output"]
    return Network(examples.tags, examples.features, packed, scales, tagged, layers, output)
