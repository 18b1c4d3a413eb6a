"""Multinomial logistic regression over semantic types, and its choice of features."""

import warnings
from collections import deque
from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from s3cas.framework.store import Array
from s3cas.senses.schema import WEIGHT_STEP
from s3cas.senses.tables import Table, Tally

_INVERSE_PENALTY = 0.01
"""scikit-learn's C. On the scaled features it is next to no penalty: stopping early is enough."""


def fit(
    features: Iterable[Array],
    targets: sparse.csr_matrix,
    *,
    limit: int,
    min_count: int,
    epochs: int,
    seed: int,
) -> Table:
    """Learn a row of weights, one for each type, for each of the `limit` most telling features.

    `features` comes in blocks, with a row of keys for each example. `targets` has each example's
    share of each type.
    """
    keys, matrix = _encode(features, min_count)
    gain = information_gain(matrix, targets)
    chosen = np.sort(np.argsort(-gain, kind="stable")[: min(limit, np.count_nonzero(gain > 0))])
    types = np.unique(targets.indices)
    stored = np.zeros((len(chosen), targets.shape[1]), np.int8)
    if len(chosen) and len(types) > 1:
        matrix = matrix[:, chosen]
        weights = _regress(matrix, targets[:, types], epochs, seed)
        stored[:, types] = np.rint(weights / WEIGHT_STEP).clip(-127, 127)
    return Table.of(keys[chosen], stored)


def _regress(
    matrix: sparse.csr_matrix, targets: sparse.csr_matrix, epochs: int, seed: int
) -> Array:
    """The weights by feature and type, after a few passes of scikit-learn's SAGA.

    The bias stays at the log prior, so that a sum of weights is evidence alone: how much more
    likely a type is here than in general.
    """
    # Slow to import, and the worker processes of training do not need it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    # SAGA has one step size for all weights, so a feature learns the faster the larger it is.
    # Rare features are made larger than common ones, and all so large that the bias hardly moves.
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    scales = (100 * (1 + counts / 10) ** -0.2).astype(np.float32)
    # An example with several types becomes a weighted row for each.
    shares = targets.tocoo()
    examples = matrix[shares.row]
    examples.data = scales[examples.indices]

    log_prior = np.log(np.bincount(shares.col, shares.data)).astype(np.float32)
    is_binary = len(log_prior) == 2  # scikit-learn then has one row, for the second type.
    model = LogisticRegression(
        solver="saga", max_iter=epochs, warm_start=True, random_state=seed % 2**32
    )
    if "alpha" in model.get_params():  # It takes the place of C from scikit-learn 1.10 on.
        model.set_params(alpha=1 / _INVERSE_PENALTY)
    else:
        model.set_params(C=_INVERSE_PENALTY)
    model.intercept_ = np.diff(log_prior) if is_binary else log_prior
    model.coef_ = np.zeros((len(model.intercept_), matrix.shape[1]), np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(examples, shares.col, sample_weight=shares.data)
    weights = model.coef_.T * scales[:, None]
    return weights * [-0.5, 0.5] if is_binary else weights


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
    """The keys that occur `min_count` times, and a matrix of which examples have each.

    A block at a time takes a third of the memory that all at once would.
    """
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
