"""Training the recognizer. It starts from given word vectors, which know much raw text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.neural import forms
from s3cas.neural.backend import Weights
from s3cas.neural.convolution import REACH, initial_matrix, padded, shuffled_groups, tag_scores
from s3cas.neural.descent import JAX, Batch, Settings, cross_entropy, dropout_mask, minimise
from s3cas.neural.word_vectors import SHAPE, WORD, WordVectors
from s3cas.vocabulary.recognition.model import LABELS, MATCH_FEATURES

WIDTH, BATCH = 32, 800
UNKNOWN = -1
"""The label of a token that teaches nothing."""
_SETTINGS = Settings(rate=0.004, vector_rate=0.004, weight_decay=0.05)
_DROPOUT, _SMOOTHING = 0.2, 0.02
_HIDDEN_WORD, _HIDDEN_MATCH = 0.15, 0.3
"""How often training hides a word's own vector, and a match, so that the rest must do."""


class Example(NamedTuple):
    """A labelled document."""

    words: Sequence[str]
    matches: Array
    """From `match_features`."""
    match_numbers: Array
    """For each token, a number that the tokens of one match share."""
    labels: Array
    bounds: Sequence[int]


class Corpus(NamedTuple):
    """Labelled documents from one source."""

    examples: Sequence[Example]
    repeats: int
    """How often it is seen in each pass."""
    is_clinical: bool
    """Whether its labels are those wanted. Another corpus gets a vector for its own habits."""


class _Tokens(NamedTuple):
    """What the loss needs of a batch besides its features."""

    given: Array
    """The given vectors."""
    windows: Array
    labels: Array
    dropout: Array


class _Table:
    """The rows of the table of vectors: the words' features, then matches, then corpora."""

    def __init__(self, corpora: Sequence[Corpus], given: WordVectors) -> None:
        words = {word for corpus in corpora for each in corpus.examples for word in each.words}
        self.features, self._rows = list(given.features), given.rows
        self.given = given.of_rows(range(len(self.features)))
        self.of_word = {word: self._word_rows(word) for word in words}
        self.first_match = len(self.features)
        self.first_corpus = self.first_match + MATCH_FEATURES
        self.size = self.first_corpus + len(corpora)

    def affix_rows(self, small: str) -> list[int]:
        return [self._rows.get(affix, 0) for affix in forms.affixes(small)]

    def _word_rows(self, word: str) -> list[int]:
        """The rows of the word itself, of its shape, and of its affixes."""
        form = forms.form(word)
        own = (WORD + form.lower(), SHAPE + forms.shape(form))
        return [*(self._rows.get(feature, 0) for feature in own), *self.affix_rows(form.lower())]


def train(
    corpora: Sequence[Corpus], given: WordVectors, passes: float, seed: int = 0
) -> tuple[list[str], Weights]:
    """The features and weights of a network. It has a vector for each feature of `given`."""
    table, random = _Table(corpora, given), np.random.default_rng(seed)
    rows, matches, numbers, labels, sentences = [], [], [], [], list[range]()
    tokens = 0
    for place, corpus in enumerate(corpora):
        for example in corpus.examples:
            own = np.array([table.of_word[word] for word in example.words], np.int32)
            habits = 0 if corpus.is_clinical else table.first_corpus + place
            rows.append(np.column_stack((own, np.full(len(own), habits))))
            matches.append(np.where(example.matches, table.first_match + example.matches, 0))
            numbers.append(example.match_numbers)
            labels.append(example.labels)
            spans = [
                range(tokens + start, tokens + stop) for start, stop in pairwise(example.bounds)
            ]
            sentences += spans * corpus.repeats
            tokens += len(own)
    columns = list(map(np.concatenate, (rows, matches, numbers, labels)))
    batches = (
        _batch(table, group, random, *columns)
        for group in shuffled_groups(sentences, BATCH, random)
    )
    weights = {
        "vectors": np.zeros((table.size, WIDTH)),
        "projection": initial_matrix(random, table.given.shape[1], WIDTH),
        "layers": initial_matrix(random, len(REACH), 3 * WIDTH + 1, WIDTH),
        "output": initial_matrix(random, WIDTH + 1, LABELS),
    }
    steps = int(passes * sum(map(len, sentences)) / BATCH)
    learned = minimise(_loss, weights, batches, steps, _SETTINGS)
    return table.features, _folded(table, learned)


def _batch(
    table: _Table,
    group: list[range],
    random: np.random.Generator,
    rows: Array,
    matches: Array,
    numbers: Array,
    labels: Array,
) -> Batch:
    places, is_token, windows = padded(group, BATCH)
    own = rows[places]
    own[random.random(BATCH) < _HIDDEN_WORD, 0] = 0
    hidden = (random.random(BATCH) < _HIDDEN_MATCH)[numbers[places] % BATCH]
    features = np.column_stack((own, matches[places] * ~hidden[:, None]))
    # The given vector of a word includes its affixes already.
    ends = table.given[own[:, 2:-1] * (own[:, :1] == 0)].sum(1)
    given = table.given[own[:, 0]] + table.given[own[:, 1]] + ends
    dropout = dropout_mask((len(REACH) + 1, BATCH, WIDTH), _DROPOUT, random)
    wanted = np.where(is_token, labels[places], UNKNOWN)
    return Batch(features * is_token[:, None], _Tokens(given, windows, wanted, dropout))


def _loss(weights: Weights, features: Array, tokens: _Tokens) -> Array:
    words = (features + tokens.given @ weights["projection"]) * tokens.dropout[0]
    layers, output = weights["layers"], weights["output"]
    scores = tag_scores(JAX, layers, output, words, tokens.windows, tokens.dropout[1:])
    return (cross_entropy(scores, tokens.labels, _SMOOTHING) * (tokens.labels != UNKNOWN)).sum()


def _folded(table: _Table, weights: Weights) -> Weights:
    """The weights to store, in which each word's row holds all that is known of the word."""
    learned = weights["vectors"]
    vectors = learned[: table.first_match] + table.given @ weights["projection"]
    words = [row for row, feature in enumerate(table.features) if feature.startswith(WORD)]
    affixes = [table.affix_rows(table.features[row][1:]) for row in words]
    vectors[words] += learned[affixes].sum(1)
    matches = learned[table.first_match : table.first_corpus]
    return {**weights, "vectors": vectors, "matches": matches}
