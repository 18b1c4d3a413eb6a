"""A linear SVM as the paper trains it: scaled features, unit vectors, and a search for C."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from s3cas.framework.store import Array
from s3cas.segmentation.features import Features

PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
"""The values of C that are tried."""
USUAL_PENALTY = 10.0
BIAS = ("context", "bias")
_RANGES = {"scaling": 0.25, "length": 0.5}
"""The range that a group's features are scaled to, if not 1. These groups say one thing many
times over, and at full range would fill the unit vector."""


@dataclass
class Examples:
    """A matrix of features, with a row for each period."""

    names: list[tuple[str, str]]
    """Each column's group and feature."""
    matrix: sparse.csr_matrix

    @classmethod
    def of(cls, rows: Sequence[Features]) -> "Examples":
        columns = {BIAS: 0}
        places, values, starts = [], [], [0]
        for row in rows:
            for group, features in row.items():
                for name, value in features.items():
                    if value:
                        places.append(columns.setdefault((group, name), len(columns)))
                        values.append(value)
            starts.append(len(places))
        parts = np.array(values, float), np.array(places, np.int32), np.array(starts, np.int32)
        return cls(list(columns), sparse.csr_matrix(parts, (len(rows), len(columns))))

    def only(self, groups: Collection[str]) -> "Examples":
        """The same examples with only these groups of features, and the bias."""
        kept = [i for i, name in enumerate(self.names) if name[0] in groups or name == BIAS]
        return Examples([self.names[i] for i in kept], self.matrix[:, kept])

    def rows(self, chosen: Array) -> "Examples":
        return Examples(self.names, self.matrix[chosen])


@dataclass
class Fit:
    """A trained linear classifier."""

    names: list[tuple[str, str]]
    weights: Array
    """The weights for scaled features, so that their squares rank the features."""
    scales: Array
    penalty: float

    def predict(self, examples: Examples) -> Array:
        return examples.matrix @ (self.weights * self.scales) > 0

    def by_name(self) -> Features:
        """The weights for unscaled features."""
        found: Features = {}
        for (group, name), weight in zip(self.names, self.weights * self.scales, strict=True):
            if weight:
                found.setdefault(group, {})[name] = float(weight)
        return found


def fit(examples: Examples, labels: Array, documents: Array, repeats: int = 3) -> tuple[Fit, Array]:
    """Train a classifier, choosing C by holding out `repeats` thirds of the documents in turn.

    `documents` numbers each example's document. Returns the classifier, trained on all examples,
    and the predictions for the held-out ones, which show how reliable it is on new text.
    """
    largest = abs(examples.matrix).max(axis=0).toarray().ravel()
    ranges = np.array([_RANGES.get(group, 1.0) for group, _ in examples.names])
    scales = ranges / np.where(largest > 0, largest, np.inf)
    scaled = examples.matrix @ sparse.diags(scales)
    lengths = np.sqrt(np.asarray(scaled.multiply(scaled).sum(axis=1)).ravel())
    matrix = sparse.csr_matrix(sparse.diags(1 / lengths) @ scaled)
    ranks = np.unique(documents, return_inverse=True)[1]
    thirds = (ranks if ranks.max() >= 2 else np.arange(len(labels))) % 3
    verdicts = {penalty: labels.copy() for penalty in PENALTIES}
    for third in range(repeats):
        held = thirds == third
        known, unseen = matrix[~held], matrix[held]
        for penalty in PENALTIES:
            verdicts[penalty][held] = unseen @ _solve(known, labels[~held], penalty) > 0
    errors = {penalty: (verdicts[penalty] != labels).sum() for penalty in PENALTIES}
    # Of penalties with equally few errors, the one nearest to the usual is taken.
    best = min(PENALTIES, key=lambda c: (errors[c], abs(np.log(c / USUAL_PENALTY))))
    return Fit(examples.names, _solve(matrix, labels, best), scales, best), verdicts[best]


def _solve(matrix: sparse.csr_matrix, labels: Array, penalty: float) -> Array:
    if len(np.unique(labels)) < 2:
        # With one class there is nothing to separate, and the bias in column 0 decides.
        return np.eye(1, matrix.shape[1])[0] * (1 if labels.any() else -1)
    machine = LinearSVC(C=penalty, dual=False, fit_intercept=False, tol=1e-3, max_iter=10_000)
    return machine.fit(matrix, labels).coef_[0]
