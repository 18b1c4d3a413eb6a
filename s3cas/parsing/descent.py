"""Fitting the parser's weights, from nothing or from those of another parser."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil
from random import Random

import numpy as np
from scipy import sparse
from tqdm import tqdm

from s3cas.framework.errors import S3casError
from s3cas.framework.store import Array
from s3cas.parsing import network
from s3cas.parsing.examples import Example, Source, Tagging, draw
from s3cas.parsing.grammar import usual_rules
from s3cas.parsing.model import Parser, batches
from s3cas.parsing.words import ENDING, WORD

DAMAGED = 0.4
_EPOCHS, _MOST_EPOCHS, _FEWEST_WORDS = 12, 80, 100_000
_RATE, _CONTINUED_RATE, _VECTOR_RATE = 0.004, 0.002, 3
_HIDDEN = np.array([0.12, 0.06, 0.03, 0.1])
"""How often each of a word's features is hidden, so that the others can do without it."""
_FEWEST_USES = 3


def fit(
    sources: Sequence[Source],
    tag: Tagging,
    *,
    start: Parser | None = None,
    epochs: int | None = None,
    damaged: float = DAMAGED,
    is_public: Callable[[str], bool] | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Parser:
    """A small treebank gets more epochs, in smaller batches, to make enough steps."""
    words = sum(weight * len(tree.tokens()) for trees, weight in sources for tree in trees)
    epochs = epochs or min(_MOST_EPOCHS, max(_EPOCHS, ceil(_FEWEST_WORDS / max(words, 1))))
    examples, plan = draw(sources, epochs, damaged, tag, Random(seed))
    if not examples:
        raise S3casError("there is no tree to learn from: all are too long, or weigh too little")
    random = np.random.default_rng(seed)
    parser = _extended(start, examples, is_public, random)
    rows = [parser.rows(example.features) for example in examples]
    label = {name: number for number, name in enumerate(parser.labels)}
    gold = [np.array([(0, a, b, label[name]) for a, b, name in each.spans]) for each in examples]

    steps: list[list[int]] = []
    for epoch in plan:
        order = random.permutation(epoch).tolist()
        lengths = {place: len(rows[number]) for place, number in enumerate(order)}
        groups = list(batches(lengths, int(np.clip(words / 20, 100, 600))))
        steps += [[order[place] for place in groups[n]] for n in random.permutation(len(groups))]

    adam = _Adam(parser.weights)
    for done, batch in enumerate(tqdm(steps, disable=None if progress else True, leave=False)):
        padded, sizes = network.pad([rows[number] for number in batch])
        padded[(random.random(padded.shape) < _HIDDEN) & (padded != network.EDGE)] = 0
        phrases = np.concatenate([gold[n] + (place, 0, 0, 0) for place, n in enumerate(batch)])
        reading = network.Reading(parser.weights, padded, sizes, random)
        share = (done + 0.5) / len(steps)
        rate = (_CONTINUED_RATE if start else _RATE) * min(share / 0.03, 1 - share)
        adam.step(reading.gradients(phrases[:, :3], phrases[:, 3]), padded, rate)
    return parser


def _extended(
    start: Parser | None,
    examples: Sequence[Example],
    is_public: Callable[[str], bool] | None,
    random: np.random.Generator,
) -> Parser:
    """A parser with the features and labels of `start` and of the examples."""
    counted = [each for each in examples if not each.is_damaged] or examples
    uses: Counter[str] = Counter()
    for word, count in Counter(word for each in counted for word in each.features).items():
        is_kept = is_public is None or is_public(word[0].removeprefix(WORD))
        private = () if is_kept else (WORD, ENDING)
        uses.update({name: count for name in word if not name.startswith(private)})
    fewest = _FEWEST_USES if len(counted) > 2000 else 1
    frequent = sorted(name for name, count in uses.items() if count >= fewest)
    features = list(dict.fromkeys([*(start.features if start else ["none", "edge"]), *frequent]))
    seen = sorted({label for each in examples for _, _, label in each.spans})
    labels = list(dict.fromkeys([*(start.labels if start else []), *seen]))
    whole = {
        label for each in examples for a, b, label in each.spans if b - a == len(each.features)
    }
    outermost = np.array([label in whole for label in labels])
    weights = network.initial_weights(len(features), len(labels), random)
    if start:
        outermost[: len(start.labels)] |= start.outermost
        weights["vectors"][:] = 0  # A new word starts as the unknown word that it was.
        for name, learned in start.weights.items():
            weights[name][: len(learned)] = learned
    rules = usual_rules(each.spans for each in examples).union(start.rules if start else ())
    return Parser(features, labels, sorted(rules), outermost, weights)


class _Adam:
    """Adam, which leaves alone the vectors of the features that a batch lacks."""

    def __init__(self, weights: network.Weights) -> None:
        self._weights, self._steps = weights, 0
        self._means = {name: np.zeros_like(array) for name, array in weights.items()}
        self._squares = {name: np.zeros_like(array) for name, array in weights.items()}
        self._usual_norm = np.inf

    def step(self, gradients: network.Weights, rows: Array, rate: float) -> None:
        used, feature = np.unique(rows.ravel(), return_inverse=True)
        place = np.arange(rows.size) // rows.shape[2]
        gather = sparse.csr_array(((rows.ravel() > 0).astype(np.float32), (feature, place)))
        gradients["vectors"] = gather @ gradients["vectors"].reshape(gather.shape[1], -1)
        norm = float(np.sqrt(sum(np.vdot(each, each) for each in gradients.values()))) + 1e-9
        clipped = min(norm, 2 * self._usual_norm)
        self._usual_norm = 0.95 * self._usual_norm + 0.05 * clipped if self._steps else norm
        self._steps += 1
        rate *= (1 - 0.98**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for name, gradient in gradients.items():
            part = used if name == "vectors" else slice(None)
            gradient *= clipped / norm
            mean, square = self._means[name][part], self._squares[name][part]
            # The small constant keeps idle weights from decaying into slow subnormal numbers.
            mean += 0.1 * (gradient - mean) + 1e-20
            square += 0.02 * (gradient * gradient - square) + 1e-12
            change = mean / np.sqrt(square)
            change *= rate * (_VECTOR_RATE if name == "vectors" else 1)
            self._weights[name][part] -= change
            if name == "vectors":
                self._means[name][part], self._squares[name][part] = mean, square
