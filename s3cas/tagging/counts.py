"""Tag counts by word and by suffix, from which TnT and Brill's tagger start."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from s3cas.framework.store import Array, Stored, pack_lines
from s3cas.tagging import forms
from s3cas.tagging.model import Sentence
from s3cas.tagging.privacy import LONGEST_SUFFIX, Privacy

_RARE = 10
"""Unknown words are taken to be like those seen at most this often."""
_SHORTER_SUFFIX = 3.0
"""How many words' worth of evidence the next shorter suffix is given."""

Table = dict[str, dict[int, int]]


@dataclass
class Counts:
    size: int
    """The number of tags."""
    words: Table
    suffixes: Table
    """A key is `X` for capitalised words or `x` for others, and then the suffix."""

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], tags: list[str], privacy: Privacy) -> "Counts":
        number = {tag: n for n, tag in enumerate(tags)}
        seen: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for (word, tag), n in Counter(p for s in sentences for p in zip(*s, strict=True)).items():
            seen[forms.form(word)][number[tag]] += n
        words: Table = {w: dict(row) for w, row in seen.items() if privacy.allows(w.lower())}
        suffixes: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for word, row in seen.items():
            if row.total() <= _RARE or word not in words:
                for key in _keys(word):
                    if len(key) == 1 or privacy.allows_affix(">" + key[1:]):
                        suffixes[key].update(row.keys())
        return cls(len(tags), words, {key: dict(row) for key, row in suffixes.items()})

    def of(self, form: str, first: bool) -> dict[int, int] | None:
        """A word's counts. A capital says nothing at the start of a sentence or in a heading."""
        own = self.words.get(form)
        small = self.words.get(form.lower()) if first or form.isupper() else None
        if own and small and small is not own:
            return {tag: own.get(tag, 0) + small.get(tag, 0) for tag in sorted(own | small)}
        return own or small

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
        totals = np.ones(self.size)
        for row in self.words.values():
            for tag, count in row.items():
                totals[tag] += count
        return totals / totals.sum()

    def arrays(self) -> dict[str, Array]:
        return {**_pack("words", self.words), **_pack("suffixes", self.suffixes)}

    @classmethod
    def restore(cls, stored: Stored) -> "Counts":
        return cls(len(stored.lines("tags")), _unpack(stored, "words"), _unpack(stored, "suffixes"))


def _keys(form: str) -> list[str]:
    case, small = "X" if form[:1].isupper() else "x", form.lower()
    lengths = range(min(len(small), LONGEST_SUFFIX) + 1)
    return [case + small[len(small) - length :] for length in lengths]


def _pack(name: str, table: Mapping[str, Mapping[int, int]]) -> dict[str, Array]:
    keys = sorted(table)
    cells = [(row, *cell) for row, key in enumerate(keys) for cell in table[key].items()]
    return {name: pack_lines(keys), f"{name}_counts": np.array(cells, np.int32).reshape(-1, 3)}


def _unpack(stored: Stored, name: str) -> Table:
    keys = stored.lines(name)
    table: Table = {key: {} for key in keys}
    for row, tag, count in stored.array(f"{name}_counts").tolist():
        table[keys[row]][tag] = count
    return table
