"""Tag counts by word and by suffix, from which TnT and Brill's tagger start."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.neural import forms
from s3cas.tagging.model import Sentence
from s3cas.tagging.privacy import LONGEST_SUFFIX, Privacy

_RARE = 10
"""Unknown words are taken to be like those seen at most this often."""
_SHORTER_SUFFIX = 3.0
"""How many words' worth of evidence the next shorter suffix is given."""

CountTable = dict[str, dict[int, int]]
"""For each key, how often it has each tag, by the tag's number."""


@dataclass
class TagCounts:
    """How often each word, and each suffix of a rare word, has each tag."""

    size: int
    """The number of tags."""
    words: CountTable
    suffixes: CountTable
    """A key is `X` for capitalised words or `x` for others, and then the suffix."""

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], tags: list[str], privacy: Privacy) -> "TagCounts":
        number = {tag: n for n, tag in enumerate(tags)}
        seen: defaultdict[str, Counter[int]] = defaultdict(Counter)
        pairs = Counter(pair for sentence in sentences for pair in zip(*sentence, strict=True))
        for (word, tag), count in pairs.items():
            seen[forms.form(word)][number[tag]] += count
        words: CountTable = {w: dict(row) for w, row in seen.items() if privacy.allows(w.lower())}
        suffixes: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for word, row in seen.items():
            if row.total() <= _RARE or word not in words:
                for key in _keys(word):
                    if len(key) == 1 or privacy.allows_affix(">" + key[1:]):
                        suffixes[key].update(row.keys())
        return cls(len(tags), words, {key: dict(row) for key, row in suffixes.items()})

    def of(self, form: str, first: bool) -> dict[int, int] | None:
        """A word's tag counts, or None if it is unknown.

        A capital says nothing if the word is `first` in its sentence or is all in capitals, so the
        counts of its lower-case form are then added.
        """
        own = self.words.get(form)
        lower = self.words.get(form.lower()) if first or form.isupper() else None
        if own and lower and lower is not own:
            return {tag: own.get(tag, 0) + lower.get(tag, 0) for tag in sorted(own | lower)}
        return own or lower

    def guess(self, form: str) -> Array:
        """Tag probabilities from ever longer suffixes, each smoothed with the one before."""
        chances = self.prior
        for key in _keys(form):
            if (row := self.suffixes.get(key)) is None:
                break
            chances = chances * _SHORTER_SUFFIX
            for tag, count in row.items():
                chances[tag] += count
            chances /= chances.sum()
        return chances

    @cached_property
    def prior(self) -> Array:
        """Each tag's probability, whatever the word."""
        totals = np.ones(self.size)
        for row in self.words.values():
            for tag, count in row.items():
                totals[tag] += count
        return totals / totals.sum()

    def arrays(self) -> dict[str, Array]:
        return {**_pack("words", self.words), **_pack("suffixes", self.suffixes)}

    @classmethod
    def restore(cls, stored: Stored) -> "TagCounts":
        return cls(len(stored.lines("tags")), _unpack(stored, "words"), _unpack(stored, "suffixes"))


def _keys(form: str) -> list[str]:
    """A word's keys in `TagCounts.suffixes`, from the empty suffix to the longest."""
    case, lower = "X" if form[:1].isupper() else "x", form.lower()
    lengths = range(min(len(lower), LONGEST_SUFFIX) + 1)
    return [case + lower[len(lower) - length :] for length in lengths]


def _pack(name: str, table: Mapping[str, Mapping[int, int]]) -> dict[str, Array]:
    keys = sorted(table)
    cells = [(row, *cell) for row, key in enumerate(keys) for cell in table[key].items()]
    return {name: pack_lines(keys), f"{name}_counts": np.array(cells, np.int32).reshape(-1, 3)}


def _unpack(stored: Stored, name: str) -> CountTable:
    keys = stored.lines(name)
    table: CountTable = {key: {} for key in keys}
    for row, tag, count in stored.array(f"{name}_counts").tolist():
        table[keys[row]][tag] = count
    return table
