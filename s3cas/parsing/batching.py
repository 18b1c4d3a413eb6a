"""Training batches for the parser, padded to a few shapes, since JAX compiles each shape."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.neural.descent import Batch, dropout_mask
from s3cas.parsing import network
from s3cas.parsing.loss import GoldTrees

_DROPOUT = 0.2
_HIDDEN = np.array([0.12, 0.06, 0.03, 0.1])
"""How often each of a word's features is hidden, so that the others can do without it."""
_COMPILING = 40_000
"""Compiling one more shape takes about as long as training on this many words."""


class Shape(NamedTuple):
    sentences: int
    longest: int


class Step(NamedTuple):
    shape: Shape
    examples: list[int]


def plan_steps(
    lengths: Sequence[int], by_epoch: Sequence[list[int]], words: int, random: np.random.Generator
) -> list[Step]:
    """Deal each epoch's examples into shuffled batches of about `words` words and like length."""
    shapes = _shapes(Counter(lengths[number] for epoch in by_epoch for number in epoch), words)
    steps: list[Step] = []
    for epoch in by_epoch:
        by_shape: dict[Shape, list[int]] = {}
        for number in random.permutation(epoch).tolist():
            by_shape.setdefault(shapes[lengths[number]], []).append(number)
        batches = [
            Step(shape, part.tolist())
            for shape, numbers in by_shape.items()
            for part in np.array_split(numbers, ceil(len(numbers) / shape.sentences))
        ]
        steps += [batches[place] for place in random.permutation(len(batches))]
    return steps


def _shapes(uses: Counter[int], words: int) -> dict[int, Shape]:
    """The shape of the batches for each sentence length, given how often each length is used.

    From the longest down, lengths share a shape until their padding costs more than a new one.
    """
    groups: list[list[int]] = []
    wasted = 0.0
    for length in sorted(uses, reverse=True):
        if groups:
            wasted += uses[length] * (_cost(groups[-1][0]) - _cost(length))
        if not groups or wasted > _COMPILING:
            groups.append([])
            wasted = 0
        groups[-1].append(length)
    shapes: dict[int, Shape] = {}
    for group in groups:
        mean = np.average(group, weights=[uses[length] for length in group])
        # Sizing by half the longest, at least, bounds the memory that padding takes.
        sentences = max(1, round(words / max(mean, group[0] / 2)))
        shapes |= dict.fromkeys(group, Shape(sentences, max(group[0], 2)))
    return shapes


def _cost(length: int) -> float:
    """The time for one sentence, in words: the LSTM's is linear and the chart's is cubic."""
    return length + length**3 / 10_000


def make_batch(
    step: Step, rows: Sequence[Array], gold: Sequence[Array], random: np.random.Generator
) -> Batch:
    """For each example, `rows` has its words' features and `gold` each start, end and label."""
    count, longest = step.shape
    filled = step.examples + step.examples[:1] * (count - len(step.examples))
    features, lengths = network.pad([rows[number] for number in filled], longest)
    is_sentence = np.arange(count) < len(step.examples)
    features[(random.random(features.shape) < _HIDDEN) & (features != network.EDGE)] = 0
    features[:, ~is_sentence] = 0

    # A tree over n words has fewer than 2n distinct spans.
    phrases = np.zeros((count, 2 * longest, 4), np.int32)
    for place, number in enumerate(step.examples):
        phrases[place, :, 0] = place
        phrases[place, : len(gold[number]), 1:] = gold[number]
    spans, labels = phrases[..., :3].reshape(-1, 3), phrases[..., 3].ravel()
    masks = (dropout_mask((count, width), _DROPOUT, random) for width in network.DROPOUT_WIDTHS)
    trees = GoldTrees(lengths, is_sentence, spans, labels, tuple(masks))
    return Batch(features, trees)
