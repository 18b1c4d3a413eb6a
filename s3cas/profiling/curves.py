"""Cumulative frequency of semantic types and of their patterns (Patterson 3.1.2)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array
from s3cas.profiling.groups import NoteProfile

COVERED, COMMONEST = 0.9, 100


class Curve(NamedTuple):
    """A cumulative frequency curve of one group's types or patterns."""

    shares: Array
    """The share of all occurrences that the commonest one, two, three ... make up."""
    occurrences: int
    short: bool = False
    """Whether it rests on fewer occurrences than the curves beside it."""

    @property
    def needed(self) -> int:
        """How many of the commonest items make up the share COVERED of all occurrences."""
        return min(int(self.shares.searchsorted(COVERED - 1e-9)) + 1, len(self.shares))

    def share(self, count: int = COMMONEST) -> float:
        """The share of all occurrences that the commonest `count` items make up."""
        return float(self.shares[:count].max(initial=0))


def type_curve(notes: Sequence[NoteProfile]) -> Curve:
    counts: Counter[str] = Counter()
    for note in notes:
        counts.update(note.types)
    return _curve(np.array(list(counts.values())), 1)


def pattern_curves(groups: Sequence[Sequence[NoteProfile]], seed: int = 0) -> list[Curve]:
    """The curve of each group's patterns.

    More text always shows more patterns, so the larger groups are cut to the median size. As in the
    paper, a pattern seen once is left out. It still counts towards the whole, or a group in which
    little recurs would seem the most restricted.
    """
    keys = [np.concatenate([note.patterns for note in notes]) for notes in groups]
    sizes = sorted(len(each) for each in keys if len(each)) or [0]
    size, random = sizes[(len(sizes) - 1) // 2], np.random.default_rng(seed)
    curves = []
    for each in keys:
        _, counts = np.unique(random.permutation(each)[:size], return_counts=True)
        curves.append(_curve(counts, 2)._replace(short=len(each) < size))
    return curves


def _curve(counts: Array, least: int) -> Curve:
    total = int(counts.sum())
    return Curve(np.sort(counts[counts >= least])[::-1].cumsum() / max(total, 1), total)
