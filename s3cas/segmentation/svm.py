"""A linear SVM as the paper trains it: scaled features, unit vectors, and a search for C."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from s3cas.framework.store import Array
from s3cas.segmentation.features import Features

PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
USUAL_PENALTY = 10.0
BIAS = ("context", "bias")
_RANGES = {"scaling": 0.25, "length": 0.5}
"""These groups say one thing many times over, and at full range would fill the unit vector."""


@dataclass
class Examples:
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
        kept = [i for i, name in enumerate(self.names) if name[0] in groups or name == BIAS]
        return Examples([self.names[i] for i in kept], self.matrix[:, kept])

    def rows(self, chosen: Array) -> "Examples":
        return Examples(self.names, self.matrix[chosen])


@dataclass
class Fit:
    names: list[tuple[str, str]]
    weights: Array
    """For scaled features, so that their squares rank them."""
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


def fit(examples: Examples, labels: Array, folds: Array, repeats: int = 3) -> tuple[Fit, Array]:
    """Choose C by holding out each of `repeats` thirds of the documents, and learn from all.

    `folds` numbers each example's document. Also returned is what the held-out examples were
    taken for, which is how reliable the verdicts are on new text.
    """
    largest = abs(examples.matrix).max(axis=0).toarray().ravel()
    ranges = np.array([_RANGES.get(group, 1.0) for group, _ in examples.names])
    scales = ranges / np.where(largest > 0, largest, np.inf)
    scaled = examples.matrix @ sparse.diags(scales)
    lengths = np.sqrt(np.asarray(scaled.multiply(scaled).sum(axis=1)).ravel())
    matrix = sparse.csr_matrix(sparse.diags(1 / lengths) @ scaled)
    ranks = np.unique(folds, return_inverse=True)[1]
    thirds = (ranks if ranks.max() >= 2 else np.arange(len(labels))) % 3
    verdicts = {penalty: labels.copy() for penalty in PENALTIES}
    for third in range(repeats):
        held = thirds == third
        known, unseen = matrix[~held], matrix[held]
        for penalty in PENALTIES:
            verdicts[penalty][held] = unseen @ _solve(known, labels[~held], penalty) > 0
    best = min(
        PENALTIES, key=lambda c: ((verdicts[c] != labels).sum(), abs(np.log(c / USUAL_PENALTY)))
    )
    return Fit(examples.names, _solve(matrix, labels, best), scales, best), verdicts[best]


def _solve(matrix: sparse.csr_matrix, labels: Array, penalty: float) -> Array:
    if len(np.unique(labels)) < 2:
        return np.eye(1, matrix.shape[1])[0] * (1 if labels.any() else -1)
    machine = LinearSVC(C=penalty, dual=False, fit_intercept=False, tol=1e-3, max_iter=10_000)
    return machine.fit(matrix, labels).coef_[0]
