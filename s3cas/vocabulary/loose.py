"""Finding where a text has the words of a name in another order, or with others between them.

This module finds every place where one or two runs of words add up to a name's loose key.
`phrasing.py` then tells which of those really say what the name does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from s3cas.framework.store import Array, Stored
from s3cas.vocabulary import index
from s3cas.vocabulary.loose_words import AND, COMMA, IN_NAMES, MAX_WORDS, OTHER, SLASH, STOP
from s3cas.vocabulary.scanning import Scan

MAX_GAP = 3
"""How many words may lie between the two runs, not counting `of`, `the` and their like."""
_MAX_RUN = 3
# Each shape is the length of the first run, of the gap, and of the second run.
_SHAPES = np.array(
    [(length - 1, 0, 1) for length in range(2, MAX_WORDS + 1)]
    + [
        (first, gap, second)
        for gap in range(1, MAX_GAP + 1)
        for first in range(1, _MAX_RUN + 1)
        for second in range(1, _MAX_RUN + 1)
        if first + second < MAX_WORDS - 1
    ]
)
_REACH = int(_SHAPES.sum(axis=1).max())


class Option(NamedTuple):
    """Some words that add up to a key."""

    words: tuple[int, ...]
    """Their places among the words of the scan."""
    key: int


class LooseIndex:
    """The loose keys of a vocabulary's names, each with the concepts that have it."""

    def __init__(self, stored: Stored) -> None:
        self._keys, self._owners, self._bits = map(stored.array, index.LOOSE_ARRAYS)

    def has(self, keys: Array) -> Array:
        """The places of those of the keys that some name has."""
        if not len(self._keys):
            return np.zeros(0, np.intp)
        likely = index.in_bit_table(keys, self._bits)
        return likely[
            self._keys.take(self._keys.searchsorted(keys[likely]), mode="clip") == keys[likely]
        ]

    def owners(self, key: int) -> list[int]:
        """The numbers of the concepts that have a name with this key."""
        wanted = np.uint64(key)
        first, stop = self._keys.searchsorted(wanted), self._keys.searchsorted(wanted, "right")
        return list(self._owners[first:stop].tolist())


class LooseText:
    """A scan with each word's code and role."""

    def __init__(self, scan: Scan, codes: Array, roles: Array) -> None:
        self.scan, self.codes, self._roles = scan, codes, roles
        self.roles = self._roles.tobytes().decode()
        """One character for each word."""

    def options(self, names: LooseIndex, taken: Array) -> Iterator[Option]:
        """The runs of words that spell a name. `taken` numbers the words of each exact match, and
        is negative elsewhere: what lies within one is of no interest."""
        counted = np.flatnonzero(self.has_role(IN_NAMES))
        if len(counted) < 2:
            return
        sums = np.append(np.uint64(0), self.codes[counted].cumsum())
        sums = np.append(sums, np.zeros(_REACH, np.uint64))
        clauses = (self.scan.opens | self.has_role(STOP)).cumsum()[counted]
        clauses = np.append(clauses, np.full(_REACH, -1))
        # Row n is for the word n places after the first.
        ahead = np.lib.stride_tricks.sliding_window_view(sums, len(counted))
        together = (
            np.lib.stride_tricks.sliding_window_view(clauses, len(counted))
            == clauses[: len(counted)]
        )
        first, gap, second = _SHAPES.T
        shapes, starts = together[first + gap + second - 1].nonzero()
        keys = ahead[first] - ahead[0] + ahead[first + gap + second] - ahead[first + gap]
        keys = keys[shapes, starts]
        named = names.has(keys)
        starts, keys, (first, gap, second) = starts[named], keys[named], _SHAPES[shapes[named]].T
        left, right = counted[starts], counted[starts + first + gap + second - 1]
        kept = (taken[left] != taken[right]) | (taken[left] < 0)
        # A noun in the gap is only passed over as part of a list.
        nouns, joins = (self.has_role(roles).cumsum() for roles in (OTHER, AND + COMMA + SLASH))
        before, after = counted[starts + first - 1], counted[starts + first + gap] - 1
        kept &= (nouns[after] == nouns[before]) | (joins[after] > joins[before])
        places = counted.tolist()
        for start, one, skipped, other, key in zip(
            *(column[kept].tolist() for column in (starts, first, gap, second, keys)), strict=True
        ):
            resume = start + one + skipped
            yield Option((*places[start : start + one], *places[resume : resume + other]), key)

    def named_with(self, names: LooseIndex, word: int, runs: Sequence[range]) -> Iterator[Option]:
        """The runs that spell a name together with one word that comes before them."""
        groups = [(word, *run) for run in runs]
        keys = np.array([self.codes[list(group)].sum() for group in groups], np.uint64)
        for place in names.has(keys).tolist():
            yield Option(groups[place], int(keys[place]))

    def has_role(self, roles: str) -> Array:
        table = np.zeros(256, bool)
        table[list(roles.encode())] = True
        return table[self._roles]
