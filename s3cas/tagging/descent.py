"""Training the network by gradient descent, in NumPy."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array
from s3cas.tagging import forms
from s3cas.tagging.contexts import context_vectors
from s3cas.tagging.model import Sentence, flatten, tagset
from s3cas.tagging.network import REACH, SHAPE, WORD, Network, neighbours
from s3cas.tagging.privacy import Privacy

WIDTH = 64
_RATE, _DROPOUT, _SMOOTHING = 0.004, 0.15, 0.02
_HIDDEN, _RARE = 0.05, 10
"""A word is hidden this often in training, and half the time more if it is seen _RARE times."""
_MIN_STEPS, _MAX_BATCH = 600, 800
_MIN_RAW = 3


def train_network(
    sentences: Sequence[Sentence],
    privacy: Privacy,
    raw: Sequence[Sequence[str]] = (),
    epochs: int = 6,
    seed: int = 0,
) -> Network:
    """`raw` is untagged text, whose words are learned if they occur _MIN_RAW times."""
    tags = tagset(sentences)
    examples = _Examples(sentences, tags, raw, privacy)
    random = np.random.default_rng(seed)
    learner = _Learner(examples, len(tags), random)
    size = int(np.clip(len(examples.gold) // 100, 50, _MAX_BATCH))
    steps = max(_MIN_STEPS, epochs * len(examples.gold) // size)
    for step, batch in zip(range(steps), examples.batches(size, random), strict=False):
        learner.step(*batch, rate=_RATE * min((step + 1) / 50, 1 - step / steps))

    vectors = learner.vectors.value.copy()
    words = slice(1, len(examples.words) + 1)
    vectors[words] += examples.contexts[words] @ learner.projection.value
    vectors[words] += vectors[examples.rows(list(map(forms.affixes, examples.words)))].sum(1)
    scales = np.abs(vectors).max(1) / 127
    packed = np.rint(vectors / np.maximum(scales, 1e-12)[:, None]).astype(np.int8)
    layers = np.stack([layer.value for layer in learner.layers])
    tagged = np.zeros(len(vectors), bool)
    tagged[words] = examples.counts[words] > 0
    return Network(tags, examples.features, packed, scales, tagged, layers, learner.output.value)


class _Examples:
    """The corpus as feature numbers: a word's own row first, then its shape and affixes."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        tags: list[str],
        raw: Sequence[Sequence[str]],
        privacy: Privacy,
    ) -> None:
        tagged = [list(map(forms.form, sentence.words)) for sentence in sentences]
        # A sentence that is repeated for weight is still one piece of evidence about its words.
        distinct = list(dict.fromkeys(map(tuple, tagged)))
        text = list(dict.fromkeys([*distinct, *(tuple(map(forms.form, s)) for s in raw if s)]))
        counts = Counter(form.lower() for sentence in distinct for form in sentence)
        seen = Counter(form.lower() for sentence in text for form in sentence)
        self.words = [
            w for w in sorted(seen) if (w in counts or seen[w] >= _MIN_RAW) and privacy.allows(w)
        ]
        tokens, bounds = flatten(tagged)
        types = {form: n for n, form in enumerate(dict.fromkeys(tokens))}
        ends = Counter(affix for word in counts for affix in forms.affixes(word))
        shapes = Counter(map(forms.shape, types))
        self.features = [
            "",
            *(WORD + word for word in self.words),
            *(SHAPE + shape for shape, n in sorted(shapes.items()) if n > 1),
            *(end for end, n in sorted(ends.items()) if n > 2 and privacy.allows_affix(end)),
        ]
        self._numbers = {name: n for n, name in enumerate(self.features)}
        self.of_type = self.rows(
            [[WORD + f.lower(), SHAPE + forms.shape(f), *forms.affixes(f.lower())] for f in types]
        )
        vectors = context_vectors(self.words, text)
        self.contexts = np.vstack([np.zeros((1, vectors.shape[1]), np.float32), vectors])
        self.counts = np.array([0, *(counts[word] for word in self.words)])
        self.types = np.array([types[form] for form in tokens])
        number = {tag: n for n, tag in enumerate(tags)}
        self.gold = np.array([number[tag] for sentence in sentences for tag in sentence.tags])
        self._bounds = np.array(bounds)

    def rows(self, names: list[list[str]]) -> Array:
        found = [[self._numbers.get(name, 0) for name in row] for row in names]
        return np.array(found or np.empty((0, 1)), np.intp)

    def batches(self, size: int, random: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        """Token places and their sentence bounds, without end."""
        lengths = np.diff(self._bounds)
        while True:
            order = random.permutation(len(lengths))
            for part in np.array_split(order, min(len(order), max(1, len(self.gold) // size))):
                bounds = np.concatenate([[0], lengths[part].cumsum()])
                shift = (self._bounds[part] - bounds[:-1]).repeat(lengths[part])
                yield np.arange(bounds[-1]) + shift, bounds


class _Weights:
    """An array that Adam updates."""

    def __init__(self, value: Array) -> None:
        self.value = value.astype(np.float32)
        self._mean, self._square = np.zeros_like(self.value), np.zeros_like(self.value)

    def update(self, gradient: Array, rate: float) -> None:
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        self.value -= rate * (self._mean / (np.sqrt(self._square) + 1e-6) + 0.02 * self.value)

    def apply(self, inputs: Array) -> Array:
        """As a layer whose last row is its bias."""
        return inputs @ self.value[:-1] + self.value[-1]

    def learn(self, inputs: Array, error: Array, rate: float) -> Array:
        """Update such a layer, and give the error of its inputs."""
        passed_back = error @ self.value[:-1].T
        self.update(np.vstack([inputs.T @ error, error.sum(0)]), rate)
        return passed_back


class _Vectors:
    """Rows of which each batch touches a few, each with its own step size."""

    def __init__(self, rows: int) -> None:
        self.value = np.zeros((rows, WIDTH), np.float32)
        self._square = np.full(rows, 1e-3, np.float32)

    def update(self, rows: Array, gradient: Array, rate: float) -> None:
        self._square[rows] += 0.02 * ((gradient * gradient).mean(1) - self._square[rows])
        self.value[rows] -= gradient * (rate / np.sqrt(self._square[rows] + 1e-4))[:, None]
        self.value[0] = 0


class _Learner:
    def __init__(self, examples: _Examples, tags: int, random: np.random.Generator) -> None:
        def weights(rows: int, columns: int) -> _Weights:
            return _Weights(random.normal(0, 0.7 / np.sqrt(rows), (rows, columns)))

        self.examples, self.random = examples, random
        self.vectors = _Vectors(len(examples.features))
        self.projection = weights(examples.contexts.shape[1], WIDTH)
        self.layers = [weights(3 * WIDTH + 1, WIDTH) for _ in REACH]
        self.output = weights(WIDTH + 1, tags)
        # Drawing a fresh dropout mask would take as long as the rest of a step.
        self._masks = np.float32(1 / (1 - _DROPOUT)) * (random.random((9973, WIDTH)) > _DROPOUT)

    def step(self, places: Array, bounds: Array, rate: float) -> None:
        size = len(places)
        rows, contexts = self._features(places)
        used, columns = np.unique(rows.ravel(), return_inverse=True)
        starts = np.arange(0, rows.size + 1, rows.shape[1])
        active = sparse.csr_array((np.ones(rows.size, np.float32), columns, starts))
        masks = self._masks[self.random.integers(len(self._masks), size=(len(REACH) + 1, size))]

        state = np.zeros((size + 1, WIDTH), np.float32)
        embedded = active @ self.vectors.value[used] + contexts @ self.projection.value
        state[:-1] = embedded * masks[-1]
        trace = []
        for window, layer, mask in zip(neighbours(bounds), self.layers, masks, strict=False):
            inputs = state.take(window, axis=0).reshape(size, -1)
            change = layer.apply(inputs)
            mask *= change > 0
            state[:-1] += change * mask
            trace.append((window, layer, inputs, mask))
        scores = self.output.apply(state[:-1])
        error = np.exp(scores - scores.max(1, keepdims=True))
        error /= error.sum(1, keepdims=True)
        error -= _SMOOTHING / error.shape[1]
        error[np.arange(size), self.examples.gold[places]] -= 1 - _SMOOTHING

        back = np.zeros_like(state)
        back[:-1] = self.output.learn(state[:-1], error, rate)
        for window, layer, inputs, mask in reversed(trace):
            parts = layer.learn(inputs, back[:-1] * mask, rate).reshape(size, 3, WIDTH)
            back[:-1] += parts[:, 1]
            for side in (0, 2):
                back[window[:, side]] += parts[:, side]  # Only the unused last row repeats.
        error = back[:-1] * masks[-1]
        self.projection.update(contexts.T @ error, rate)
        self.vectors.update(used, active.T @ error, 2 * rate)

    def _features(self, places: Array) -> tuple[Array, Array]:
        """Rare words are often hidden, so that the model learns to tag those it has not seen."""
        rows = self.examples.of_type[self.examples.types[places]]
        own = rows[:, 0].copy()
        chance = self.random.random(len(rows)) / (
            _HIDDEN + 1 / (1 + self.examples.counts[own] / _RARE)
        )
        rows[chance < 1, 0] = 0
        own[chance < 0.4] = 0
        return rows, self.examples.contexts[own]
