"""Bisecting k-means by cosine, and how well clusters agree with groups (Patterson 3.1.1).

The criterion is CLUTO's I2: the sum of each note's similarity to its cluster's centroid, which is
the length of the sum of the cluster's vectors. scikit-learn's has neither it nor a public tree.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from s3cas.framework.store import Array

_TRIALS, _ROUNDS = 10, 20


@dataclass(eq=False)
class Cluster:
    """A node of the tree of clusters, with the numbers of its notes."""

    members: Array
    children: list["Cluster"] = field(default_factory=list)
    step: int = 0
    """Which split divided it, from 1."""

    def leaves(self) -> Iterator["Cluster"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


class Agreement(NamedTuple):
    """How well the clusters match the groups."""

    counts: Array
    """Notes by group and cluster."""
    purity: float
    """The share of notes that are in their cluster's largest group."""
    precision: Array
    """For each group, of the cluster that holds most of its notes."""
    recall: Array
    f_score: Array


def bisect(vectors: sparse.csr_matrix, clusters: int, seed: int = 0) -> Cluster:
    """Split the notes into a tree of clusters, always taking the split that gains most.

    It stops early if no cluster can be split.
    """
    random = np.random.default_rng(seed)
    root = Cluster(np.arange(vectors.shape[0]))
    splits = {root: _best_split(vectors, random)}
    for step in range(1, clusters):
        parent = max(splits, key=lambda cluster: splits[cluster][0])
        gain, side = splits.pop(parent)
        if gain < 1e-9:
            break
        halves = sorted((parent.members[side], parent.members[~side]), key=len, reverse=True)
        parent.children, parent.step = list(map(Cluster, halves)), step
        splits |= {c: _best_split(vectors[c.members], random) for c in parent.children}
    return root


def _best_split(vectors: sparse.csr_matrix, random: np.random.Generator) -> tuple[float, Array]:
    """The best of some random tries at halving these notes: its gain, and each note's side."""
    size, transposed = vectors.shape[0], vectors.T.tocsr()
    whole = transposed @ np.ones(size)
    own = np.asarray(vectors.multiply(vectors).sum(axis=1)).ravel()
    best = 0.0, np.zeros(size, bool)
    for _ in range(_TRIALS if size > 1 else 0):
        side = random.permutation(size) % 2 == 0
        for _ in range(_ROUNDS):
            part = transposed @ side.astype(float)
            gains = _gains(vectors, own, side, part, whole - part)
            if not (gains > 1e-12).any():
                break
            # Notes that all move at once can swap back and forth for ever.
            side ^= (gains > 1e-12) & ((random.random(size) < 0.8) | (gains == gains.max()))
        part = transposed @ side.astype(float)
        gain = np.linalg.norm(part) + np.linalg.norm(whole - part) - np.linalg.norm(whole)
        if gain > best[0]:
            best = float(gain), side
    return best


def _gains(vectors: sparse.csr_matrix, own: Array, side: Array, one: Array, other: Array) -> Array:
    """What the criterion gains if a note alone changes sides. Unlike the distance to a centroid,
    this is not swayed by the note's own part in it."""
    gains = np.zeros(len(side))
    for total, sign in ((one, np.where(side, -2, 2)), (other, np.where(side, 2, -2))):
        squared = total @ total
        gains += np.sqrt(np.maximum(squared + sign * (vectors @ total) + own, 0)) - np.sqrt(squared)
    return gains


def agreement(groups: Array, leaves: list[Cluster]) -> Agreement:
    """Compare the clusters with `groups`, which has each note's group, numbered from 0."""
    size = groups.max() + 1
    counts = np.stack([np.bincount(groups[leaf.members], minlength=size) for leaf in leaves], 1)
    largest = counts.max(axis=1)
    precision = largest / counts.sum(axis=0)[counts.argmax(axis=1)]
    recall = largest / counts.sum(axis=1)
    purity = float(counts.max(axis=0).sum() / counts.sum())
    return Agreement(counts, purity, precision, recall, 2 / (1 / precision + 1 / recall))


def telling_features(vectors: sparse.csr_matrix, cluster: Cluster, count: int) -> list[int]:
    """The features whose mean weight in the cluster most exceeds their mean weight outside it."""
    inside = np.asarray(vectors[cluster.members].sum(axis=0)).ravel()
    outside = np.asarray(vectors.sum(axis=0)).ravel() - inside
    size = len(cluster.members)
    excess = inside / size - outside / max(vectors.shape[0] - size, 1)
    return [int(each) for each in np.argsort(-excess, kind="stable")[:count] if excess[each] > 0]
