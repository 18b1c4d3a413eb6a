"""Multinomial logistic regression over semantic types, and its choice of features."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.special import softmax, xlogy

from s3cas.framework.store import Array
from s3cas.senses.schema import WEIGHT_STEP
from s3cas.senses.tables import Table, Tally

_BATCH = 512


def fit(
    features: Iterable[Array],
    targets: sparse.csr_matrix,
    *,
    limit: int,
    min_count: int,
    epochs: int,
    rate: float,
    seed: int,
) -> Table:
    """A row of weights for each of the `limit` most telling features, which come in blocks of
    rows.

    The bias is fixed at the log prior, so that a sum of weights is evidence alone: how much more
    likely a type is here than in general. The optimiser is AdaGrad on mini-batches, which touches
    only the rows of the features present.
    """
    keys, matrix = _encode(features, min_count)
    gain = information_gain(matrix, targets)
    chosen = np.sort(np.argsort(-gain, kind="stable")[: min(limit, np.count_nonzero(gain > 0))])
    matrix = matrix[:, chosen]
    totals = np.asarray(targets.sum(axis=0)).ravel()
    seen = np.flatnonzero(totals)
    targets, bias = targets[:, seen], np.log(totals[seen]).astype(np.float32)
    weights = np.zeros((len(chosen), len(seen)), np.float32)
    squares = np.ones(len(chosen), np.float32)
    random = np.random.default_rng(seed)
    for _ in range(epochs if len(chosen) else 0):
        order = random.permutation(matrix.shape[0])
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            x = matrix[batch]
            rows, columns = np.unique(x.indices, return_inverse=True)
            x = sparse.csr_matrix((x.data, columns, x.indptr), (len(batch), len(rows)))
            current = weights[rows]
            gradient = x.T @ (softmax(x @ current + bias, axis=1) - targets[batch].toarray())
            squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
            weights[rows] = current - gradient * (rate / np.sqrt(squares[rows]))[:, None]
    stored = np.zeros((len(chosen), len(totals)), np.int8)
    stored[:, seen] = np.rint(weights / WEIGHT_STEP).clip(-127, 127)
    return Table.of(keys[chosen], stored)


def information_gain(matrix: sparse.csr_matrix, targets: sparse.csr_matrix) -> Array:
    """For each binary feature, its mutual information with the type, times the number of rows."""
    totals = np.asarray(targets.sum(axis=0), np.float64).ravel()
    joint = (targets.T.tocsr() @ matrix).T.tocoo()  # This way round, the matrix is not copied.
    present, absent = joint.data.astype(np.float64), np.maximum(totals[joint.col] - joint.data, 0)
    # A type that never has the feature cancels out, so only the stored cells are visited.
    cells = _xlogx(present) + _xlogx(absent) - _xlogx(totals[joint.col])
    rows, count = matrix.shape[0], np.asarray(matrix.sum(axis=0), np.float64).ravel()
    margins = _xlogx(count) + _xlogx(np.maximum(rows - count, 0)) - _xlogx(np.array(rows))
    return np.bincount(joint.row, cells, matrix.shape[1]) - margins


def _xlogx(values: Array) -> Array:
    return xlogy(values, values)


def _encode(features: Iterable[Array], min_count: int) -> tuple[Array, sparse.csr_matrix]:
    """A column for each key that is frequent enough. A block at a time takes a third of the
    memory that all at once would."""
    blocks, tally = deque[tuple[Array, Array]](), Tally()
    for block in features:
        present = block != 0
        blocks.append((block[present], present.sum(axis=1)))
        tally.add(blocks[-1][0])
    keys, counts = tally.counts()
    index = Table.of(keys[counts >= min_count], counts[counts >= min_count])
    columns, sizes = [], [np.zeros(1, np.intp)]
    while blocks:
        found, widths = blocks.popleft()
        places = index.rows(found)
        known = places < len(index.keys)
        columns.append(places[known].astype(np.int32))
        sizes.append(np.bincount(np.arange(len(widths)).repeat(widths)[known], None, len(widths)))
    indices, starts = np.concatenate(columns), np.concatenate(sizes).cumsum()
    ones = np.ones(len(indices), np.float32)
    return index.keys, sparse.csr_matrix(
        (ones, indices, starts), (len(starts) - 1, len(index.keys))
    )
