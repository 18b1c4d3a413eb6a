"""From a score for each span to the probability that it is a phrase.

A tree scores the sum of its phrases, and may branch any number of ways, so nothing is binarised.
The inside and outside passes run over a whole batch of sentences, one span width at a time.
"""

import numpy as np

from s3cas.framework.annotations.spans import Span
from s3cas.framework.store import Array

_LIKELY = 0.4
"""The least probability of a bracket that is kept. A bracket raises the expected F1 if its
probability is above about half of that F1."""


def probabilities(scores: Array, lengths: Array) -> Array:
    """The probability that each span is a phrase, summed over all trees of its sentence.

    Both `scores` and the result are indexed by sentence, start and end.
    """
    size = scores.shape[1]
    starts, ends = np.triu_indices(size, 1)
    score = np.zeros((size, size, len(scores)), scores.dtype)  # by width, start and sentence
    score[ends - starts, starts] = scores[:, starts, ends].T

    # The inside pass: log sums over the ways to read a span as one child, and as a row of one
    # child or more. Rows are indexed by their end, so a width's splits are two plain slices.
    child, row = np.zeros_like(score), np.zeros_like(score)
    optional = np.logaddexp(0, score)
    child[1, :-1] = row[1, 1:] = optional[1, :-1]
    splits = {}
    for width in range(2, size):
        count = size - width
        ways = child[1:width, :count] + row[width - 1 : 0 : -1, width:]
        best = ways.max(0)
        ways -= best
        total = np.exp(ways, out=ways).sum(0)
        splits[width] = ways, total
        several = best + np.log(total)
        child[width, :count] = several + score[width, :count]
        row[width, width:] = several + optional[width, :count]

    # The outside pass: the probability that a span is a child, or a row, from the widest down.
    bracketed = np.exp(score - optional)
    is_child, is_row = np.zeros_like(score), np.zeros_like(score)
    is_child[lengths, 0, np.arange(len(scores))] = 1
    for width in range(size - 1, 1, -1):
        count = size - width
        ways, total = splits.pop(width)
        ways *= (is_child[width, :count] + is_row[width, width:]) / total
        is_child[width, :count] += is_row[width, width:] * bracketed[width, :count]
        is_child[1:width, :count] += ways
        is_row[width - 1 : 0 : -1, width:] += ways
    is_child[1, :-1] = (is_child[1, :-1] + is_row[1, 1:]) * bracketed[1, :-1]

    result = np.zeros_like(scores)
    result[:, starts, ends] = is_child[ends - starts, starts].T
    result[np.arange(len(scores)), 0, lengths] = 1
    return result


def best_spans(chances: Array) -> list[list[Span]]:
    """For each sentence, its likely phrases, none crossing another, the outer before the inner."""
    places = np.nonzero(chances > _LIKELY)
    found = chances[places]
    order = np.argsort(-found, kind="stable")
    chosen: list[list[Span]] = [[] for _ in chances]
    columns = (column[order].tolist() for column in (*places, found))
    for sentence, start, end, chance in zip(*columns, strict=True):
        kept = chosen[sentence]
        # Two spans that cross cannot both be likelier than not.
        if chance > 0.51 or not any(a < start < b < end or start < a < end < b for a, b in kept):
            kept.append((start, end))
    return [sorted(spans, key=lambda span: (span[0], -span[1])) for spans in chosen]
