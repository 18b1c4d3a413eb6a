"""Patterns: how probable a term's type is, given the types of up to two neighbours (4.2.2)."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from s3cas.framework.memo import Shared, memo
from s3cas.framework.store import Array
from s3cas.senses.codes import TYPES
from s3cas.senses.features import WINDOW
from s3cas.senses.tables import Table, Tally

MIN_COUNT = 2
"""The paper takes a pattern seen only once for an outlier."""


class Format(NamedTuple):
    """Which of a term's six neighbours a pattern looks at."""

    level: int
    """The number of those neighbours."""
    number: int
    """From 1 within the level; at level 2, as in Table 3.4."""
    places: tuple[int, ...]
    """The columns of the window that take part."""


FORMATS = [
    Format(level, number, places)
    for level in (0, 1, 2)
    for number, places in enumerate(combinations(range(len(WINDOW)), level), 1)
]
LEVELS = np.array([each.level for each in FORMATS])
_NUMBERS = np.arange(len(FORMATS), dtype=np.int32) << 24
# A place that a format does not use points at an added column of zeros.
_FIRST, _SECOND = np.array([(*each.places, -1, -1)[:2] for each in FORMATS]).T


def pattern_keys(windows: Array, types: Array) -> Array:
    """For each term and format, the pattern's key, or 0 if one of its neighbours has no type."""
    contexts, complete = _contexts(windows)
    return (contexts | types[:, None]) * complete


def _contexts(windows: Array) -> tuple[Array, Array]:
    """For each window and format, a key for the neighbours' types, and whether all have one."""
    padded = np.zeros((len(windows), len(WINDOW) + 1), np.int32)
    padded[:, :-1] = windows
    first, second = padded[:, _FIRST], padded[:, _SECOND]
    complete = (first != 0).astype(np.int8) + (second != 0) == LEVELS
    return _NUMBERS | first << 16 | second << 8, complete


def learn_patterns(tally: Tally) -> Table:
    """Turn the counts of patterns into each type's probability given the neighbours."""
    keys, counts = tally.counts()
    contexts = keys >> np.uint64(8)
    probabilities = counts / Table.summing(contexts, counts)[contexts]
    kept = (counts >= MIN_COUNT) | (contexts == 0)
    return Table.of(keys[kept], probabilities[kept].astype(np.float32))


def probabilities(patterns: Table, windows: Array, group: Array, types: Array) -> Array:
    """For each type and format, its probability within the window that `group` names for it; 0 if
    the pattern is unknown."""
    contexts, complete = (each.take(group, axis=0) for each in _contexts(windows))
    cells = np.flatnonzero(complete)
    found = np.zeros(contexts.shape, np.float32)
    found.ravel()[cells] = patterns[(contexts | types[:, None]).take(cells)]
    return found


@memo
def describe_pattern(key: int) -> tuple[Any, ...]:
    """A pattern's level, format number, types in text order, and the type that it gives."""
    format, own = FORMATS[key >> 24], TYPES[key & 0xFF]
    neighbours = [TYPES[key >> 16 & 0xFF], TYPES[key >> 8 & 0xFF]][: format.level]
    before = sum(place < len(WINDOW) // 2 for place in format.places)
    types = (*neighbours[:before], own, *neighbours[before:])
    return Shared((format.level, format.number, types, own))
