"""Numbers stored under 64-bit keys, which is all that a schema consists of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from s3cas.framework.store import Array

_HALF = np.uint64(32)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_WORTH_HASHING = 300


def pair(high: Array, low: Array | int) -> Array:
    """One key for two codes of at most 32 bits."""
    return high.astype(np.uint64) << _HALF | np.asarray(low, np.uint64)


@dataclass
class Table:
    """A mapping from keys to numbers or rows, which looks up a whole array of keys at once."""

    keys: Array
    """In rising order."""
    values: Array
    """A number or a row for each key, and one more, of zeros, for any other key."""

    @classmethod
    def of(cls, keys: Array, values: Array) -> "Table":
        """Make a table from sorted, distinct keys and a value for each."""
        return cls(keys, np.concatenate((values, np.zeros((1, *values.shape[1:]), values.dtype))))

    @classmethod
    def summing(cls, keys: Array, values: Array | None = None) -> "Table":
        """Make a table of the sum of each key's values or, without values, of its count."""
        distinct, places = np.unique(keys, return_inverse=True)
        sums = np.bincount(
            places.ravel(), None if values is None else values.ravel(), len(distinct)
        )
        return cls.of(distinct.astype(np.uint64), sums.astype(np.float32))

    def rows(self, keys: Array) -> Array:
        """Each key's place in `values`."""
        if not len(self.keys):
            return np.zeros(keys.shape, np.intp)
        keys = keys.astype(np.uint64, copy=False)
        if keys.size < _WORTH_HASHING:
            places = self.keys.searchsorted(keys)
        else:
            places = self._slots.take(self._slot(keys)).astype(np.intp)
            shared = places < 0
            places[shared] = self.keys.searchsorted(keys[shared])
        return np.where(self.keys.take(places, mode="clip") == keys, places, len(self.keys))

    @cached_property
    def _slots(self) -> Array:
        """A hash table of places, with -1 where keys collide. It is five times as fast as
        searching for every key."""
        slots, own = np.zeros(8 << len(self.keys).bit_length(), np.int32), self._slot(self.keys)
        slots[own] = places = np.arange(len(own))
        slots[own[slots[own] != places]] = -1
        return slots

    def _slot(self, keys: Array) -> Array:
        return (keys * _MIXER >> np.uint64(61 - len(self.keys).bit_length())).view(np.int64)

    def __getitem__(self, keys: Array) -> Array:
        return self.values.take(self.rows(keys), axis=0)


class Tally:
    """Counts a stream of keys in memory that grows only with the distinct ones."""

    def __init__(self) -> None:
        self._keys: Array = np.zeros(0, np.uint64)
        self._counts: Array = np.zeros(0)
        self._waiting: list[Array] = []
        self._size = 0

    def add(self, keys: Array) -> None:
        self._waiting.append(keys.astype(np.uint64, copy=False))
        self._size += len(keys)
        if self._size > max(200_000, len(self._keys)):
            self.counts()

    def add_counted(self, keys: Array, counts: Array) -> None:
        """Add distinct keys in rising order, each with its count."""
        # Merging two sorted runs is linear for the stable sort.
        keys = np.concatenate((self._keys, keys))
        order = keys.argsort(kind="stable")
        keys, counts = keys[order], np.concatenate((self._counts, counts))[order]
        starts = group_starts(keys)
        self._keys = keys[starts]
        self._counts = np.add.reduceat(counts, starts) if len(starts) else counts

    def counts(self) -> tuple[Array, Array]:
        """The distinct keys so far, in order, and the count of each."""
        if self._waiting:
            waiting, self._waiting, self._size = np.concatenate(self._waiting), [], 0
            self.add_counted(*np.unique(waiting, return_counts=True))
        return self._keys, self._counts

    def table(self) -> Table:
        keys, counts = self.counts()
        return Table.of(keys, counts.astype(np.float32))


def group_starts(groups: Array) -> Array:
    """Where each run of equal numbers begins."""
    differs = np.ones(len(groups), bool)
    differs[1:] = groups[1:] != groups[:-1]
    return differs.nonzero()[0]


def runs(values: Array) -> tuple[Array, Array]:
    """As np.unique with the inverse, for values already in order, at a fraction of its cost."""
    distinct = values[group_starts(values)]
    return distinct, distinct.searchsorted(values)


def _extents(groups: Array) -> tuple[Array, Array]:
    starts = group_starts(groups)
    return starts, np.concatenate((starts[1:], [len(groups)])) - starts


def softmax_within(scores: Array, groups: Array) -> Array:
    """Probabilities that sum to 1 within each run of equal numbers in `groups`."""
    starts, sizes = _extents(groups)
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    return odds / np.add.reduceat(odds, starts).repeat(sizes)


def sum_alike(values: Array, keys: Array) -> Array:
    """Each value replaced by the sum of all with the same key."""
    _, alike = np.unique(keys, return_inverse=True)
    return np.bincount(alike, values)[alike]


def best_within(scores: Array, groups: Array) -> Array:
    """The place of each group's highest score; the first of equals."""
    starts, sizes = _extents(groups)
    best = (scores == np.maximum.reduceat(scores, starts).repeat(sizes)).nonzero()[0]
    return best[best.searchsorted(starts)]
